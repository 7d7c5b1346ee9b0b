/* A kernel cannot follow a pointer to pageable memory, however it gets one. Some are plain from the
 * type that is uploaded: a container's pointer to its elements, and an object's to its vtable. */
#include "source/lint/classes.h"
#include "source/lint/evidence.h"
#include "source/lint/flow/flow.h"
#include "source/lint/functions.h"
#include "source/lint/kernel_texts.h"
#include "source/lint/pointers.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

static const rule *const self = &host_pointer_on_device_rule;

/* A program that asks whether the GPU reaches pageable memory may rely on that. */
static bool may_be_meant(subject *file)
{
    return file_mentions(file, "ageableMemoryAccess") ||
           file_mentions(file, "PAGEABLE_MEMORY_ACCESS") ||
           file_mentions(file, "FINE_GRAIN_SYSTEM") || has_offload_pragmas(file);
}

static void see_capture(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    const bool is_self = seen->is_self, is_certain = is_surely_pageable(file, target);
    if (!is_certain &&
        !(is_self && is_function(target->origin.cursor) && !file_mentions(file, "MallocManaged")))
        return;
    json_t *finding = flow_error(file, self, seen, is_self ? seen->at : target->origin,
                                 "a device lambda captures %s %s",
                                 is_self ? "'this', which points to" : "a pointer to",
                                 is_certain ? memory_name(target->kind) : "the host's object");
    if (!is_self)
        lint_note(finding, seen->member, "it is captured here");
    note_origin(finding, target);
    if (!is_certain)
        lint_soften(finding, "that is right only if the object is in managed or mapped memory");
    lint_note(finding, clang_getNullCursor(), "%s",
              is_self ? "copy the members that it needs to local variables, or capture '*this'"
                      : "copy the data to device memory, and capture that pointer by value");
}

/* Whether an OpenCL kernel's text, or CUDA's device code, reads the member. */
static bool is_read_on_device(subject *file, const event *seen)
{
    if (clang_Cursor_isNull(seen->member))
        return seen->type.kind != CXType_Void;
    return is_opencl(seen->made->known) ? kernel_reads_member(file, seen->member)
                                        : device_makes_use_of(file, seen->member);
}

/* With none at hand, it is not known which members they read. */
static bool has_kernels(subject *file, const event *seen)
{
    if (is_opencl(seen->made->known)) {
        const kernel_texts found = kernel_texts_of(file);
        kernel_texts_free(found);
        return found.count > 0;
    }
    const function *each = file->functions;
    while (each && !is_kernel(each->definition))
        each = each->next;
    return each != NULL;
}

static void see_upload(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    const bool is_read = seen->by == USER_KERNEL || is_read_on_device(file, seen);
    if (!is_read && (clang_Cursor_isNull(seen->member) || has_kernels(file, seen)))
        return;
    event at_upload = *seen;
    at_upload.at = *seen->pointer.upload;
    char *member = name_of(seen->member);
    json_t *finding =
        flow_error(file, self, &at_upload, target->origin,
                   "this copy takes a pointer to %s to the device%s%s%s", memory_name(target->kind),
                   *member ? ", in '" : "", member, *member ? "'" : "");
    note_origin(finding, target);
    if (seen->by == USER_KERNEL)
        lint_note(finding, seen->at.cursor, "this kernel follows it");
    else if (!is_read || !is_opencl(seen->made->known) || !*member)
        lint_soften(finding, "no kernel may follow it until it is replaced");
    lint_note(finding, clang_getNullCursor(),
              "copy what it points to as well, or send the whole structure with ferry_send");
    free(member);
}

static void see_argument(subject *file, const event *seen)
{
    const block *target = seen->pointer.block;
    char *member = name_of(seen->member);
    json_t *finding =
        *member ? flow_error(file, self, seen, target->origin,
                             "a kernel is given $, whose member '%s' points to %s", member,
                             memory_name(target->kind))
                : flow_error(file, self, seen, target->origin,
                             "a kernel is given $, which leads to %s", memory_name(target->kind));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(),
              "copy the data to device memory, and pass that address");
    free(member);
}

static bool is_sized_as_buffer(const call *made)
{
    const CXCursor size = strip_casts(call_argument(made, 's'));
    return size.kind == CXCursor_UnaryExpr && is_buffer_handle(plain_type(last_child(size)));
}

