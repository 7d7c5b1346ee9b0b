/* Rigs on the cpu device and on the doubles. */
#include "faults/rig.h"

#include "cuda/double.h"
#include "opencl/double.h"

#include <ferry_cuda.h>

#define ERROR(name)      \
    {                    \
        FY_##name, #name \
    }

static ferry_device *open_cpu(void)
{
    return ferry_open("cpu");
}

/* ---- CUDA ------------------------------------------------------------------------------------ */

static fy_cu_stream stream;
static fy_cu_address foreign;

static void break_cuda(void)
{
    double_break(0, FY_CUDA_ERROR_ILLEGAL_ADDRESS);
}

static void reset_cuda(void)
{
    double_reset(0);
}

static driver_counts count_cuda(void)
{
    const double_counts now = double_count();
    return (driver_counts){now.device_blocks + now.pinned_blocks + now.streams + now.events +
                               now.modules + now.retains,
                           double_pending_copies(), now.misuses};
}

static const rig_driver cuda = {ERROR(CUDA_ERROR_OUT_OF_MEMORY),
                                ERROR(CUDA_ERROR_UNKNOWN),
                                double_intercept,
                                break_cuda,
                                reset_cuda,
                                count_cuda};

static void start_split(void)
{
    double_set_unified(false);
}

static void start_cuda_program(void)
{
    fy_cu_context context = NULL;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent_v2(context);
    cuStreamCreate(&stream, FY_CU_STREAM_NON_BLOCKING);
    cuMemAlloc_v2(&foreign, RIG_FOREIGN_BYTES);
}

static void stop_cuda_program(void)
{
    cuMemFree_v2(foreign);
    cuStreamDestroy_v2(stream);
    cuCtxPopCurrent_v2(NULL);
    cuDevicePrimaryCtxRelease_v2(0);
}

void *rig_foreign_block(void)
{
    return (void *)(uintptr_t)foreign;
}

static ferry_device *open_cuda(void)
{
    return ferry_open("cuda");
}

static ferry_device *attach_stream(void)
{
    return ferry_cuda_attach(stream);
}

static ferry_device *attach_per_thread_stream(void)
{
    return ferry_cuda_attach(FY_CU_STREAM_PER_THREAD);
}

/* ---- OpenCL ---------------------------------------------------------------------------------- */

static fy_cl_context context;
static fy_cl_queue queue;

/* NVIDIA's way, which looks like a shortage. */
static void break_opencl(void)
{
    cl_double_break(FY_CL_OUT_OF_RESOURCES);
}

/* A new context is all it takes. */
static void recover_opencl(void)
{
}

static driver_counts count_opencl(void)
{
    const cl_double_counts now = cl_double_count();
    return (driver_counts){now.objects, now.pending_copies, now.misuses};
}

static const rig_driver opencl = {ERROR(CL_OUT_OF_HOST_MEMORY),
                                  ERROR(CL_OUT_OF_RESOURCES),
                                  cl_double_intercept,
                                  break_opencl,
                                  recover_opencl,
                                  count_opencl};

/* ferry then allocates twice, to align what it got. */
static void start_skewed(void)
{
    cl_double_skew(128);
}

static void start_opencl_program(void)
{
    fy_cl_result result = 0;
    context = clCreateContext(NULL, 0, NULL, NULL, NULL, &result);
    queue = clCreateCommandQueue(context, NULL, 0, &result);
}

static void stop_opencl_program(void)
{
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static ferry_device *open_opencl(void)
{
    return ferry_open("opencl");
}

static ferry_device *attach_queue(void)
{
    return ferry_opencl_attach(queue);
}

/* ---- The list -------------------------------------------------------------------------------- */

#define CPU "host processor", NULL
#define CUDA "Test double 0", &cuda
#define OPENCL CL_DOUBLE_MODEL, &opencl

const rig rigs[] = {
    {"cpu", CPU, .open = open_cpu},
    {"cpu_unpooled", CPU, "FERRY_POOL", "0", .open = open_cpu},
    {"cpu_audited", CPU, "FERRY_AUDIT", "1", .open = open_cpu},
    {"cuda", CUDA, .open = open_cuda},
    {"cuda_split", CUDA, .start = start_split, .open = open_cuda},
    {"cuda_attached", CUDA, .start = start_cuda_program, stop_cuda_program, attach_stream},
    {"cuda_per_thread", CUDA, .start = start_cuda_program, stop_cuda_program,
     attach_per_thread_stream},
    {"opencl_address", OPENCL, .open = open_opencl},
    {"opencl_offset", OPENCL, "FERRY_OPENCL_LINKS", "offset", .open = open_opencl},
    {"opencl_skewed", OPENCL, .start = start_skewed, .open = open_opencl},
    {"opencl_attached", OPENCL, .start = start_opencl_program, stop_opencl_program, attach_queue},
    {0},
};
