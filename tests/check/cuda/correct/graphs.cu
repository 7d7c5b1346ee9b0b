// Correct uses of graphs. ferry check must find nothing.
#include "../program.h"

__global__ void store(int *out)
{
    *out = 7;
}

template <class Work> static cudaGraph_t capture(cudaStream_t stream, Work work)
{
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t consume(cudaGraph_t graph)
{
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphDestroy(graph));
    return executable;
}

static cudaEvent_t new_event()
{
    cudaEvent_t event = nullptr;
    CHECK(cudaEventCreate(&event));
    return event;
}

static int *start_using_block(cudaStream_t stream)
{
    int *block = nullptr;
    CHECK(cudaMallocAsync(&block, sizeof *block, stream));
    store<<<1, 1, 0, stream>>>(block);
    return block;
}

static void free_after_an_event_that_a_graph_records(cudaStream_t user, cudaStream_t freer)
{
    cudaEvent_t done = new_event();
    cudaGraphExec_t recorder = consume(capture(
        user, [&] { CHECK(cudaEventRecordWithFlags(done, user, cudaEventRecordExternal)); }));
    int *block = start_using_block(user);
    CHECK(cudaGraphLaunch(recorder, user));
    CHECK(cudaStreamWaitEvent(freer, done));
    CHECK(cudaFreeAsync(block, freer));
    CHECK(cudaDeviceSynchronize());
}

static void free_after_a_child_graph_waited(cudaStream_t user, cudaStream_t freer)
{
    cudaEvent_t done = new_event();
    cudaGraph_t child = nullptr, parent = nullptr;
    cudaGraphNode_t node = nullptr;
    CHECK(cudaGraphCreate(&child, 0));
    CHECK(cudaGraphCreate(&parent, 0));
    CHECK(cudaGraphAddEventWaitNode(&node, child, nullptr, 0, done));
    CHECK(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
    cudaGraphExec_t waiter = consume(parent);
    int *block = start_using_block(user);
    CHECK(cudaEventRecord(done, user));
    CHECK(cudaGraphLaunch(waiter, freer));
    CHECK(cudaFreeAsync(block, freer));
    CHECK(cudaDeviceSynchronize());
}

static void use_a_block_that_outlives_its_graph(cudaStream_t stream, size_t size)
{
    cudaGraphNodeParams wanted = {};
    wanted.type = cudaGraphNodeTypeMemAlloc;
    wanted.alloc.bytesize = size;
    wanted.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    CHECK(cudaGraphCreate(&graph, 0));
#if CUDA_VERSION >= 13000
    CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &wanted));
#else
    CHECK(cudaGraphAddNode(&node, graph, nullptr, 0, &wanted));
#endif
    cudaGraphExec_t allocator = consume(graph);
    CHECK(cudaGraphLaunch(allocator, stream));
    CHECK(cudaMemsetAsync(wanted.alloc.dptr, 0, size, stream));
    CHECK(cudaGraphExecDestroy(allocator));
    CHECK(cudaMemsetAsync(wanted.alloc.dptr, 1, size, stream));
    CHECK(cudaFreeAsync(wanted.alloc.dptr, stream));
    CHECK(cudaStreamSynchronize(stream));
}

int main()
{
    open_device();
    cudaStream_t one = new_stream(), other = new_stream();
    free_after_an_event_that_a_graph_records(one, other);
    free_after_a_child_graph_waited(one, other);
    CHECK(
        cudaGraphDestroy(capture(one, [&] { CHECK(cudaFreeAsync(start_using_block(one), one)); })));
    for (size_t size = 1 << 10; size < 1 << 24; size <<= 4)
        use_a_block_that_outlives_its_graph(one, size);
    return failed;
}
