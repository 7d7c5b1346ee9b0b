#include "double.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_IDS = 2048 };

struct cupti_double cupti_double = {.context = CONTEXT, .kernel_name = "scale"};

static CUpti_CallbackFunc subscribed;
static bool is_enabled[CUPTI_CB_DOMAIN_SIZE][MOST_IDS];

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    *subscriber = userdata;
    subscribed = callback;
    return cupti_double.subscription;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)subscriber;
    is_enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

/* Of the calls that the adapter chooses by name, it knows two. */
CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain != CUPTI_CB_DOMAIN_RUNTIME_API)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = "cudaGetLastError_v3020";
    if (cbid == CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolSize_v3020)
        *name = "cudaGetSymbolSize_v3020";
    else if (cbid == CUPTI_RUNTIME_TRACE_CBID_cudaHostGetFlags_v3020)
        *name = "cudaHostGetFlags_v3020";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_SUCCESS ? "success" : "the double's error";
    return CUPTI_SUCCESS;
}

static void play(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData data)
{
    data.functionName = "a call";
    data.context = cupti_double.context;
    data.symbolName = cupti_double.kernel_name;
    if (is_enabled[domain][id])
        subscribed(NULL, domain, id, &data);
}

void play_entry(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *arguments)
{
    play(domain, id,
         (CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER, .functionParams = arguments});
}

void play_return(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *arguments,
                 int result)
{
    play(domain, id,
         (CUpti_CallbackData){.callbackSite = CUPTI_API_EXIT,
                              .functionParams = arguments,
                              .functionReturnValue = &result});
}

void play_resource(CUpti_CallbackId id)
{
    if (is_enabled[CUPTI_CB_DOMAIN_RESOURCE][id])
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, id, &(CUpti_ResourceData){.context = CONTEXT});
}

void play_start(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *adapter = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!adapter)
        exit(EXIT_FAILURE);
    int (*initialize)(void) = NULL;
    *(void **)&initialize = dlsym(adapter, "InitializeInjection");
    initialize();
    play_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
}

/* ---- The driver ------------------------------------------------------------------------------ */

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    (void)dev;
    *pi = attrib == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS && cupti_double.reaches_pageable;
    return CUDA_SUCCESS;
}

static CUresult parameter(bool is_right_handle, size_t index, size_t *offset, size_t *size)
{
    cupti_double.parameter_questions++;
    if (!is_right_handle)
        return CUDA_ERROR_INVALID_HANDLE;
    if (index > 1)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = index * sizeof(void *);
    *size = index ? sizeof(void *) : sizeof(int);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    return parameter(func == FUNCTION, paramIndex, paramOffset, paramSize);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset,
                              size_t *paramSize)
{
    return parameter(kernel == (CUkernel)KERNEL, paramIndex, paramOffset, paramSize);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    if (cupti_double.on_pointer_question)
        cupti_double.on_pointer_question();
    const bool is_host = ptr - HOST_START < DEVICE_SIZE;
    for (unsigned i = 0; i < numAttributes && (is_host || ptr - DEVICE_START < DEVICE_SIZE); i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[i] = is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)data[i] = is_host ? HOST_START : DEVICE_START;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)data[i] = DEVICE_SIZE;
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    *captureStatus = hStream == CAPTURING_STREAM ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                 : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

/* A node's handle is its type. */
CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    static const uintptr_t types[] = {CU_GRAPH_NODE_TYPE_GRAPH, CU_GRAPH_NODE_TYPE_EVENT_RECORD,
                                      CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_MEM_ALLOC};
    const bool is_child = hGraph != GRAPH;
    *numNodes = is_child ? 3 : 1;
    for (size_t i = 0; nodes && i < *numNodes; i++)
        nodes[i] = (CUgraphNode)types[i + is_child];
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type)
{
    *type = (CUgraphNodeType)(uintptr_t)hNode;
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph *phGraph)
{
    *phGraph = (CUgraph)hNode;
    return CUDA_SUCCESS;
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode hNode, CUevent *event_out)
{
    (void)hNode;
    *event_out = (CUevent)GRAPH_AWAITS;
    return CUDA_SUCCESS;
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode hNode, CUevent *event_out)
{
    (void)hNode;
    *event_out = (CUevent)GRAPH_RECORDS;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode hNode, CUDA_MEM_ALLOC_NODE_PARAMS *params_out)
{
    (void)hNode;
    params_out->dptr = GRAPH_BLOCK;
    return CUDA_SUCCESS;
}

/* As CUPTI might, it calls back for this question of the adapter's own. */
CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    *bytes = VARIABLE_SIZE;
    PLAY(DRIVER, cuModuleGetGlobal_v2, dptr, bytes, hmod, name);
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name)
{
    return cuModuleGetGlobal(dptr, bytes, (CUmodule)library, name);
}
