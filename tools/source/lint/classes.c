#include "source/lint/classes.h"

#include "source/lint/syntax.h"

typedef struct survey {
    subject *file;
    class_facts *facts;
} survey;

CXType element_type(CXType type)
{
    type = clang_getCanonicalType(type);
    while (is_array(type))
        type = target_type(type);
    return type;
}

bool is_library_class(CXType type, const char *space, const char *name)
{
    const CXCursor declared = clang_getTypeDeclaration(clang_getCanonicalType(type));
    return is_spelled(declared, name) && is_in_namespace(declared, space);
}

bool is_container(CXType type)
{
    return is_library_class(type, "@(std|thrust)",
                            "@(?(host_|device_)vector|basic_string|deque|?(forward_)list|valarray|"
                            "?(unordered_)?(multi)@(map|set))");
}

memory vector_memory(CXType type)
{
    if (!is_library_class(type, "@(std|thrust)", "?(host_|device_)vector"))
        return MEMORY_UNKNOWN;
    const CXType allocator = clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 1);
    if (is_library_class(allocator, "std", "allocator"))
        return MEMORY_HOST_VECTOR;
    return is_library_class(allocator, "thrust", "device_allocator") ? MEMORY_DEVICE_VECTOR
                                                                     : MEMORY_UNKNOWN;
}

static void take_if_none(CXCursor *kept, CXCursor found)
{
    if (clang_Cursor_isNull(*kept))
        *kept = found;
}

static void add_part(const survey *of, CXCursor declared, long long offset)
{
    class_facts *facts = of->facts;
    part *added = ARENA_NEW(&of->file->memory, part);
    *added = (part){facts->last_part, declared, plain_type(declared), offset};
    facts->last_part = added;

    const CXType element = element_type(added->type);
    const class_facts *inner = facts_of(of->file, element);
    const bool is_unknown = element.kind == CXType_Unexposed; /* a template's base */
    facts->has_destructor |= inner->has_destructor || is_unknown;
    facts->has_own_copy |= inner->has_own_copy || is_unknown;
    facts->has_pointer |= inner->has_pointer || element.kind == CXType_Pointer;
    take_if_none(&facts->virtual_function, inner->virtual_function);
    take_if_none(&facts->container, is_container(element) ? declared : inner->container);
    take_if_none(&facts->handle,
                 is_type_named(element, "*_cl_mem \\**") ? declared : inner->handle);
}

static enum CXVisitorResult see_field(CXCursor field, CXClientData of)
{
    const long long bits = clang_Cursor_getOffsetOfField(field);
    add_part(of, field, bits < 0 || clang_Cursor_isBitField(field) ? -1 : bits / 8);
    return CXVisit_Continue;
}

static bool copies(CXCursor member)
{
    return clang_CXXConstructor_isCopyConstructor(member) ||
           clang_CXXConstructor_isMoveConstructor(member) ||
           clang_CXXMethod_isCopyAssignmentOperator(member) ||
           clang_CXXMethod_isMoveAssignmentOperator(member);
}

/* libclang does not say where a base class is. The first is taken to be at the start. */
static enum CXChildVisitResult see_member(CXCursor member, CXCursor parent, CXClientData data)
{
    (void)parent;
    const survey *of = data;
    class_facts *facts = of->facts;
    const bool is_written = !clang_CXXMethod_isDefaulted(member);
    if (member.kind == CXCursor_CXXBaseSpecifier)
        add_part(of, member, facts->base_count++ ? -1 : 0);
    if (member.kind == CXCursor_Destructor && is_written) {
        facts->destructor = member;
        facts->has_destructor = true;
    }
    if (is_spelled(member, "operator()"))
        facts->call_operator = member;
    facts->has_own_copy |= copies(member) && is_written;
    if (clang_CXXMethod_isVirtual(member) &&
        !has_child(facts->virtual_function, CXCursor_CUDADeviceAttr))
        facts->virtual_function = member;
    return CXChildVisit_Continue;
}

const class_facts *facts_of(subject *file, CXType type)
{
    type = element_type(type);
    const CXCursor none = clang_getNullCursor();
    const CXCursor declared = type.kind == CXType_Record ? clang_getTypeDeclaration(type) : none;
    class_facts *facts = table_get(&file->classes, declared, 0);
    if (facts)
        return facts;
    facts = ARENA_NEW(&file->memory, class_facts);
    *facts = (class_facts){.destructor = none,
                           .call_operator = none,
                           .virtual_function = none,
                           .container = none,
                           .handle = none};
    table_set(&file->classes, &file->memory, declared, 0, facts);
    if (type.kind != CXType_Record)
        return facts;
    if (is_from_system(declared) && !clang_isPODType(type) && !is_spelled(declared, "dim3")) {
        facts->is_library = facts->has_destructor = facts->has_own_copy = facts->has_pointer = true;
        return facts;
    }
    /* An instance of a template shows only its fields. */
    const CXCursor pattern =
        clang_getCursorDefinition(clang_getSpecializedCursorTemplate(declared));
    const bool is_instance =
        !clang_Cursor_isNull(pattern) && !has_child(declared, CXCursor_FieldDecl);
    survey of = {file, facts};
    clang_visitChildren(is_instance ? pattern : declared, see_member, &of);
    clang_Type_visitFields(type, see_field, &of);
    return facts;
}

const part *part_at(subject *file, CXType type, long long offset)
{
    const long long size = clang_Type_getSizeOf(element_type(type));
    if (size <= 0 || is_kind(clang_getTypeDeclaration(element_type(type)), CXCursor_UnionDecl))
        return NULL;
    offset %= size;
    for (const part *each = facts_of(file, type)->last_part; each; each = each->earlier) {
        const long long within = offset - each->offset;
        if (each->offset < 0 || within < 0)
            continue;
        if (is_reference(each->type))
            return within ? NULL : each;
        if (within >= clang_Type_getSizeOf(each->type))
            return NULL;
        return element_type(each->type).kind == CXType_Record ? part_at(file, each->type, within)
                                                              : each;
    }
    return NULL;
}
