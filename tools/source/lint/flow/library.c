/* Functions that are not followed into: the standard library's, Thrust's, and unknown ones. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/pointers.h"

static const char algorithms[] =
    "@(?(stable_)sort*|reduce*|transform*|copy*|fill*|for_each*|*clusive_scan*|count?(_if)|find*|"
    "m@(in|ax|inmax)_element|unique*|remove?(_if|_copy*)|replace*|reverse?(_copy)|sequence|"
    "tabulate|"
    "generate?(_n)|inner_product|accumulate|partial_sum|adjacent_difference|equal|mismatch|iota|"
    "gather*|scatter*|?(stable_)partition*|merge*|@(lower|upper)_bound|binary_search|is_sorted|"
    "@(all|any|none)_of|swap_ranges|nth_element|shuffle)";

/* They keep no pointer, change none, and wait for nothing. */
static const char harmless[] =
    "@(?(f)printf|?(f)puts|putchar|fflush|perror|operator<<|__builtin_expect|dim3)";

/* They call a stored function, or wait for another thread. */
static const char may_run_code[] = "@(operator\\(\\)|*join|wait*|get)";

static const char gpu_libraries[] = "@(cublas|cufft|curand|cusparse|cusolver|cudnn)[A-Z]*";

typedef enum venue { RUNS_ANYWHERE, RUNS_ON_HOST, RUNS_ON_DEVICE, RUNS_ON_DEVICE_BY_POLICY } venue;

/* Whether a host vector is filled from two pointers, and not with a pointer as its value. */
static bool reads_range(CXCursor expression)
{
    const CXType vector =
        plain_type(clang_getCursorSemanticParent(clang_getCursorReferenced(expression)));
    int pointers = 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(expression); i++)
        pointers += is_pointer(argument_at(expression, (unsigned)i));
    return pointers == 2 && vector_memory(vector) == MEMORY_HOST_VECTOR;
}

/* A pointer, or an iterator of a host vector. */
static bool is_host_iterator(CXType type)
{
    return type.kind == CXType_Pointer ||
           (is_library_class(type, "@(thrust|__gnu_cxx|std)",
                             "@(?(__)normal_iterator|__wrap_iter)") &&
            clang_Type_getTemplateArgumentAsType(type, 0).kind == CXType_Pointer);
}

/* Thrust runs on the host unless a policy or an iterator's type says otherwise. */
static venue venue_of(CXCursor expression)
{
    const CXCursor callee = clang_getCursorReferenced(expression),
                   first = argument_at(expression, 0);
    if (callee.kind == CXCursor_Constructor ||
        (callee.kind == CXCursor_CXXMethod && is_spelled(callee, "@(assign|insert)")))
        return reads_range(expression) ? RUNS_ON_HOST : RUNS_ANYWHERE;
    if (is_spelled(callee, "@(qsort|?(f|s)scanf)"))
        return RUNS_ON_HOST;
    if (!is_in_namespace(callee, "@(std|thrust)") || callee.kind != CXCursor_FunctionDecl ||
        !is_spelled(callee, algorithms))
        return RUNS_ANYWHERE;
    if (is_spelled(declaration_of(first), "@(host|seq|device|par*)") &&
        is_in_namespace(declaration_of(first), "thrust"))
        return is_spelled(declaration_of(first), "@(host|seq)") ? RUNS_ON_HOST
                                                                : RUNS_ON_DEVICE_BY_POLICY;
    for (int i = 0; i < clang_Cursor_getNumArguments(expression); i++) {
        const CXType type = plain_type(argument_at(expression, (unsigned)i));
        if (!is_host_iterator(type) && is_type_named(type, "*thrust::*@(device_ptr|iterator)<*"))
            return i == 0 && is_type_named(type, "*device_ptr<*") ? RUNS_ON_DEVICE : RUNS_ANYWHERE;
    }
    return is_pointer(first) || is_host_iterator(plain_type(first)) ? RUNS_ON_HOST : RUNS_ANYWHERE;
}

static void tell_argument(flow *f, CXCursor expression, venue where, CXCursor argument,
                          value passed)
{
    if (!is_pointer(argument)) {
        if (where >= RUNS_ON_DEVICE &&
            is_library_class(plain_type(argument), "thrust", "device_ptr"))
            tell_use(f, argument, held_at(f, passed), USER_KERNEL);
        else if (where >= RUNS_ON_DEVICE && plain_type(argument).kind == CXType_Record)
            launch_functor(f, passed, argument);
    } else if (where == RUNS_ON_HOST || prints_as_text(expression, argument)) {
        tell_use(f, argument, passed, USER_HOST_READ);
    } else if (where == RUNS_ON_DEVICE_BY_POLICY) {
        tell_use(f, argument, passed, USER_KERNEL);
    } else if (is_spelled(expression, gpu_libraries)) {
        tell_use(f, argument, passed, USER_CALL);
    }
}

