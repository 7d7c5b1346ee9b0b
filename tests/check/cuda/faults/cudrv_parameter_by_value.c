// expect: device-pointer-on-host
// The parameter list holds the device pointer, not its address, so the host reads through it.
#include <cuda.h>
#include <stdint.h>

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
#ifdef FIXED
    void *params[] = {&d_out};
#else
    void *params[] = {(void *)(uintptr_t)d_out};
#endif
    CHECK(cuLaunchKernel(answer, 1, 1, 1, 1, 1, 1, 0, NULL, params, NULL)); // <- here
    CHECK(cuMemcpyDtoH(&out, d_out, sizeof out));

    CHECK(cuMemFree(d_out));
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return failed || out != 42;
}
