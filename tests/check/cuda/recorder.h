/* Stands in for the engine, and writes down what it is told. */
#ifndef RECORDER_H
#define RECORDER_H

/* The events since it was last asked, each ending in a semicolon. Numbers are hexadecimal. */
const char *recorded(void);

/* Calls of enter_driver that have not been left. */
extern int driver_depth;

#endif
