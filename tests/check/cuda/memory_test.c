/* Allocations and frees. */
#include "events_test.h"

TEST(a_runtime_call_is_reported_once_under_its_own_name)
{
    void *block = AT(0x1000);
    ENTER(RUNTIME, cudaMalloc_v3020, &block, 0x40);
    PLAY(DRIVER, cuMemAlloc_v2, (CUdeviceptr *)&block, 0x40);
    TOLD("");
    RETURN(0, RUNTIME, cudaMalloc_v3020, &block, 0x40);
    TOLD("cudaMalloc device 1000+40 in c0;");

    ENTER(RUNTIME, cudaFree_v3020, block);
    TOLD("cudaFree 1000 as cudaFree after all 0;");
    PLAY(DRIVER, cuMemFree_v2, 0x1000);
    RETURN(0, RUNTIME, cudaFree_v3020, block);
    PLAY(RUNTIME, cudaFree_v3020, NULL);
    TOLD("all done;");
}

TEST(the_first_call_is_heard_through_the_driver)
{
    CUdeviceptr block = 0x1000;
    PLAY(DRIVER, cuMemAlloc_v2, &block, 0x40);
    RETURN(0, RUNTIME, cudaMalloc_v3020, (void **)&block, 0x40);
    TOLD("cuMemAlloc device 1000+40 in c0;");
}

TEST(a_call_within_another_interface_is_not_heard)
{
    driver_depth++;
    PLAY(DRIVER, cuMemFree_v2, 0x1000);
    driver_depth--;
    TOLD("");
}

TEST(a_failed_allocation_is_not_recorded)
{
    void *block = AT(0x1000);
    ENTER(RUNTIME, cudaMalloc_v3020, &block, 0x40);
    RETURN(cudaErrorMemoryAllocation, RUNTIME, cudaMalloc_v3020, &block, 0x40);
    TOLD("cudaMalloc may be refused 0+40;");
    ENTER(RUNTIME, cudaMalloc_v3020, NULL, 0x40);
    RETURN(cudaErrorInvalidValue, RUNTIME, cudaMalloc_v3020, NULL, 0x40);
    TOLD("error not-a-pointer-variable;cudaMalloc may be refused 0+40;");
    ENTER(DRIVER, cuMemAlloc_v2, AT(DEVICE_START), 0x40);
    RETURN(CUDA_ERROR_INVALID_VALUE, DRIVER, cuMemAlloc_v2, AT(DEVICE_START), 0x40);
    TOLD("error not-a-pointer-variable;cuMemAlloc may be refused 0+40;");
}

TEST(each_allocator_has_its_size_and_kind)
{
    void *block = AT(0x1000);
    size_t pitch = 0x200;
    struct cudaPitchedPtr volume = {block, pitch, 8, 2};
    PLAY(RUNTIME, cudaMallocPitch_v3020, &block, &pitch, 8, 3);
    TOLD("cudaMallocPitch device 1000+600 in c0;");
    PLAY(RUNTIME, cudaMalloc3D_v3020, &volume, {8, 2, 4});
    TOLD("cudaMalloc3D device 1000+1000 in c0;");
    PLAY(RUNTIME, cudaMallocManaged_v6000, &block, 8, 0);
    TOLD("cudaMallocManaged shared 1000+8 in c0;");
    PLAY(RUNTIME, cudaHostAlloc_v3020, &block, 8, 0);
    PLAY(DRIVER, cuMemFreeHost, block);
    TOLD("cudaHostAlloc pinned 1000+8 in c0;cuMemFreeHost 1000 as cudaFreeHost after all 0;all "
         "done;");
    PLAY(DRIVER, cuMemHostRegister_v2, block, 8, 0);
    TOLD("cuMemHostRegister pinned 1000+8 in c0 users;");
}

TEST(one_call_unmaps_the_whole_mappings_in_its_range)
{
    CUdeviceptr base = DEVICE_START;
    PLAY(DRIVER, cuMemMap, .ptr = base + 0x100, .size = 0x100);
    PLAY(DRIVER, cuMemMap, .ptr = base + 0x300, .size = 0x200);
    TOLD("cuMemMap device d100+100 in 0;cuMemMap device d300+200 in 0;");
    PLAY(DRIVER, cuMemUnmap, base + 0x300, 0x100);
    TOLD("");
    PLAY(DRIVER, cuMemUnmap, base, 0x800);
    TOLD("cuMemUnmap d100 as cuMemUnmap after all 0;cuMemUnmap d300 as cuMemUnmap after all 0;");
}

