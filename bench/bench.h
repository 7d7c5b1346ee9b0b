/* What a subcommand of ferry_bench is made of. To add one, define a `command` in a file of its own,
 * in C or C++, and name it in the table in main.c. */
#ifndef BENCH_H
#define BENCH_H

#include "stopwatch.h"

#include <ferry.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Commands and cases ---------------------------------------------------------------------- */

/* Each case runs in a process of its own, so it has a fresh heap and a cold ferry, and need free
 * nothing. It builds its data, calls take_turn, and reports rows. A wrong result ends it. */
typedef struct bench_case {
    const char *name, *about;
    void (*run)(const void *data);
    const void *data;
} bench_case;

typedef struct command {
    const char *name, *about;
    const bench_case *cases; /* up to one with no name */
} command;

/* Opens the chosen device, and returns it when this process has the machine to itself. */
ferry_device *take_turn(void);

/* ---- The command line ------------------------------------------------------------------------ */

enum { LONGEST_LIST = 8 };

typedef struct settings {
    const char *command, *running_case;
    const char *device; /* NULL for the best */
    const char *csv_path, *json_path;
    bool quick, targets;
    int cores;
    int threads[LONGEST_LIST];
    struct {
        double number;
        bool times_usual;
    } sizes[LONGEST_LIST];
    size_t thread_count, size_count;
} settings;

extern settings options;

/* How many objects the `index`th of --sizes means for a case of this usual size. */
size_t chosen_size(size_t index, size_t usual);

/* `usual`, or under --quick a size that takes no time. */
size_t unless_quick(size_t usual);

/* The median over 0.06 to 0.2 seconds. Under --quick the trial runs once. */
double median(trial *run, void *context);

/* ---- Rows ------------------------------------------------------------------------------------ */

typedef enum comparison {
    AS_FAST, /* seconds; the ratio is the baseline's over ferry's, and should be high */
    AS_LONG, /* seconds; ferry's over the baseline's, and should be low */
    AS_LARGE /* bytes; the same */
} comparison;

/* For the ratio, or for ferry's own figure if there is no baseline. Zero is none. */
typedef struct target {
    double must, aim;
} target;

/* What is zero is left blank. */
typedef struct result {
    const char *operation;
    size_t size;
    int threads;
    double ferry, baseline;
    const char *against; /* what the baseline is */
    comparison compare;
    target wanted;
} result;

/* Prints a row of the running case, and adds it to the CSV file. */
void report(const result *row);

typedef struct phrase {
    char text[80];
} phrase;

phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits or more, and the last two with a unit. */
phrase in_digits(double value);
phrase in_time(double seconds);
phrase in_bytes(double bytes);

#ifdef __cplusplus
}
#endif

#endif
