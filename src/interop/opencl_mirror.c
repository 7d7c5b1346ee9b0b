/* A mirror as an OpenCL kernel's arguments. It needs three things of the mirror: that its last push
 * succeeded, the record of its block, and the link that a kernel follows to its first root. */
#include "backend/opencl/opencl.h"
#include "memory/devices/device.h"
#include "mirror/mirror.h"

#include <ferry_opencl.h>

ferry_status ferry_opencl_set_mirror(struct _cl_kernel *kernel, unsigned index,
                                     const ferry_mirror *mirror)
{
    FY_TRY(fy_require_current(mirror));
    const fy_record *block = mirror->image.block;
    const uint64_t root_link = fy_root_link(mirror);

    const fy_opencl_argument root = {kernel, index + 1};
    FY_TRY(fy_opencl_require_link(root));
    FY_TRY(ferry_opencl_set_pointer(kernel, index, fy_record_address(block)));
    return fy_opencl_set_link(FY_RELAXED(block->slab->device)->driver, root, block->slab->segment,
                              root_link);
}
