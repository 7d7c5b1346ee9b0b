// expect: use-after-free
// The packed arguments of a launch hold a pointer that has been freed.
#include <cuda.h>

static int failed;
#define CHECK(call) (failed |= (call) != CUDA_SUCCESS)

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry answer(.param .u64 out) {\n"
                          "    .reg .u64 address;\n"
                          "    ld.param.u64 address, [out];\n"
                          "    st.u32 [address], 42;\n"
                          "    ret;\n"
                          "}\n";

int main(void)
{
    CUdevice device;
    CUcontext context;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, 0) != CUDA_SUCCESS)
        return 77;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

    CUmodule module = NULL;
    CUfunction answer = NULL;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&answer, module, "answer"));

    unsigned out = 0;
    CUdeviceptr d_out = 0;
    CHECK(cuMemAlloc(&d_out, sizeof out));
    size_t size = sizeof d_out;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &d_out, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
#ifndef FIXED
    CHECK(cuMemFree(d_out));
#endif
    CHECK(cuLaunchKernel(answer, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra)); // <- here
#ifdef FIXED
    CHECK(cuMemcpyDtoH(&out, d_out, sizeof out));
#endif

    // The context takes its memory with it.
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return failed || out != 42;
}