/* What the callee may write: the whole of an array, or else the one object. */
static void hand_over(flow *f, value pointer, CXCursor argument, CXType target, bool keeps)
{
    if (keeps)
        expose(f, pointer);
    if (clang_isConstQualifiedType(target))
        return;
    const CXCursor object =
        is_pointer(argument) ? address_operand(argument) : strip_implicit(argument);
    const bool is_one =
        object.kind == CXCursor_MemberRefExpr || object.kind == CXCursor_DeclRefExpr;
    const long long size = is_one ? size_of(plain_type(object)) : 0;
    forget(f, pointer, size > 0 ? number_value(number_of(size)) : unknown);
}

static bool may_be_called(CXType type)
{
    const enum CXTypeKind target = target_type(type).kind;
    return target == CXType_FunctionProto || type.kind == CXType_FunctionProto ||
           (type.kind == CXType_Record && !is_from_system(clang_getTypeDeclaration(type)));
}

/* libclang does not say which attribute a function has, but to end a path is always safe. */
static bool never_returns(CXCursor callee)
{
    return is_type_named(clang_getCursorType(callee), "*noreturn*") ||
           (!is_from_system(callee) && has_child(callee, CXCursor_UnexposedAttr) &&
            clang_getCursorResultType(callee).kind == CXType_Void) ||
           (is_from_system(callee) &&
            is_spelled(callee, "@(terminate|?(_|quick_)[eE]xit|MPI_Abort)"));
}

/* A system's function changes only what it is given, unless it is given code to call. */
void call_unknown(flow *f, CXCursor expression, value self, unsigned first_argument)
{
    const CXCursor callee = clang_getCursorReferenced(expression);
    const bool is_library = is_from_system(callee) || is_spelled(callee, "__builtin_*");
    const bool is_harmless = is_library && is_spelled(callee, harmless);
    const bool is_gpu_library = is_spelled(callee, gpu_libraries);
    const venue where = venue_of(expression);
    bool runs_programs_code = !is_library || is_spelled(callee, may_run_code);
    bool may_wait = !is_harmless && self.is == VALUE_POINTER;
    for (unsigned i = first_argument; (int)i < clang_Cursor_getNumArguments(expression); i++) {
        const CXCursor argument = argument_at(expression, i);
        const CXType type = clang_getCanonicalType(
            clang_getArgType(clang_getCursorType(callee), i - first_argument));
        const CXType given = plain_type(strip_implicit(argument));
        const bool is_lent =
            is_reference(type) &&
            !(clang_isConstQualifiedType(target_type(type)) && given.kind != CXType_Record);
        const value passed = is_lent ? place_of(f, argument) : evaluate(f, argument);
        const bool is_element = is_reference(type) && is_pointer(argument); /* as for std::fill */
        if (is_library && !is_element)
            tell_argument(f, expression, where, argument, passed);
        if (!is_harmless)
            hand_over(f, passed, argument, target_type(type), !is_gpu_library);
        runs_programs_code |= !is_harmless && may_be_called(given);
        may_wait |= !is_harmless && given.kind != CXType_Float && given.kind != CXType_Double;
    }
    if (!is_harmless && self.is == VALUE_POINTER &&
        !(is_library && clang_CXXMethod_isConst(callee))) {
        expose(f, self);
        const long long size = size_of(plain_type(clang_getCursorSemanticParent(callee)));
        forget(f, self, is_library && size > 0 ? number_value(number_of(size)) : unknown);
    }
    if (runs_programs_code)
        run_unknown_code(f);
    else if (may_wait || (!is_harmless && clang_Cursor_getNumArguments(expression) == 0))
        f->now.in_flight = NULL;
    if (never_returns(callee))
        end_path(f);
}

value status_of(flow *f, CXCursor expression)
{
    const bool is_status =
        is_from_system(clang_getCursorReferenced(expression)) &&
        is_type_named(clang_getCursorType(expression),
                      "@(cudaError_t|CUresult|cl_int|cu*Status_t|cufftResult)") &&
        !is_spelled(expression, "*Query");
    if (!is_status)
        return unknown;
    value success = number_value(number_of(0));
    success.marks = MARK_STATUS;
    if (is_spelled(expression, "cuda*LastError"))
        success.block = f->now.unchecked;
    f->now.unchecked = NULL;
    return success;
}
