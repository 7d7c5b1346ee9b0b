/* Only gcc has this header. */
#ifdef FERRY_GCC_QUADMATH_H
#include FERRY_GCC_QUADMATH_H
#else
#error "gcc's quadmath.h is not installed"
#endif
