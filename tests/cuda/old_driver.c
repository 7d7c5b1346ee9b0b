/* A driver that lacks nearly everything. */
#include "double.h"

fy_cu_result HOST_DRIVER_ABI cuInit(unsigned flags)
{
    (void)flags;
    return FY_CUDA_SUCCESS;
}
