/* Only gcc has this header. */
#ifdef FERRY_GCC_OPENACC_H
#include FERRY_GCC_OPENACC_H
#else
#error "gcc's openacc.h is not installed"
#endif
