/* What OpenCL's errors mean, where they are about a pointer, a size or a name. */
#include "check/opencl/adapter.h"

static const char sizes_cure[] = "check each size and offset, which are in bytes, not elements";

/* A correct program may meet those that are expected: it asks for less, or tunes by trying. */
static const refusal failures[] = {
    {.code = CL_INVALID_VALUE,
     .cause =
         "a pointer is NULL or misaligned, a size or offset is out of range, or flags conflict",
     .cure = sizes_cure},
    {.code = CL_INVALID_HOST_PTR,
     .kind = "host-pointer-flags",
     .cause = "the host pointer and the flags disagree",
     .cure = "give a host pointer exactly when the flags have CL_MEM_COPY_HOST_PTR or "
             "CL_MEM_USE_HOST_PTR"},
    {.code = CL_INVALID_MEM_OBJECT,
     .kind = "invalid-pointer",
     .cause = "what should be a memory object is none, or is of the wrong type",
     .cure = "pass a cl_mem, and check that its creation succeeded"},
    {.code = CL_INVALID_IMAGE_DESCRIPTOR,
     .cause = "the image's type, size and pitches do not fit together",
     .cure = "give pitches in bytes, and only along with a host pointer"},
    {.code = CL_MISALIGNED_SUB_BUFFER_OFFSET,
     .cause = "a sub-buffer's origin is not aligned for this device",
     .cure = "align it to CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits"},
    {.code = CL_MEM_COPY_OVERLAP,
     .cause = "the source and the destination overlap",
     .cure = "copy through another buffer"},
    {.code = CL_INVALID_ARG_INDEX,
     .cause = "the kernel has no argument of that index",
     .cure = "count the kernel's parameters from 0"},
    {.code = CL_INVALID_ARG_VALUE,
     .cause = "the value does not suit the parameter",
     .cure = "pass the address of the value, or NULL for local memory"},
    {.code = CL_INVALID_KERNEL_ARGS,
     .cause = "an argument of the kernel is not set",
     .cure = "set each one, and check that clSetKernelArg succeeded"},
    {.code = CL_INVALID_BUFFER_SIZE,
     .cause = "the size is 0, or more than the device allows",
     .cure = "keep it from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
    {.code = CL_INVALID_IMAGE_SIZE,
     .cause = "the device does not take an image of that size or pitch",
     .may_be_expected = true},
    {.code = CL_INVALID_KERNEL_NAME,
     .kind = "invalid-symbol",
     .cause = "the program has no kernel of that name",
     .may_be_expected = true},
    {.code = CL_INVALID_WORK_GROUP_SIZE,
     .cause = "the local size is too large, or does not divide the global size",
     .may_be_expected = true},
    {.code = CL_INVALID_WORK_ITEM_SIZE,
     .cause = "the local size is too large in one dimension",
     .may_be_expected = true},
    {.code = CL_INVALID_GLOBAL_WORK_SIZE,
     .cause = "the global size is missing, 0 or too large",
     .may_be_expected = true},
    {.code = CL_INVALID_CONTEXT,
     .cause = "the context is not valid, or the objects belong to different ones",
     .may_be_expected = true},
    {.code = CL_INVALID_OPERATION,
     .cause = "the object's flags, or the device, do not allow this",
     .may_be_expected = true},
    {.code = CL_MEM_OBJECT_ALLOCATION_FAILURE,
     .cause = "the device is out of memory",
     .may_be_expected = true},
    {.code = CL_OUT_OF_HOST_MEMORY, .cause = "the host is out of memory", .may_be_expected = true},
    {.code = CL_OUT_OF_RESOURCES,
     .cause = "the device is out of resources, or a kernel has faulted",
     .may_be_expected = true},
    {.code = CL_MAP_FAILURE, .cause = "the region cannot be mapped", .may_be_expected = true},
};

cl_int judged(const char *call, cl_int status, size_t size)
{
    for (size_t i = 0; call && status != CL_SUCCESS && i < sizeof failures / sizeof *failures;
         i++) {
        if (failures[i].code != status)
            continue;
        refusal failed = failures[i];
        failed.call = call;
        failed.size = size;
        failed.may_be_expected |= status == CL_INVALID_BUFFER_SIZE && size; /* may be a probe */
        note_refusal(&failed);
    }
    return status;
}
