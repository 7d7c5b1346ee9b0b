/* Seeded random numbers, so that every run builds the same structures. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

size_t random_below(size_t bound); /* which is at most 2^32 */
double random_fraction(void);      /* above 0 and below 1 */

#ifdef __cplusplus
}
#endif

#endif
