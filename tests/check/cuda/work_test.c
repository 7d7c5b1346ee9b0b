/* Copies, launches, their order, and their failures. */
#include "events_test.h"

static void use_device_that_reaches_pageable(void)
{
    cupti_double.context = AT(0xc1);
    cupti_double.reaches_pageable = 1;
}

TEST(copies_have_their_sides_and_queues)
{
    PLAY(RUNTIME, cudaMemcpy_v3020, AT(0x10), AT(0x20), 8, cudaMemcpyHostToDevice);
    TOLD("cudaMemcpy device 10+8 host 20+8 on 1 blocks;");
    PLAY(RUNTIME, cudaMemcpy_v3020, AT(0x10), AT(0x20), 8, cudaMemcpyDeviceToDevice);
    TOLD("cudaMemcpy device 10+8 device 20+8 on 1 blocks;");
    PLAY(RUNTIME, cudaMemcpy_v3020, NULL, NULL, 0, cudaMemcpyDefault);
    TOLD("");
    PLAY(DRIVER, cuMemcpyAtoH_v2, AT(0x10), AT(0xa0), 0, 8);
    TOLD("cuMemcpyAtoH host 10+8 - on 1 blocks;");
    PLAY(RUNTIME, cudaMemcpyAsync_ptsz_v7000, AT(0x10), AT(0x20), 8, cudaMemcpyDefault, NULL);
    TOLD("order 1 own;cudaMemcpyAsync any 10+8 any 20+8 on own;");
}

TEST(rows_and_boxes_keep_their_shape)
{
    PLAY(RUNTIME, cudaMemcpy2D_v3020, AT(0x10), 8, AT(0x20), 0x200, 8, 3, cudaMemcpyDeviceToHost);
    TOLD("cudaMemcpy2D host 10+8*3/8*1/0 device 20+8*3/200*1/0 on 1 blocks;");
    PLAY(DRIVER, cuMemsetD2D32_v2, 0x10, 0x200, 0, 4, 2);
    TOLD("cuMemsetD2D32 device 10+10*2/200*1/0 - on 1 blocks;");

    const struct cudaMemcpy3DParms pitched = {.dstPtr = {AT(0x1000), 0x10, 8, 0x10},
                                              .dstPos = {1, 2, 3},
                                              .srcPtr = {AT(0x2000), 8, 8, 2},
                                              .extent = {8, 2, 4},
                                              .kind = cudaMemcpyHostToDevice};
    PLAY(RUNTIME, cudaMemcpy3D_v3020, &pitched);
    TOLD("cudaMemcpy3D device 1321+8*2/10*4/100 host 2000+8*2/8*4/10 on 1 blocks;");

    const CUDA_MEMCPY3D typed = {.dstMemoryType = CU_MEMORYTYPE_ARRAY,
                                 .srcMemoryType = CU_MEMORYTYPE_HOST,
                                 .srcHost = AT(0x2000),
                                 .srcZ = 1,
                                 .srcPitch = 0x10,
                                 .srcHeight = 4,
                                 .WidthInBytes = 8,
                                 .Height = 2,
                                 .Depth = 3};
    PLAY(DRIVER, cuMemcpy3DAsync_v2, &typed, NULL);
    TOLD("cuMemcpy3DAsync - host 2040+8*2/10*3/40 on 1;");
}

