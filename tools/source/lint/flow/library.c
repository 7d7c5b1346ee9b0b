/* Functions that are not followed into: the standard library's, Thrust's, and unknown ones. */
#include "source/lint/flow/interpreter.h"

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

static const char gpu_libraries[] = "@(cublas|cufft|curand|cusparse|cusolver|cudnn)[A-Z]*";

static bool is_device_ptr(CXType type)
{
    const CXCursor declared = clang_getTypeDeclaration(clang_getCanonicalType(type));
    return is_spelled(declared, "@(device_ptr|pointer)") && is_in_namespace(declared, "thrust");
}

/* A vector, or a device_ptr, is taken to hold nothing but a pointer to its elements. */
value vector_elements(flow *f, value place, CXCursor vector)
{
    value elements = held_at(f, place);
    if (elements.is != VALUE_POINTER) {
        elements = foreign_block(f, vector_memory(plain_type(vector)), vector);
        store_weakly(f, place, sizeof(void *), elements);
    }
    return elements;
}

void destroy_vector(flow *f, value place, CXType type, CXCursor at)
{
    release(f,
            (event){.at = here(f, at), .pointer = held_at(f, place), .frees = vector_memory(type)});
}

static bool is_written(CXCursor argument)
{
    return !clang_Cursor_isNull(child_at(argument, 0));
}

static void construct_vector(flow *f, CXCursor expression, value place)
{
    const CXType type = plain_type(expression),
                 element = clang_Type_getTemplateArgumentAsType(type, 0);
    const CXCursor first = argument_at(expression, 0);
    const bool has_count = is_integer(plain_type(first));
    const value count = has_count ? evaluate(f, first) : unknown;
    call_unknown(f, expression, unknown, 0 + has_count);
    const value elements = new_block(f, vector_memory(type), expression);
    elements.block->is_blank = has_count && !is_written(argument_at(expression, 1));
    elements.block->has_size = count.is == VALUE_NUMBER && size_of(element) > 0;
    elements.block->size = number_multiply(count.amount, number_of(size_of(element)));
    if (!clang_CXXConstructor_isMoveConstructor(clang_getCursorReferenced(expression)))
        store(f, place, sizeof(void *), elements);
}

static bool call_vector(flow *f, CXCursor expression, CXCursor vector, value self, value *result)
{
    const CXType type = plain_type(vector);
    const long long size = size_of(clang_Type_getTemplateArgumentAsType(type, 0));
    const bool is_on_host = vector_memory(type) == MEMORY_HOST_VECTOR;
    if (size <= 0 || !is_spelled(expression, "@(data|size|operator\\[\\]|front)"))
        return false;
    const value elements = vector_elements(f, self, vector);
    if (is_spelled(expression, "size")) {
        if (!elements.block->has_size)
            elements.block->size = number_multiply(number_unknown(tick(f)), number_of(size));
        elements.block->has_size = true;
        *result = number_value(number_divide(elements.block->size, number_of(size)));
    } else if (plain_type(expression).kind == CXType_Record && !returns_reference(expression)) {
        evaluate(f, argument_at(expression, 1));
        if (is_spelled(expression, "data"))
            store(f, *result, sizeof(void *), elements);
    } else {
        const CXCursor index = argument_at(expression, 1);
        const number steps =
            clang_Cursor_isNull(index) ? number_of(0) : amount_of(f, evaluate(f, index));
        *result = is_on_host ? moved(elements, number_multiply(steps, number_of(size))) : unknown;
    }
    return true;
}

/* A device_ptr may also wrap managed memory, so only what went into it is known. */
static bool call_thrust_pointer(flow *f, CXCursor expression, CXCursor object, value self,
                                value *result)
{
    const CXCursor first = argument_at(expression, 0);
    if (is_spelled(expression, "get") && is_device_ptr(plain_type(object))) {
        *result = held_at(f, self);
    } else if (is_spelled(expression, "raw_pointer_cast")) {
        const value given = evaluate(f, first);
        *result = is_pointer(first)                  ? given
                  : is_device_ptr(plain_type(first)) ? held_at(f, given)
                                                     : unknown;
    } else if (is_spelled(expression, "@(device_ptr|device_pointer_cast)") &&
               !clang_Cursor_isNull(first) &&
               (is_pointer(first) || is_device_ptr(plain_type(first)))) {
        const value given = evaluate(f, first),
                    pointer = is_pointer(first) ? given : held_at(f, given);
        if (is_pointer(first))
            expose(f, pointer); /* Thrust may free it */
        store(f, *result, sizeof(void *), pointer);
    } else {
        return false;
    }
    return true;
}

