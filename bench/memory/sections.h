/* The cases of ferry_bench memory. */
#ifndef SECTIONS_H
#define SECTIONS_H

#include "bench.h"
#include "kernel.h"
#include "random.h"
#include "raw.h"

#ifdef __cplusplus
extern "C" {
#endif

void measure_pairs(const void *unused);
void measure_lookups(const void *unused);
void measure_copies(const void *unused);
void measure_relaunch(const void *unused);
void measure_holding(const void *unused);
void measure_mirrors(const void *unused);

/* The median of a trial that has already run once. */
double warm_median(trial *run, void *context);

void report_times(const char *operation, size_t size, double ferry, double baseline,
                  const char *against);

#ifdef __cplusplus
}
#endif

#endif
