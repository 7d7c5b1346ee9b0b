/* Setting up the report. bench.h has its rows. */
#ifndef REPORT_H
#define REPORT_H

#include <ferry.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Before any fork, so that all cases add to one table. */
void report_prepare(void);

/* The device that this process's rows are about. */
void report_device(const ferry_device *opened);

#ifdef __cplusplus
}
#endif

#endif
