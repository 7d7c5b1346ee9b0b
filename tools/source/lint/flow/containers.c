/* The containers and smart pointers of the standard library and of Thrust. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/evidence.h"

static bool is_device_ptr(CXType type)
{
    return is_library_class(type, "thrust", "@(device_ptr|pointer|?(device_)reference)");
}

/* With no deleter of the program's, it is for memory from new. */
static bool is_plain_owner(flow *f, CXType type)
{
    return is_library_class(type, "std", "unique_ptr") && !file_mentions(f->file, "operator new") &&
           is_library_class(clang_Type_getTemplateArgumentAsType(type, 1), "std", "default_delete");
}

/* A vector, or a device_ptr, is taken to hold nothing but a pointer to its elements. */
value vector_elements(flow *f, value place, CXCursor vector)
{
    value elements = held_at(f, place);
    if (elements.is != VALUE_POINTER) {
        elements = foreign_block(f, vector_memory(plain_type(vector)), vector);
        store_weakly(f, place, f->pointer_size, elements);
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
    elements.block->is_empty = clang_Cursor_isNull(first);
    elements.block->is_blank =
        elements.block->is_empty || (has_count && !is_written(argument_at(expression, 1)));
    elements.block->has_size = count.is == VALUE_NUMBER && size_of(element) > 0;
    elements.block->size = number_multiply(count.amount, number_of(size_of(element)));
    if (!clang_CXXConstructor_isMoveConstructor(clang_getCursorReferenced(expression)))
        store(f, place, f->pointer_size, elements);
}

static number offset_given(flow *f, CXCursor expression, long long size)
{
    const CXCursor index = argument_at(expression, 1);
    return clang_Cursor_isNull(index)
               ? number_of(0)
               : number_multiply(amount_of(f, evaluate(f, index)), number_of(size));
}

/* Only the first element is followed. The others stay as they were. */
static void append(flow *f, CXCursor expression, value elements, CXType type)
{
    const CXCursor given = argument_at(expression, 0);
    const value added = place_of(f, given);
    if (elements.block->is_empty && type.kind == CXType_Pointer)
        store(f, elements, f->pointer_size, load(f, added, type, given));
    else if (elements.block->is_empty)
        copy_object(f, elements, added, type, given);
    else
        expose(f, type.kind == CXType_Pointer ? held_at(f, added) : added);
    elements.block->is_empty = elements.block->has_size = false;
}

static bool call_vector(flow *f, CXCursor expression, CXCursor vector, value self, value *result)
{
    const CXType type = plain_type(vector);
    const CXType item = clang_Type_getTemplateArgumentAsType(type, 0);
    const long long size = size_of(item);
    if (is_spelled(expression, "push_back") && vector_memory(type) == MEMORY_HOST_VECTOR &&
        (item.kind == CXType_Pointer ||
         (facts_of(f->file, item)->has_pointer && clang_isPODType(item)))) {
        append(f, expression, vector_elements(f, self, vector), item);
        return true;
    }
    if (size <= 0 || !is_spelled(expression, "@(data|size|operator\\[\\]|front)"))
        return false;
    const bool is_inline = vector_memory(type) == MEMORY_UNKNOWN;
    const value elements = is_inline ? self : vector_elements(f, self, vector);
    if (!is_spelled(expression, "size")) {
        const value element = moved(elements, offset_given(f, expression, size));
        if (plain_type(expression).kind == CXType_Record && !returns_reference(expression))
            store(f, *result, f->pointer_size, element);
        else
            *result = element;
    } else if (is_inline) {
        *result = number_value(number_of(size_of(type) / size));
    } else {
        if (!elements.block->has_size)
            elements.block->size = number_multiply(number_unknown(tick(f)), number_of(size));
        elements.block->has_size = true;
        *result = number_value(number_divide(elements.block->size, number_of(size)));
    }
    return true;
}

static bool is_smart_pointer(CXType type)
{
    return is_library_class(type, "std", "@(unique|shared)_ptr");
}

/* With a deleter of the program's, it is not followed how the memory ends. */
static void construct_owner(flow *f, CXCursor expression, value owner)
{
    const CXCursor first = argument_at(expression, 0);
    const CXType type = plain_type(expression);
    const value given = evaluate(f, first);
    const bool deletes =
        is_plain_owner(f, type) ||
        (is_spelled(expression, "shared_ptr") && clang_Cursor_getNumArguments(expression) == 1 &&
         !file_mentions(f->file, "operator new"));
    if (deletes && given.is == VALUE_POINTER)
        tell(f, (event){.is = EVENT_RELEASE,
                        .at = here(f, expression),
                        .expression = first,
                        .pointer = given,
                        .frees = MEMORY_NEW});
    expose(f, given);
    for (int i = 1; i < clang_Cursor_getNumArguments(expression); i++)
        pass_over(f, argument_at(expression, (unsigned)i));
    store_weakly(f, owner, f->pointer_size, given);
}

/* A smart pointer is taken to hold nothing but the pointer that it was made with. */
static bool call_owner(flow *f, CXCursor expression, CXCursor object, value self, value *result)
{
    const CXType type = plain_type(object);
    if (is_spelled(expression, "@(unique|shared)_ptr") && is_pointer(argument_at(expression, 0))) {
        construct_owner(f, expression, *result);
        return true;
    }
    if (is_smart_pointer(type) && is_spelled(expression, "@(get|operator@(\\[\\]|\\*|->))") &&
        held_at(f, self).is == VALUE_POINTER) {
        const long long size = size_of(element_type(clang_Type_getTemplateArgumentAsType(type, 0)));
        *result = moved(held_at(f, self), offset_given(f, expression, size));
        return true;
    }
    const bool is_string =
        is_library_class(type, "std", "basic_string") &&
        is_library_class(clang_Type_getTemplateArgumentAsType(type, 2), "std", "allocator");
    if (!is_spelled(expression, "@(get|c_str|data)") || !(is_string || is_plain_owner(f, type)))
        return false;
    *result = foreign_block(f, is_string ? MEMORY_HOST_VECTOR : MEMORY_NEW, expression);
    result->block->may_alias = true;
    return true;
}

/* A device_ptr may also wrap managed memory, so only what went into it is known. */
static bool call_thrust_pointer(flow *f, CXCursor expression, CXCursor object, value self,
                                value *result)
{
    const CXCursor first = argument_at(expression, 0);
    if (is_spelled(expression, "get") && is_device_ptr(plain_type(object))) {
        *result = held_at(f, self);
    } else if (is_spelled(expression, "operator&") && is_device_ptr(plain_type(object))) {
        store(f, *result, f->pointer_size, held_at(f, self));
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
        store(f, *result, f->pointer_size, pointer);
    } else {
        return false;
    }
    return true;
}

static void swap_pointers(flow *f, CXCursor one, CXCursor other)
{
    const value places[] = {place_of(f, one), place_of(f, other)};
    const value held[] = {read_at(f, places[0], one), read_at(f, places[1], other)};
    store(f, places[0], f->pointer_size, held[1]);
    store(f, places[1], f->pointer_size, held[0]);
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
    if (callee.kind == CXCursor_FunctionDecl && is_spelled(callee, "swap") &&
        is_pointer(argument_at(expression, 0))) {
        swap_pointers(f, argument_at(expression, 0), argument_at(expression, 1));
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
    if (vector_memory(plain_type(object)) || is_library_class(plain_type(object), "std", "array"))
        return call_vector(f, expression, object, self, result);
    return call_owner(f, expression, object, self, result) ||
           call_thrust_pointer(f, expression, object, self, result);
}
