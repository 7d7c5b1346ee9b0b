#include "os/lock.h"

void fy_around_fork(void (*before)(void), void (*after)(void))
{
    (void)pthread_atfork(before, after, after);
}
