/* The clock, and medians of repeated runs. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In seconds. */
double now(void);

/* Sorts them. */
double median_of(double *times, size_t count);

/* Does something once, and returns the seconds that count. */
typedef double trial(void *context);

/* Repeats the trial for about `patience` seconds. With none, it runs once. */
double median_seconds(trial *run, void *context, double patience);

#ifdef __cplusplus
}
#endif

#endif
