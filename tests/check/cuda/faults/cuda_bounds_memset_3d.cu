// expect: copy-out-of-bounds
// A volume is cleared with one slice more than it has.
#include <cuda_runtime.h>

static int failed;
#define CHECK(call) (failed |= (call) != cudaSuccess)

int main()
{
    cudaExtent extent = make_cudaExtent(64, 4, 3);
    cudaPitchedPtr volume = {};
    CHECK(cudaMalloc3D(&volume, extent));

    char voxels[3][4][64] = {};
    cudaMemcpy3DParms upload = {};
    upload.srcPtr = make_cudaPitchedPtr(voxels, 64, 64, 4);
    upload.dstPtr = volume;
    upload.extent = extent;
    upload.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&upload));
#ifndef FIXED
    extent.depth++;
#endif
    CHECK(cudaMemset3DAsync(volume, 0, extent, cudaStreamPerThread)); // <- here
    CHECK(cudaFree(volume.ptr));
    return failed;
}