bool call_library(flow *f, CXCursor expression, value self, value *result)
{
    const CXCursor callee = clang_getCursorReferenced(expression);
    if (!is_in_namespace(callee, "@(std|thrust)"))
        return false;
    if (is_spelled(callee, "@(move|forward)") && clang_Cursor_getNumArguments(expression) == 1) {
        *result = place_of(f, argument_at(expression, 0));
        return true;
    }
    if (callee.kind == CXCursor_Constructor && vector_memory(plain_type(expression))) {
        construct_vector(f, expression, *result);
        return true;
    }
    const CXCursor access = strip_implicit(child_at(expression, 0));
    const CXCursor object =
        callee.kind != CXCursor_CXXMethod
            ? clang_getNullCursor()
            : strip_implicit(is_spelled(callee, "operator*") ? argument_at(expression, 0)
                                                             : operand_of(access));
    if (vector_memory(plain_type(object)))
        return call_vector(f, expression, object, self, result);
    return call_thrust_pointer(f, expression, object, self, result);
}

/* Thrust runs on the host unless a policy or an iterator's type says otherwise. */
static bool runs_here(CXCursor expression)
{
    const CXCursor callee = clang_getCursorReferenced(expression),
                   first = argument_at(expression, 0);
    if (!is_in_namespace(callee, "@(std|thrust)") || callee.kind != CXCursor_FunctionDecl ||
        !is_spelled(callee, algorithms))
        return false;
    if (!is_pointer(first))
        return is_spelled(declaration_of(first), "@(host|seq)") &&
               is_in_namespace(declaration_of(first), "thrust");
    for (int i = 1; i < clang_Cursor_getNumArguments(expression); i++)
        if (is_type_named(plain_type(argument_at(expression, (unsigned)i)),
                          "*thrust::*@(device_ptr|iterator)<*"))
            return false;
    return true;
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

static bool never_returns(CXCursor callee)
{
    return is_type_named(clang_getCursorType(callee), "*noreturn*") ||
           (is_from_system(callee) &&
            is_spelled(callee, "@(terminate|?(_|quick_)[eE]xit|MPI_Abort)"));
}

/* A system's function changes only what it is given, unless it is given code to call. */
void call_unknown(flow *f, CXCursor expression, value self, unsigned first_argument)
{
    const CXCursor callee = clang_getCursorReferenced(expression);
    const bool is_library = is_from_system(callee) || is_spelled(callee, "__builtin_*");
    const bool is_harmless = is_library && is_spelled(callee, harmless);
    const bool is_gpu_library = is_spelled(callee, gpu_libraries),
               is_algorithm = runs_here(expression);
    const unsigned skipped = callee.kind == CXCursor_Constructor ? 0 : first_argument;
    bool runs_programs_code =
        !is_library || is_spelled(callee, "@(operator\\(\\)|*join|wait*|get)");
    bool may_wait = !is_harmless && self.is == VALUE_POINTER;
    for (unsigned i = first_argument; (int)i < clang_Cursor_getNumArguments(expression); i++) {
        const CXCursor argument = argument_at(expression, i);
        const CXType type =
            clang_getCanonicalType(clang_getArgType(clang_getCursorType(callee), i - skipped));
        const CXType given = plain_type(strip_implicit(argument));
        const bool is_lent =
            is_reference(type) &&
            !(clang_isConstQualifiedType(target_type(type)) && given.kind != CXType_Record);
        const value passed = is_lent ? place_of(f, argument) : evaluate(f, argument);
        if (is_pointer(argument) && (is_algorithm || is_gpu_library))
            tell_use(f, argument, passed, is_algorithm ? USER_HOST_READ : USER_CALL);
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
    if (never_returns(callee)) {
        f->departures += !f->now.failed_after;
        f->now.is_reached = false;
    }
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
        success.block = f->unchecked;
    f->unchecked = NULL;
    return success;
}
