#include "source/lint/api.h"

#include "source/lint/syntax.h"

#include <stdlib.h>
#include <string.h>

/* The first pattern that matches counts. Each begins with two plain letters. */
/* clang-format off */
static const api functions[] = {
    {"cu@(daMa|MemA)lloc?(Async)",    "os",          ACTION_ALLOCATE, MEMORY_DEVICE, "??", false},
    {"cu@(daMa|MemA)llocFromPoolAsync", "os",        ACTION_ALLOCATE, MEMORY_UNKNOWN, "??", false},
    {"cu@(daMa|MemA)llocPitch",       "oPsn",        ACTION_ALLOCATE, MEMORY_DEVICE, "??", false},
    {"cu@(daMa|MemA)llocManaged",     "os",          ACTION_ALLOCATE, MEMORY_MANAGED, "??", false},
    {"cu@(daMa|MemA)llocHost",        "os",          ACTION_ALLOCATE, MEMORY_PINNED, "??", false},
    {"cu@(da|Mem)HostAlloc",          "os",          ACTION_ALLOCATE, MEMORY_PINNED, "??", false},
    {"clCreateBuffer",                "-msfe",       ACTION_ALLOCATE, MEMORY_BUFFER, "?c", false},
    {"clCreateBufferWithProperties",  "--msfe",      ACTION_ALLOCATE, MEMORY_BUFFER, "?c", false},
    {"clSVMAlloc",                    "-ms",         ACTION_ALLOCATE, MEMORY_SVM, "??", false},
    {"clCreateKernel",                "--e",         ACTION_ALLOCATE, MEMORY_UNKNOWN, "??", false},
    {"malloc",                        "s",           ACTION_ALLOCATE, MEMORY_MALLOC, "??", true},
    {"calloc",                        "ns",          ACTION_ALLOCATE, MEMORY_MALLOC, "??", true},
    {"strdup",                        "",            ACTION_ALLOCATE, MEMORY_MALLOC, "??", true},
    {"aligned_alloc",                 "-s",          ACTION_ALLOCATE, MEMORY_MALLOC, "??", true},
    {"posix_memalign",                "o-s",         ACTION_ALLOCATE, MEMORY_MALLOC, "??", true},

    {"cudaGetSymbolAddress",          "oF",          ACTION_LOOK_UP, MEMORY_DEVICE, "?y", false},
    {"cuModuleGetGlobal",             "o",           ACTION_LOOK_UP, MEMORY_DEVICE, "??", false},
    {"cu?(da)IpcOpenMemHandle",       "o",           ACTION_LOOK_UP, MEMORY_DEVICE, "??", false},
    {"cu?(da)GraphicsResourceGetMappedPointer", "o", ACTION_LOOK_UP, MEMORY_DEVICE, "??", false},
    {"cudaExternalMemoryGetMappedBuffer", "o",       ACTION_LOOK_UP, MEMORY_DEVICE, "??", false},
    {"cu@(da|Mem)HostGetDevicePointer", "ox",        ACTION_LOOK_UP, MEMORY_UNKNOWN, "??", false},
    {"cuMemAddressReserve",           "o",           ACTION_LOOK_UP, MEMORY_UNKNOWN, "??", false},

    {"cu@(da|Mem)Free?(Async)",       "x",           ACTION_RELEASE, MEMORY_DEVICE, "??", false},
    {"cu@(da|Mem)FreeHost",           "x",           ACTION_RELEASE, MEMORY_PINNED, "??", false},
    {"clReleaseMemObject",            "x",           ACTION_RELEASE, MEMORY_BUFFER, "??", false},
    {"clSVMFree",                     "-x",          ACTION_RELEASE, MEMORY_SVM, "??", false},
    {"free",                          "x",           ACTION_RELEASE, MEMORY_MALLOC, "??", true},
    {"clRetainMemObject",             "x",           ACTION_RETAIN, 0, "??", true},

    {"cudaMemcpy?(Async)",            "tfsk",        ACTION_COPY, 0, "kk", false},
    {"cudaMemcpyPeer?(Async)",        "t-f-s",       ACTION_COPY, 0, "dd", false},
    {"cudaMemcpy2D?(Async)",          "tpfqsnk",     ACTION_COPY, 0, "kk", false},
    {"cudaMemcpy2DFromArray?(Async)", "tp---snk",    ACTION_COPY, 0, "kk", false},
    {"cudaMemcpy2DToArray?(Async)",   "---fqsnk",    ACTION_COPY, 0, "kk", false},
    {"cudaMemcpyToSymbol?(Async)",    "Tfsik",       ACTION_COPY, 0, "yk", false},
    {"cudaMemcpyFromSymbol?(Async)",  "tFsjk",       ACTION_COPY, 0, "ky", false},
    {"cudaMemset?(Async)",            "t-s",         ACTION_COPY, 0, "d?", false},
    {"cudaMemset2D?(Async)",          "tp-sn",       ACTION_COPY, 0, "d?", false},
    {"cuMemcpy?(Async)",              "tfs",         ACTION_COPY, 0, "??", false},
    {"cuMemcpyHtoD?(Async)",          "tfs",         ACTION_COPY, 0, "dh", false},
    {"cuMemcpyDtoH?(Async)",          "tfs",         ACTION_COPY, 0, "hd", false},
    {"cuMemcpyDtoD?(Async)",          "tfs",         ACTION_COPY, 0, "dd", false},
    {"cuMemcpyAtoH?(Async)",          "t--s",        ACTION_COPY, 0, "hd", false},
    {"cuMemcpyPeer?(Async)",          "t-f-s",       ACTION_COPY, 0, "dd", false},
    {"cuMemsetD8?(Async)",            "t-s",         ACTION_COPY, 0, "d?", false},
    {"cuMemsetD@(16|32)?(Async)",     "t",           ACTION_COPY, 0, "d?", false},
    {"clEnqueueReadBuffer",           "-Fbjst",      ACTION_COPY, 0, "h?", false},
    {"clEnqueueWriteBuffer",          "-Tbisf",      ACTION_COPY, 0, "?h", false},
    {"clEnqueueCopyBuffer",           "-FTjis",      ACTION_COPY, 0, "??", false},
    {"clEnqueueFillBuffer",           "-T--is",      ACTION_COPY, 0, "??", false},
    {"clEnqueueReadBufferRect",       "-Fb-------t", ACTION_COPY, 0, "h?", false},
    {"clEnqueueReadImage",            "-Fb----t",    ACTION_COPY, 0, "h?", false},
    {"clEnqueueSVMMemcpy",            "-btfs",       ACTION_COPY, 0, "??", false},
    {"clEnqueueSVMMemFill",           "-t--s",       ACTION_COPY, 0, "??", false},
    {"ferry_copy",                    "tfs",         ACTION_COPY, 0, "??", false},
    {"ferry_fill",                    "t-s",         ACTION_COPY, 0, "??", false},
    {"mem@(cpy|move)",                "tfs",         ACTION_COPY, 0, "cc", true},
    {"memset",                        "t-s",         ACTION_COPY, 0, "c?", true},
    {"fread",                         "tsn",         ACTION_COPY, 0, "c?", true},
    {"fwrite",                        "fsn",         ACTION_COPY, 0, "?c", true},
    {"memcmp",                        "ffs",         ACTION_COPY, 0, "?c", true},

    {"cu@(da|Mem)HostRegister",       "xs",          ACTION_REGISTER, 0, "??", false},
    {"clEnqueueSVMMap",               "-b-xs",       ACTION_MAP, 0, "??", false},
    {"clEnqueueSVMUnmap",             "-x",          ACTION_UNMAP, 0, "??", false},
    {"clSetKernelArg",                "Kasf",        ACTION_SET_ARGUMENT, 0, "??", true},
    {"clSetKernelArgSVMPointer",      "Kax",         ACTION_SET_ARGUMENT, 0, "??", true},
    {"clEnqueue@(NDRangeKernel|Task)", "-K",         ACTION_LAUNCH, 0, "??", true},
    {"cudaLaunch?(Cooperative)Kernel", "K--A",       ACTION_LAUNCH, 0, "??", true},
    {"cuLaunch?(Cooperative)Kernel",  "K--------A",  ACTION_LAUNCH, 0, "??", true},

    {"cuda@(DeviceReset|ThreadExit)", "",            ACTION_ADOPT, 0, "??", false},
    {"cu@(CtxDestroy|DevicePrimaryCtxRe*)", "",      ACTION_ADOPT, 0, "??", false},
    {"cu?(da)StreamBeginCapture*",    "",            ACTION_ADOPT, 0, "??", false},
    {"cu?(da)GraphLaunch",            "",            ACTION_REPLAY, 0, "??", true},
    {"cudaPointerGetAttributes",      "tx",          ACTION_QUERY, 0, "??", true},
    {"cuPointerGetAttribute",         "t-x",         ACTION_QUERY, 0, "??", true},
    {"exit",                          "",            ACTION_EXIT, 0, "??", true},
    {"abort",                         "",            ACTION_EXIT, 0, "??", true},
    {"__builtin_@(trap|unreachable)", "",            ACTION_EXIT, 0, "??", true},

    {"cudaGetSymbolSize",             "-F",          ACTION_NONE, 0, "?y", false},
    {"cudaMem@(PrefetchAsync|Advise)", "xs",         ACTION_NONE, 0, "??", true},
    {"clEnqueueMapBuffer",            "-Fb-js---e",  ACTION_NONE, 0, "??", false},
    {"clEnqueueUnmapMemObject",       "-F",          ACTION_NONE, 0, "??", false},
    {"cu?(da)@(EventRecord|StreamWaitEvent|GetError*|GetLastError|PeekAtLastError)",
                                      "",            ACTION_NONE, 0, "??", true},
    {"clGetMemObjectInfo",            "F",           ACTION_NONE, 0, "??", true},
    {"cl@(Flush|ReleaseEvent)",       "",            ACTION_NONE, 0, "??", true},
};
/* clang-format on */