static void report_opencl_argument(subject *file, const event *seen, const block *target)
{
    json_t *finding =
        flow_error(file, self, seen, target->origin, "%s is given $, which leads to %s",
                   seen->made->name, memory_name(target->kind));
    note_origin(finding, target);
    if (clang_Cursor_isNull(call_argument(seen->made, 'x')) && !is_sized_as_buffer(seen->made))
        lint_soften(finding, "that is right only if the kernel takes the address as a number");
    lint_note(finding, clang_getNullCursor(), "copy the data to a buffer, and pass that");
}

/* An array of numbers is given where the address of a cl_mem belongs. */
static void see_opencl_data(subject *file, const event *seen)
{
    const copy_end from = call_end(seen->made, false);
    const CXCursor given = strip_casts(from.expression);
    if (from.pointer.is != VALUE_POINTER || !is_pageable(from.pointer.block->kind) ||
        !clang_Cursor_isNull(address_operand(given)) ||
        can_hold_address(target_type(plain_type(given))) ||
        clang_Type_getSizeOf(target_type(plain_type(given))) <= 1)
        return;
    const event at_data = about(seen, given);
    report_opencl_argument(file, &at_data, from.pointer.block);
}

static void see_use(subject *file, const event *seen)
{
    if ((seen->by != USER_KERNEL && seen->by != USER_UPLOAD) || may_be_meant(file))
        return;
    if (!clang_Cursor_isNull(seen->member) && is_spelled(seen->member, ""))
        see_capture(file, seen);
    else if (is_surely_pageable(file, seen->pointer.block) && seen->pointer.upload)
        see_upload(file, seen);
    else if (is_surely_pageable(file, seen->pointer.block) && seen->by == USER_KERNEL)
        see_argument(file, seen);
    else if (is_surely_pageable(file, seen->pointer.block) &&
             seen->made->known->does == ACTION_SET_ARGUMENT)
        report_opencl_argument(file, seen, seen->pointer.block);
}

/* Where a helper takes a void *, the mistake is in what it was given. */
static site cause_of_bytes(const event *seen)
{
    if (seen->is != EVENT_CALL)
        return seen->at;
    const copy_end from = call_end(seen->made, false);
    const CXType named = element_type(target_type(plain_type(strip_casts(from.expression))));
    return from.pointer.is == VALUE_POINTER && named.kind != CXType_Record
               ? from.pointer.block->origin
               : seen->at;
}

/* Device code that builds objects may be mending their vtable pointers. */
static void see_bytes(subject *file, const event *seen, CXType type)
{
    const class_facts *facts = facts_of(file, type);
    const bool is_whole = is_container(element_type(type));
    const CXCursor member = facts->container, method = facts->virtual_function;
    const bool has_container = is_whole || !clang_Cursor_isNull(member);
    if ((!has_container && clang_Cursor_isNull(method)) || may_be_meant(file))
        return;
    if (!has_container && seen->is == EVENT_LAUNCH && !has_child(method, CXCursor_CUDADeviceAttr))
        return;
    char *name = type_name(clang_getUnqualifiedType(element_type(type)));
    json_t *finding = flow_error(
        file, self, seen, cause_of_bytes(seen), "'%s' goes to the device as bytes, with %s", name,
        has_container ? "a container's pointers to host memory"
                      : "its pointer to the host's table of virtual functions");
    if (!is_whole)
        lint_note(finding, has_container ? member : method, "%s",
                  has_container ? "the container is here" : "a virtual function is here");
    if (has_container && !is_whole && !device_makes_use_of(file, member))
        lint_soften(finding, "that is harmless only while no kernel uses the container");
    if (!has_container &&
        (seen->is == EVENT_LAUNCH || !has_child(method, CXCursor_CUDADeviceAttr) ||
         (file->device_traits & TRAIT_BUILDS_OBJECTS)))
        lint_soften(finding, "that is harmless only while no kernel calls through that table");
    lint_note(finding, clang_getNullCursor(), "%s",
              is_whole ? "copy from its data(), or send it with ferry::send"
                       : "send it with ferry::send");
    free(name);
}

static void see_event(subject *file, const event *seen)
{
    if (seen->is == EVENT_USE)
        see_use(file, seen);
    else if (seen->is == EVENT_LAUNCH && seen->type.kind == CXType_Record)
        see_bytes(file, seen, seen->type);
    else if (seen->is == EVENT_CALL && is_sized_as_buffer(seen->made) &&
             seen->made->known->does == ACTION_SET_ARGUMENT)
        see_opencl_data(file, seen);
    else if (seen->is == EVENT_CALL)
        see_bytes(file, seen, uploaded_type(seen->made));
}

const rule host_pointer_on_device_rule = {
    .kind = "host-pointer-on-device",
    .summary = "A kernel is given a host pointer: directly, in a struct, or by a lambda's capture.",
    .see_event = see_event};
