/* Running the checked program, and listening to its processes. */
#ifndef CHECK_PROGRAM_H
#define CHECK_PROGRAM_H

typedef struct outcome {
    int process;
    int status, signal; /* the signal is 0 if it exited */
} outcome;

/* Hands all that the processes say to the logs, until the program ends. */
outcome run_checked(char **arguments, int listener);

/* Dies of the program's signal, or returns its status. */
int end_as(outcome ended);

#endif
