// Correct uses of pools, virtual memory and modules' variables. ferry check must find nothing.
#include "../program.h"

#include <string>

__global__ void store(char *base, size_t offset)
{
    base[offset] = 7;
}

static void copy_through_a_pool_of_host_memory()
{
    cudaMemPoolProps wanted = {};
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location.type = cudaMemLocationTypeHostNuma;
    cudaMemPool_t pool = nullptr;
    if (cudaMemPoolCreate(&pool, &wanted) != cudaSuccess) {
        puts("this machine has no pools of host memory");
        return;
    }
    const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0},
                                      cudaMemAccessFlagsProtReadWrite};
    CHECK(cudaMemPoolSetAccess(pool, &access, 1));
    int *host = nullptr, *device = new_ints(1);
    CHECK(cudaMallocFromPoolAsync(&host, 2 * sizeof *host, pool, nullptr));
    CHECK(cudaDeviceSynchronize());
    host[0] = 5;
    CHECK(cudaMemcpy(device, host, sizeof *host, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(host + 1, device, sizeof *host, cudaMemcpyDeviceToHost));
    EXPECT(host[1] == 5);
    CHECK(cudaFree(device));
    CHECK(cudaFreeAsync(host, nullptr));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemPoolDestroy(pool));
}

static void map_page(CUdeviceptr at, size_t page)
{
    const CUmemAllocationProp where = on_first_device();
    const CUmemAccessDesc access = {where.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    CHECK(cuMemCreate(&handle, page, &where, 0));
    CHECK(cuMemMap(at, page, 0, handle, 0));
    CHECK(cuMemRelease(handle));
    CHECK(cuMemSetAccess(at, page, &access, 1));
    CHECK(cuMemRetainAllocationHandle(&handle, (void *)at));
    CHECK(cuMemRelease(handle));
}

static void slide_a_window_along_a_reservation()
{
    const CUmemAllocationProp where = on_first_device();
    const size_t pages = 3;
    size_t page = 0;
    CUdeviceptr base = 0;
    CHECK(cuMemGetAllocationGranularity(&page, &where, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    CHECK(cuMemAddressReserve(&base, pages * page, 0, 0, 0));
    for (size_t offset = 0; offset < pages * page; offset += page) {
        map_page(base + offset, page);
        store<<<1, 1>>>((char *)base, offset);
        CHECK(cudaDeviceSynchronize());
        CHECK(cuMemUnmap(base + offset, page));
    }
    CHECK(cuMemAddressFree(base, pages * page));
}

// The driver gives the next module's variable the same address, and is not asked for its size.
static void clear_a_variable_of(size_t size, bool asks_size)
{
    const std::string code = ".version 7.0\n.target sm_75\n.address_size 64\n"
                             ".visible .global .align 8 .b8 table[" +
                             std::to_string(size) + "];\n";
    CUmodule module = nullptr;
    CUdeviceptr table = 0;
    size_t told = 0;
    CHECK(cuModuleLoadData(&module, code.c_str()));
    CHECK(cuModuleGetGlobal(&table, asks_size ? &told : nullptr, module, "table"));
    CHECK(cuMemsetD8(table, 0, size));
    CHECK(cuCtxSynchronize());
    CHECK(cuModuleUnload(module));
}

static void ask_for_less_until_it_fits()
{
    void *block = nullptr;
    for (size_t size = (size_t)1 << 50; size && cudaMalloc(&block, size) != cudaSuccess;)
        size >>= 30;
    EXPECT(block && cudaGetLastError() == cudaErrorMemoryAllocation);
    CHECK(cudaFree(block));
}

int main()
{
    open_device();
    ask_for_less_until_it_fits();
    copy_through_a_pool_of_host_memory();
    slide_a_window_along_a_reservation();
    clear_a_variable_of(16, true);
    clear_a_variable_of(128, false);
    return failed;
}
