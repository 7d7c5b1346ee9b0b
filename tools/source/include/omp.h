/* clang's omp.h comes in a package of its own. Without it, gcc's serves. */
#ifdef FERRY_GCC_OMP_H
#include FERRY_GCC_OMP_H
#else
#error "omp.h is not installed, for clang or for gcc"
#endif