TEST(a_symbol_is_found_through_the_driver)
{
    CUdeviceptr variable = 0x3000;
    size_t size = VARIABLE_SIZE;
    ENTER(RUNTIME, cudaMemcpyToSymbol_v3020, .count = 8);
    PLAY(DRIVER, cuLibraryGetGlobal, NULL, &size, NULL, "table");
    PLAY(DRIVER, cuLibraryGetGlobal, &variable, NULL, NULL, "table");
    PLAY(DRIVER, cuMemcpyHtoD_v2, variable, AT(0x20), 8);
    RETURN(cudaErrorInvalidValue, RUNTIME, cudaMemcpyToSymbol_v3020, .count = 8);
    TOLD("cudaMemcpyToSymbol device 3000+8 in c0 kept;"
         "cudaMemcpyToSymbol device 3000+8 host 20+8 on 1 blocks;"
         "cudaMemcpyToSymbol is refused 0+8;");

    ENTER(RUNTIME, cudaMemcpyToSymbol_v3020, .count = 9);
    RETURN(cudaErrorInvalidValue, RUNTIME, cudaMemcpyToSymbol_v3020, .count = 9);
    TOLD("error copy-out-of-bounds;cudaMemcpyToSymbol may be refused;");

    play_resource(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
    TOLD("3000 forgotten;");
}

TEST(a_launch_has_its_arguments_in_either_form)
{
    struct {
        int count;
        void *values;
    } packed = {7, AT(0x1000)};
    void *list[] = {&packed.count, &packed.values};
    use_device_that_reaches_pageable();
    ENTER(RUNTIME, cudaLaunchKernel_v7000, .args = list);
    PLAY(DRIVER, cuLaunchKernel, .f = KERNEL, .kernelParams = list);
    RETURN(0, RUNTIME, cudaLaunchKernel_v7000, .args = list);
    TOLD("cudaLaunchKernel scale 4:7 8:1000 on 1 pageable;");

    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                     CU_LAUNCH_PARAM_END};
    PLAY(DRIVER, cuLaunchKernelEx, &(CUlaunchConfig){0}, FUNCTION, NULL, extra);
    TOLD("cuLaunchKernelEx scale 4:7 8:1000 on 1 pageable;");
    size--;
    PLAY(DRIVER, cuLaunchKernel, .f = FUNCTION, .extra = extra);
    TOLD("cuLaunchKernel scale 4:7 on 1 pageable;");
}

TEST(a_kernel_is_remembered_until_code_is_unloaded)
{
    PLAY(DRIVER, cuLaunchKernel, .f = FUNCTION);
    cupti_double.parameter_questions = 0;
    PLAY(DRIVER, cuLaunchKernel, .f = FUNCTION);
    assert_int_equal(cupti_double.parameter_questions, 0);

    PLAY(DRIVER, cuModuleUnload, NULL);
    cupti_double.kernel_name = "other";
    recorded();
    PLAY(DRIVER, cuLaunchKernel, .f = FUNCTION);
    assert_memory_equal(recorded(), "cuLaunchKernel other on", 23);
}

TEST(only_blocking_streams_are_ordered_with_the_legacy_stream)
{
    CUstream blocking = AT(0x60), independent = AT(0x70);
    PLAY(DRIVER, cuStreamCreate, &blocking, 0);
    PLAY(DRIVER, cuStreamCreate, &independent, CU_STREAM_NON_BLOCKING);
    PLAY(DRIVER, cuGraphLaunch, NULL, blocking);
    PLAY(DRIVER, cuGraphLaunch, NULL, blocking);
    PLAY(DRIVER, cuGraphLaunch, NULL, independent);
    TOLD("order 1 60;");
    PLAY(RUNTIME, cudaStreamSynchronize_v3020, NULL);
    TOLD("order 60 1;1 done;");
    PLAY(DRIVER, cuGraphLaunch, NULL, blocking);
    TOLD("order 1 60;");
}

TEST(only_a_successful_query_is_a_wait)
{
    CUevent event = AT(0xe0);
    PLAY(DRIVER, cuEventRecord, event, NULL);
    PLAY(DRIVER, cuStreamWaitEvent, NULL, event, 0);
    TOLD("marker e0 on 1;1 awaits marker e0;");
    ENTER(RUNTIME, cudaEventQuery_v3020, event);
    RETURN(cudaErrorNotReady, RUNTIME, cudaEventQuery_v3020, event);
    TOLD("");
    PLAY(RUNTIME, cudaEventQuery_v3020, event);
    PLAY(DRIVER, cuEventDestroy_v2, event);
    TOLD("marker e0 done;marker e0 destroyed;");
}

