#include "stopwatch.h"

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_RUNS = 301 };

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int by_value(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double median_of(double *times, size_t count)
{
    qsort(times, count, sizeof *times, by_value);
    return times[(count - 1) / 2];
}

/* Quick things get many runs, and the slowest one. Time off the clock, such as a kernel's before a
 * pull, cuts the runs to three but no further. */
static bool enough(size_t runs, double counted, double elapsed, double patience)
{
    return runs == MOST_RUNS || (runs >= 5 && elapsed > patience) ||
           (runs >= 3 && elapsed > 1.5 * patience) || counted >= 3 * patience;
}

double median_seconds(trial *run, void *context, double patience)
{
    double times[MOST_RUNS], counted = 0;
    size_t runs = 0;
    const double start = now();
    do {
        times[runs] = run(context);
        counted += times[runs++];
    } while (!enough(runs, counted, now() - start, patience));
    return median_of(times, runs);
}