TEST(a_handle_is_counted_and_can_be_had_again_from_its_mapping)
{
    CUmemGenericAllocationHandle handle = 0x70;
    PLAY(DRIVER, cuMemCreate, .handle = &handle, .size = 0x100);
    PLAY(DRIVER, cuMemRelease, handle);
    TOLD("cuMemCreate object 70+100 in 0;cuMemRelease 70 as cuMemRelease after all 0;");
    PLAY(DRIVER, cuMemRetainAllocationHandle, &handle, AT(DEVICE_START));
    PLAY(DRIVER, cuMemImportFromShareableHandle, .handle = &handle);
    TOLD("cuMemRetainAllocationHandle object 70+0 in 0;cuMemImportFromShareableHandle retains 70;");
}

TEST(a_pool_may_be_of_host_memory)
{
    void *on_host = AT(HOST_START), *on_device = AT(DEVICE_START);
    PLAY(RUNTIME, cudaMallocFromPoolAsync_v11020, .ptr = &on_host, .size = 8);
    PLAY(RUNTIME, cudaMallocFromPoolAsync_v11020, .ptr = &on_device, .size = 8);
    PLAY(DRIVER, cuMemPoolDestroy, NULL);
    TOLD("cudaMallocFromPoolAsync shared b000+8 in 0;cudaMallocFromPoolAsync device d000+8 in 0;"
         "pool destroyed;");
}

TEST(pool_memory_is_freed_without_a_wait)
{
    void *block = AT(0x2000);
    PLAY(RUNTIME, cudaMallocAsync_v11020, &block, 8, NULL);
    PLAY(RUNTIME, cudaFree_v3020, block);
    TOLD("cudaMallocAsync device 2000+8 in 0;cudaFree 2000 as cudaFree at once 0;");
    PLAY(RUNTIME, cudaFreeAsync_v11020, block, AT(0x50));
    TOLD("order 1 50;cudaFreeAsync 2000 as cudaFree on queue 50;");
}

static void fail_to_free(void *block, int result)
{
    ENTER(RUNTIME, cudaFree_v3020, block);
    recorded();
    RETURN(result, RUNTIME, cudaFree_v3020, block);
}

TEST(a_free_is_taken_back_only_if_it_is_refused_and_the_block_remains)
{
    void *block = AT(DEVICE_START);
    PLAY(RUNTIME, cudaMallocAsync_v11020, &block, 8, NULL);
    fail_to_free(block, cudaErrorStreamCaptureUnsupported);
    TOLD("d000 lives;");
    ENTER(RUNTIME, cudaFreeAsync_v11020, block, NULL);
    RETURN(cudaErrorInvalidResourceHandle, RUNTIME, cudaFreeAsync_v11020, block, NULL);
    PLAY(RUNTIME, cudaFree_v3020, block);
    TOLD("cudaFreeAsync d000 as cudaFree on queue 1;d000 lives;cudaFreeAsync may be refused d000+0;"
         "cudaFree d000 as cudaFree at once 0;");

    fail_to_free(block, cudaErrorCudartUnloading);
    TOLD("");
    fail_to_free(block, cudaErrorIllegalAddress);
    TOLD("cudaFree met an illegal memory access;");
    fail_to_free(AT(0x2000), cudaErrorInvalidValue);
    TOLD("cudaFree is refused 2000+0;");
}

TEST(a_handle_opened_twice_is_closed_twice)
{
    CUdeviceptr block = DEVICE_START;
    PLAY(DRIVER, cuIpcOpenMemHandle_v2, .pdptr = &block);
    PLAY(DRIVER, cuIpcOpenMemHandle_v2, .pdptr = &block);
    PLAY(DRIVER, cuIpcCloseMemHandle, block);
    TOLD("cuIpcOpenMemHandle device d000+800 in c0 kept;");
    PLAY(DRIVER, cuIpcCloseMemHandle, block);
    TOLD("cuIpcCloseMemHandle d000 as cudaIpcCloseMemHandle after all 0;all done;");
}

int memory_tests(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_runtime_call_is_reported_once_under_its_own_name),
        CASE(the_first_call_is_heard_through_the_driver),
        CASE(a_call_within_another_interface_is_not_heard),
        CASE(a_failed_allocation_is_not_recorded),
        CASE(each_allocator_has_its_size_and_kind),
        CASE(one_call_unmaps_the_whole_mappings_in_its_range),
        CASE(a_handle_is_counted_and_can_be_had_again_from_its_mapping),
        CASE(a_pool_may_be_of_host_memory),
        CASE(pool_memory_is_freed_without_a_wait),
        CASE(a_free_is_taken_back_only_if_it_is_refused_and_the_block_remains),
        CASE(a_handle_opened_twice_is_closed_twice),
    };
    return cmocka_run_group_tests_name("memory", tests, NULL, NULL);
}