TEST(a_launch_may_record_an_event)
{
    CUlaunchAttribute record = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
                                .value.programmaticEvent.event = AT(0xe0)};
    const CUlaunchConfig how = {.attrs = &record, .numAttrs = 1};
    PLAY(DRIVER, cuLaunchKernelEx, .config = &how);
    TOLD("marker e0 on 1;");
}

TEST(order_that_cannot_be_followed_lets_work_off)
{
    PLAY(DRIVER, cuStreamWriteValue32_v2, .stream = NULL);
    TOLD("1 done;");
    PLAY(DRIVER, cuStreamWaitValue64_v2_ptsz, .stream = NULL);
    TOLD("all done;");
#if CUDA_VERSION >= 13000
    PLAY(DRIVER, cuCtxRecordEvent, CONTEXT, AT(0xe0));
    PLAY(DRIVER, cuCtxWaitEvent, CONTEXT, AT(0xe1));
    TOLD("all done;marker e1 done;");
#endif
}

#if CUDA_VERSION >= 13000
TEST(a_batch_says_when_it_is_done_with_each_source)
{
    CUstream stream = AT(0x80);
    CUdeviceptr to[] = {0x10, 0x30}, from[] = {0x20, 0x40};
    size_t sizes[] = {4, 8}, firsts[] = {0, 1};
    CUmemcpyAttributes orders[] = {{.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_ANY},
                                   {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL}};
    PLAY(DRIVER, cuGreenCtxStreamCreate, .phStream = &stream, .flags = CU_STREAM_NON_BLOCKING);
    PLAY(DRIVER, cuMemcpyBatchAsync, to, from, sizes, 2, orders, firsts, 2, .hStream = stream);
    TOLD("cuMemcpyBatchAsync any 10+4 any 20+4 on 80 unstaged;"
         "cuMemcpyBatchAsync any 30+8 any 40+8 on 80 staged;");

    CUDA_MEMCPY3D_BATCH_OP box = {
        .src = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr = {.ptr = 0x20, .rowLength = 0x10}},
        .dst = {.type = CU_MEMCPY_OPERAND_TYPE_ARRAY},
        .extent = {8, 2, 3},
        .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    PLAY(DRIVER, cuMemcpy3DBatchAsync_v2, 1, &box, 0, stream);
    TOLD("cuMemcpy3DBatchAsync - any 20+8*2/10*3/20 on 80 unstaged;");
}
#endif

TEST(captured_work_is_checked_but_is_never_in_flight)
{
    void *block = AT(0x4000);
    PLAY(DRIVER, cuStreamBeginCapture_v2, .hStream = CAPTURING_STREAM);
    PLAY(RUNTIME, cudaMallocAsync_v11020, &block, 8, CAPTURING_STREAM);
    PLAY(RUNTIME, cudaMemsetAsync_v3020, block, 0, 8, CAPTURING_STREAM);
    PLAY(DRIVER, cuEventRecord, AT(0xe0), CAPTURING_STREAM);
    PLAY(RUNTIME, cudaFreeAsync_v11020, block, CAPTURING_STREAM);
    PLAY(RUNTIME, cudaFree_v3020, block);
    TOLD("cudaMallocAsync device 4000+8 in 0 kept;cudaMemsetAsync device 4000+8 - on 2;2 done;");
}

TEST(a_graph_orders_by_its_events_and_holds_its_blocks)
{
    CUgraphExec executable = AT(0x91);
    CUDA_MEM_ALLOC_NODE_PARAMS block = {
        .poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE, .bytesize = 8, .dptr = GRAPH_BLOCK};
    PLAY(DRIVER, cuGraphAddMemAllocNode, .hGraph = GRAPH, .nodeParams = &block);
    PLAY(DRIVER, cuGraphInstantiateWithFlags, &executable, GRAPH, 0);
    PLAY(DRIVER, cuGraphDestroy, GRAPH);
    TOLD("cuGraphAddMemAllocNode device 9000+8 in 0 kept;");
    PLAY(DRIVER, cuGraphExecEventWaitNodeSetEvent, executable, NULL, AT(0xe6));
    PLAY(DRIVER, cuGraphLaunch, executable, NULL);
    TOLD("1 awaits marker e5;1 awaits marker e4;1 awaits marker e6;marker e5 on 1;");
    PLAY(DRIVER, cuGraphExecDestroy, executable);
    TOLD("9000 forgotten;");
}