bool is_pageable(memory kind)
{
    return kind >= MEMORY_STACK && kind <= MEMORY_HOST_VECTOR;
}

bool is_device_only(memory kind)
{
    return kind == MEMORY_DEVICE || kind == MEMORY_DEVICE_VECTOR;
}

const char *memory_name(memory kind)
{
    static const char *const names[] = {[MEMORY_UNKNOWN] = "memory",
                                        [MEMORY_STACK] = "host memory on the stack",
                                        [MEMORY_STATIC] = "static host memory",
                                        [MEMORY_MALLOC] = "host memory from malloc",
                                        [MEMORY_NEW] = "host memory from new",
                                        [MEMORY_HOST_VECTOR] = "a container's host memory",
                                        [MEMORY_PINNED] = "pinned host memory",
                                        [MEMORY_MANAGED] = "managed memory",
                                        [MEMORY_DEVICE] = "device memory",
                                        [MEMORY_DEVICE_VECTOR] = "a device_vector's memory",
                                        [MEMORY_SYMBOL] = "a device variable",
                                        [MEMORY_BUFFER] = "an OpenCL buffer",
                                        [MEMORY_SVM] = "shared virtual memory"};
    return names[kind];
}

/* A call in a template may not yet name a function. */
static bool is_programs_own(CXCursor call)
{
    const CXCursor callee = clang_getCursorReferenced(call);
    if (!is_function(callee))
        return is_kind(strip_implicit(child_at(call, 0)), CXCursor_MemberRefExpr) ||
               (clang_isDeclaration(callee.kind) && callee.kind != CXCursor_OverloadedDeclRef);
    const CXCursor definition = clang_getCursorDefinition(callee);
    return callee.kind != CXCursor_FunctionDecl ||
           (!clang_Cursor_isNull(definition) && !is_from_system(definition)) ||
           is_in_namespace(callee, "!(std|)");
}

const api *api_of(CXCursor call)
{
    if (!is_kind(call, CXCursor_CallExpr))
        return NULL;
    char *name = callee_name(call);
    const api *each = functions, *end = functions + sizeof functions / sizeof *functions;
    while (each < end &&
           (strncmp(each->pattern, name, 2) != 0 || !matches_pattern(name, each->pattern)))
        each++;
    free(name);
    return each < end && !is_programs_own(call) ? each : NULL;
}

CXCursor api_argument(const api *known, CXCursor call, char role)
{
    const char *found = known ? strchr(known->roles, role) : NULL;
    return found ? argument_at(call, (unsigned)(found - known->roles)) : clang_getNullCursor();
}

bool is_gpu_api(const api *known)
{
    return known && matches_pattern(known->pattern, "@(cu|cl|ferry)*");
}

bool is_opencl(const api *known)
{
    return strncmp(known->pattern, "cl", 2) == 0;
}
