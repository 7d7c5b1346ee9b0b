#include "info/facts.h"

#include "backend/cuda/loader.h"
#include "backend/opencl/loader.h"
#include "common/command.h"
#include "common/finding.h"

#include <ferry_opencl.h>

enum { BLOCK_ALIGNMENT = 256 };

static void merge(json_t *facts, json_t *more)
{
    json_object_update(facts, must(more));
    json_decref(more);
}

/* Every block takes host addresses, of which a 32-bit program has few. */
static json_int_t addressable(uint64_t bytes)
{
    const uint64_t most = PTRDIFF_MAX;
    return (json_int_t)(bytes < most ? bytes : most);
}

void add_cpu_facts(json_t *facts, const ferry_device_entry *entry, int index)
{
    (void)index;
    merge(facts, json_pack("{si ss sI si}", "pointer_bytes", (int)sizeof(void *), "links",
                           "addresses", "largest_allocation", addressable(entry->memory_bytes),
                           "alignment", BLOCK_ALIGNMENT));
}

/* Needs no context, which would cost the card memory and the user a second. */
static int cuda_attribute(int index, fy_cu_enum attribute)
{
    fy_cu_device device = 0;
    int value = 0;
    fy_cu_result result = fy_cu.DeviceGet(&device, index);
    if (result == FY_CUDA_SUCCESS)
        result = fy_cu.DeviceGetAttribute(&value, attribute, device);
    if (result != FY_CUDA_SUCCESS) {
        fy_cuda_fail("the CUDA driver", "describe a device", result);
        give_up("%s", ferry_last_error());
    }
    return value;
}

/* nvcc gives device code the host's pointer width. */
void add_cuda_facts(json_t *facts, const ferry_device_entry *entry, int index)
{
    add_cpu_facts(facts, entry, index);
    merge(facts,
          json_pack("{sb sb so}", "unified_addressing",
                    cuda_attribute(index, FY_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING), "watchdog",
                    cuda_attribute(index, FY_CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT), "nvcc_flag",
                    json_sprintf(
                        "-arch=sm_%d%d",
                        cuda_attribute(index, FY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                        cuda_attribute(index, FY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))));
}

enum { SPACES = 4 };

static bool succeeds(fy_cl_result result)
{
    return result == FY_CL_SUCCESS ||
           fy_opencl_fail("the device", "run a kernel", result) == FERRY_OK;
}

static bool run_probe(ferry_device *device, fy_cl_kernel kernel, uint32_t widths[SPACES])
{
    const size_t one = 1;
    uint32_t *remote = ferry_alloc(device, uint32_t, SPACES);
    const bool ran = remote && ferry_opencl_set_pointer(kernel, 0, remote) == FERRY_OK &&
                     succeeds(fy_cl.EnqueueNDRangeKernel(ferry_opencl_queue(device), kernel, 1,
                                                         NULL, &one, &one, 0, NULL, NULL)) &&
                     ferry_copy(widths, remote, SPACES * sizeof *widths) == FERRY_OK;
    ferry_free(remote);
    return ran;
}

/* What the driver claims is not always what its compiler does. */
static bool measure_pointers(ferry_device *device, uint32_t widths[SPACES])
{
    const char *source = "__kernel void probe(__global uint *widths) {"
                         "  widths[0] = sizeof(__global char *);"
                         "  widths[1] = sizeof(__constant char *);"
                         "  widths[2] = sizeof(__local char *);"
                         "  widths[3] = sizeof(__private char *);"
                         "}";
    fy_cl_result result = FY_CL_SUCCESS;
    fy_cl_device id = ferry_opencl_device(device);
    fy_cl_program program =
        fy_cl.CreateProgramWithSource(ferry_opencl_context(device), 1, &source, NULL, &result);
    if (!succeeds(result))
        return false;
    result = fy_cl.BuildProgram(program, 1, &id, "", NULL, NULL);
    fy_cl_kernel kernel =
        result == FY_CL_SUCCESS ? fy_cl.CreateKernel(program, "probe", &result) : NULL;
    const bool measured = succeeds(result) && run_probe(device, kernel, widths);
    if (kernel)
        fy_cl.ReleaseKernel(kernel);
    fy_cl.ReleaseProgram(program);
    return measured;
}

static void add_measured_facts(json_t *facts, const char *name)
{
    ferry_device *device = ferry_open(name);
    uint32_t widths[SPACES];
    if (device)
        json_object_set_new(facts, "links",
                            json_string(strstr(ferry_opencl_build_options(device), "OFFSET")
                                            ? "offsets"
                                            : "addresses"));
    if (device && measure_pointers(device, widths))
        merge(facts, json_pack("{si s{si si si si}}", "pointer_bytes", (int)widths[0],
                               "measured_pointer_bytes", "global", (int)widths[0], "constant",
                               (int)widths[1], "local", (int)widths[2], "private", (int)widths[3]));
    else
        json_object_set_new(facts, "problem", json_text(ferry_last_error()));
    ferry_close(device);
}

static const char *svm_of(fy_cl_device device)
{
    const fy_cl_flags svm = fy_opencl_svm(device);
    if (svm & (FY_CL_DEVICE_SVM_FINE_GRAIN_BUFFER | FY_CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
        return "fine-grained";
    return svm & FY_CL_DEVICE_SVM_COARSE_GRAIN_BUFFER ? "coarse-grained" : "none";
}

void add_opencl_facts(json_t *facts, const ferry_device_entry *entry, int index)
{
    /* From cl_nv_device_attribute_query. OpenCL itself has no such question. */
    enum { CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005 };
    fy_cl_device device = fy_opencl_device_at(index);
    char version[128];
    fy_opencl_text(device, FY_CL_DEVICE_VERSION, version, sizeof version);
    const json_int_t alignment =
        (json_int_t)fy_opencl_number(device, FY_CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    merge(facts,
          json_pack("{so sI ss sI sI}", "version", json_text(version), "claimed_pointer_bytes",
                    (json_int_t)fy_opencl_number(device, FY_CL_DEVICE_ADDRESS_BITS) / 8, "svm",
                    svm_of(device), "largest_allocation",
                    addressable(fy_opencl_number(device, FY_CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
                    "alignment", alignment > BLOCK_ALIGNMENT ? alignment : BLOCK_ALIGNMENT));
    char extensions[8192];
    fy_opencl_text(device, FY_CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    json_object_set_new(
        facts, "watchdog",
        strstr(extensions, "cl_nv_device_attribute_query")
            ? json_boolean(fy_opencl_number(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV))
            : json_null());
    add_measured_facts(facts, entry->name);
}