TEST(a_direction_is_a_hint_where_the_device_reaches_pageable_memory)
{
    use_device_that_reaches_pageable();
    PLAY(RUNTIME, cudaMemcpy_v3020, AT(0x10), AT(0x20), 8, cudaMemcpyDeviceToDevice);
    cupti_double.context = NULL; /* as in a thread's first call */
    PLAY(RUNTIME, cudaMemset_v3020, AT(0x10), 0, 8);
    TOLD("cudaMemcpy any 10+8 any 20+8 on 1 blocks;cudaMemset any 10+8 - on 1 blocks;");
}

TEST(a_failure_is_sure_only_where_the_call_acts)
{
    FAIL(cudaErrorInvalidSymbol, RUNTIME, cudaGetSymbolSize_v3020, NULL, NULL);
    TOLD("cudaGetSymbolSize is invalid-symbol;");
    FAIL(cudaErrorInvalidValue, RUNTIME, cudaHostGetFlags_v3020, NULL, NULL);
    TOLD("cudaHostGetFlags may be refused;");
    FAIL(CUDA_ERROR_INVALID_VALUE, DRIVER, cuMemAdvise_v2, .devPtr = 0x10, .count = 8);
    TOLD("cuMemAdvise any 10+8;cuMemAdvise is refused 10+8;");
    FAIL(CUDA_ERROR_NOT_SUPPORTED, DRIVER, cuMemAdvise_v2, .devPtr = 0x10, .count = 8);
    TOLD("");
    RETURN(cudaErrorInvalidSymbol, RUNTIME, cudaMemcpyToSymbol_v3020, .count = 8);
    TOLD("cudaMemcpyToSymbol is invalid-symbol;");
}

TEST(a_fault_is_told_and_its_context_destroyed)
{
    ENTER(RUNTIME, cudaStreamSynchronize_v3020, NULL);
    RETURN(cudaErrorIllegalAddress, RUNTIME, cudaStreamSynchronize_v3020, NULL);
    TOLD("cudaStreamSynchronize met an illegal memory access;");
    ENTER(DRIVER, cuCtxDestroy_v2, CONTEXT);
    play_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    RETURN(0, DRIVER, cuCtxDestroy_v2, CONTEXT);
    TOLD("cuCtxDestroy destroys c0;all done;");
}

int work_tests(void)
{
    const struct CMUnitTest tests[] = {
        CASE(copies_have_their_sides_and_queues),
        CASE(rows_and_boxes_keep_their_shape),
        CASE(a_symbol_is_found_through_the_driver),
        CASE(a_launch_has_its_arguments_in_either_form),
        CASE(a_kernel_is_remembered_until_code_is_unloaded),
        CASE(only_blocking_streams_are_ordered_with_the_legacy_stream),
        CASE(only_a_successful_query_is_a_wait),
        CASE(a_launch_may_record_an_event),
        CASE(order_that_cannot_be_followed_lets_work_off),
#if CUDA_VERSION >= 13000
        CASE(a_batch_says_when_it_is_done_with_each_source),
#endif
        CASE(captured_work_is_checked_but_is_never_in_flight),
        CASE(a_graph_orders_by_its_events_and_holds_its_blocks),
        CASE(a_direction_is_a_hint_where_the_device_reaches_pageable_memory),
        CASE(a_failure_is_sure_only_where_the_call_acts),
        CASE(a_fault_is_told_and_its_context_destroyed),
    };
    return cmocka_run_group_tests_name("work", tests, NULL, NULL);
}
