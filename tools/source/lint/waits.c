#include "source/lint/waits.h"

#include "source/lint/constant.h"
#include "source/lint/syntax.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALLS_DEEP = 3, CUDA_DEVICE_TO_HOST = 2, CUDA_DEFAULT = 4, NONE = -1 };

/* Arguments are given by their index. */
typedef struct download {
    const char *name;
    int destination, direction, blocking;
} download;

static const download downloads[] = {{"cudaMemcpyAsync", 0, 3, NONE},
                                     {"cudaMemcpy2DAsync", 0, 6, NONE},
                                     {"cudaMemcpyFromSymbolAsync", 0, NONE, NONE},
                                     {"cudaMemcpy2DFromArrayAsync", 0, 7, NONE},
                                     {"cuMemcpyDtoHAsync", 0, NONE, NONE},
                                     {"cuMemcpyAtoHAsync", 0, NONE, NONE},
                                     {"cuMemcpyAsync", 0, NONE, NONE},
                                     {"clEnqueueReadBuffer", 5, NONE, 2},
                                     {"clEnqueueReadBufferRect", 10, NONE, 2},
                                     {"clEnqueueReadImage", 7, NONE, 2},
                                     {"clEnqueueSVMMemcpy", 2, NONE, 1}};

static const char *const never_wait[] = {"cudaMem*Async",
                                         "cuMem*Async",
                                         "cudaLaunchKernel",
                                         "cuLaunchKernel",
                                         "*ConfigureCall",
                                         "__cudaPushCallConfiguration",
                                         "cu*EventRecord",
                                         "cu*StreamWaitEvent",
                                         "cu*GetError*",
                                         "cudaGetLastError",
                                         "cudaPeekAtLastError",
                                         "clFlush",
                                         "clSetKernelArg",
                                         "clReleaseEvent",
                                         "clEnqueueNDRangeKernel",
                                         "*printf",
                                         "puts",
                                         "fputs",
                                         "fflush",
                                         "fwrite",
                                         "exit",
                                         "abort",
                                         "__assert_fail",
                                         "__builtin_*",
                                         "memcpy",
                                         "memcmp",
                                         "fabs",
                                         "fabsf",
                                         "abs",
                                         "sqrt",
                                         "sqrtf",
                                         "operator<<",
                                         "operator\\[\\]",
                                         "data",
                                         "size"};

static bool argument_is(CXCursor call, int index, long long value)
{
    long long given = 0;
    return constant_integer(argument_at(call, (unsigned)index), &given) && given == value;
}

static bool is_download(CXCursor call, const download *form)
{
    return (form->blocking == NONE || argument_is(call, form->blocking, 0)) &&
           (form->direction == NONE || argument_is(call, form->direction, CUDA_DEVICE_TO_HOST) ||
            argument_is(call, form->direction, CUDA_DEFAULT));
}

CXCursor download_destination(CXCursor call)
{
    CXCursor destination = clang_getNullCursor();
    char *name = callee_name(call);
    for (size_t i = 0; i < sizeof downloads / sizeof *downloads; i++)
        if (strcmp(name, downloads[i].name) == 0 && is_download(call, &downloads[i]))
            destination = argument_at(call, (unsigned)downloads[i].destination);
    free(name);
    return destination;
}

static bool is_known_not_to_wait(CXCursor call)
{
    char *name = callee_name(call);
    bool known = !clang_Cursor_isNull(download_destination(call)) ||
                 (strcmp(name, "clEnqueueWriteBuffer") == 0 && argument_is(call, 2, 0));
    for (size_t i = 0; !known && i < sizeof never_wait / sizeof *never_wait; i++)
        known = fnmatch(never_wait[i], name, 0) == 0;
    free(name);
    return known;
}

/* Its constructor and destructor may wait. */
static bool is_active_object(CXCursor object)
{
    const CXType type = plain_type(object);
    char *name = name_of(clang_getTypeDeclaration(type));
    const bool is_active =
        type.kind == CXType_Record && !clang_isPODType(type) && strcmp(name, "dim3") != 0;
    free(name);
    return is_active;
}

static bool waits_within(CXCursor code, unsigned depth);

static enum CXChildVisitResult find_active_local(CXCursor code, CXCursor parent, CXClientData none)
{
    (void)parent, (void)none;
    if (is_kind(code, CXCursor_VarDecl) && is_active_object(code))
        return CXChildVisit_Break;
    return is_kind(code, CXCursor_DeclStmt) ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool waits(CXCursor code, unsigned depth)
{
    if (is_kind(code, CXCursor_CompoundStmt)) /* where it ends */
        return clang_visitChildren(code, find_active_local, NULL) != 0;
    if (is_kind(code, CXCursor_CXXDeleteExpr) || is_kind(code, CXCursor_GCCAsmStmt))
        return true;
    if (is_kind(code, CXCursor_VarDecl))
        return is_active_object(code);
    if (!is_kind(code, CXCursor_CallExpr))
        return false;
    const CXCursor callee = clang_getCursorReferenced(code);
    if (is_kind(child_at(callee, 0), CXCursor_CUDAGlobalAttr))
        return false;
    if (is_kind(callee, CXCursor_Constructor))
        return is_active_object(code);
    const CXCursor body = clang_getCursorDefinition(callee);
    if (clang_Cursor_isNull(body) || clang_Location_isInSystemHeader(clang_getCursorLocation(body)))
        return !is_known_not_to_wait(code);
    return !is_kind(body, CXCursor_FunctionDecl) || depth == MOST_CALLS_DEEP ||
           waits_within(body, depth + 1);
}

static enum CXChildVisitResult find_wait(CXCursor code, CXCursor parent, CXClientData depth)
{
    (void)parent;
    return waits(code, *(unsigned *)depth) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool waits_within(CXCursor code, unsigned depth)
{
    return clang_visitChildren(code, find_wait, &depth) != 0;
}

bool may_wait(CXCursor code)
{
    return waits(code, 0);
}

bool may_wait_within(CXCursor code)
{
    return waits_within(code, 0);
}
