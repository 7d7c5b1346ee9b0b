/* The arguments of a call, by their roles in api.h. */
#include "source/lint/flow/interpreter.h"

#include <string.h>

value call_value(const call *made, char role)
{
    const char *found = strchr(made->known->roles, role);
    return found ? made->arguments[found - made->known->roles] : unknown;
}

CXCursor call_argument(const call *made, char role)
{
    return api_argument(made->known, made->at.cursor, role);
}

bool has_role(const call *made, char role)
{
    return strchr(made->known->roles, role) != NULL;
}

/* cudaMemcpyKind counts HostToHost, HostToDevice, DeviceToHost, DeviceToDevice. */
static char side_by_kind(value kind, bool is_destination)
{
    if (!is_known(kind) || kind.amount.addend < 0 || kind.amount.addend > 3)
        return '?';
    return kind.amount.addend & (is_destination ? 1 : 2) ? 'd' : 'h';
}

copy_end call_end(const call *made, bool is_destination)
{
    const char *roles = is_destination ? "tTip" : "fFjq";
    const char role = roles[has_role(made, roles[1])];
    copy_end end = {call_argument(made, role), call_value(made, role), call_value(made, roles[3]),
                    made->known->sides[!is_destination], is_destination};
    const value offset = call_value(made, roles[2]);
    if (!clang_Cursor_isNull(call_argument(made, roles[2])))
        end.pointer =
            moved(end.pointer,
                  offset.is == VALUE_NUMBER ? offset.amount : number_unknown((uintptr_t)made));
    if (end.side == 'k')
        end.side = side_by_kind(call_value(made, 'k'), is_destination);
    return end;
}

value call_bytes(const call *made)
{
    value size = call_value(made, 's');
    const value count = call_value(made, 'n');
    if (!has_role(made, 'n'))
        return size;
    size.amount = number_multiply(size.amount, count.amount);
    size.marks |= count.marks;
    return count.is == VALUE_NUMBER ? size : unknown;
}

bool goes_to_device(const call *made)
{
    const value size = call_value(made, 's');
    if (made->known->does == ACTION_SET_ARGUMENT) /* it is a struct if it is larger than a cl_mem */
        return is_known(size) && size.amount.addend > (long long)sizeof(int64_t);
    const copy_end to = call_end(made, true);
    const memory kind =
        made->known->does == ACTION_ALLOCATE ? made->known->kind : kind_of(to.pointer);
    return is_gpu_api(made->known) &&
           (to.side == 'd' || has_role(made, 'T') || kind >= MEMORY_DEVICE);
}

CXType uploaded_type(const call *made)
{
    const copy_end from = call_end(made, false);
    if (!goes_to_device(made) || !has_role(made, 'f') || from.side == 'd' ||
        kind_of(from.pointer) >= MEMORY_MANAGED)
        return (CXType){.kind = CXType_Invalid};
    const CXType named = target_type(plain_type(strip_casts(from.expression)));
    if (from.pointer.is != VALUE_POINTER || size_of(named) > 1)
        return named;
    /* Behind a void *, a copy of the whole object shows what it is. */
    const block *object = from.pointer.block;
    const bool is_all = object->has_size && number_is(from.pointer.amount, 0) &&
                        call_bytes(made).is == VALUE_NUMBER &&
                        number_equals(call_bytes(made).amount, object->size);
    return is_all && object->type.kind != CXType_Invalid ? object->type : named;
}
