/* What ferry.h's macros expand to. Programs use nothing here by name, but it is compiled into
 * them, so a change to these structs needs a new soname. */
#ifndef FERRY_INTERNAL_H
#define FERRY_INTERNAL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && !defined(FERRY_NO_EXTENSIONS)
#define FERRY_GNU_ 1
#define FERRY_UNUSED_ __attribute__((unused))
#elif defined(__cplusplus)
#define FERRY_GNU_ 0
#define FERRY_UNUSED_ [[maybe_unused]]
#else
#define FERRY_GNU_ 0
#define FERRY_UNUSED_
#endif

/* Functions need no dllimport, so a program compiles the same for the DLL and the static library.
 */
#if defined(_WIN32) && defined(FERRY_BUILDING_DLL_)
#define FERRY_API __declspec(dllexport)
#elif FERRY_GNU_ && !defined(_WIN32)
#define FERRY_API __attribute__((visibility("default")))
#else
#define FERRY_API
#endif

/* ---- Compile-time checks --------------------------------------------------------------------- */

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace ferry_internal
{
template <class Type> struct unrestricted {
    using type = Type;
};
template <class Type> struct unrestricted<Type *__restrict> {
    using type = Type *;
};
template <class Field>
using bare = typename unrestricted<std::remove_cv_t<std::remove_reference_t<Field>>>::type;
template <class Field>
using pointee = std::remove_cv_t<std::remove_pointer_t<std::decay_t<bare<Field>>>>;
template <class Field, class Target>
constexpr bool points_to = std::is_same_v<pointee<Field>, std::remove_cv_t<Target>>;

template <class Root, class Type> constexpr void check_root()
{
    static_assert(points_to<Root, Type> || points_to<Root, void> ||
                      std::is_null_pointer_v<bare<Root>> || std::is_same_v<Root, decltype(NULL)>,
                  "ferry: the root does not point to the named type");
}
} // namespace ferry_internal
}

#define FERRY_ASSERT_(condition, why) static_assert(condition, why)
#define FERRY_ALIGNOF_(type) alignof(type)
#define FERRY_POINTS_TO_(field, type) (ferry_internal::points_to<decltype(field), type>)
#define FERRY_IS_POINTER_(field) (std::is_pointer_v<ferry_internal::bare<decltype(field)>>)
#define FERRY_IS_ARRAY_(field) (std::is_array_v<ferry_internal::bare<decltype(field)>>)
#define FERRY_COPYABLE_(type) (std::is_trivially_copyable_v<type>)
#define FERRY_ELEMENT_COPYABLE_(field) FERRY_COPYABLE_(ferry_internal::pointee<decltype(field)>)
#define FERRY_HOLDS_POINTERS_(field) FERRY_IS_POINTER_(*(field))
#define FERRY_ELEMENT_ALIGN_(field) alignof(ferry_internal::pointee<decltype(field)>)
#define FERRY_ROOT_(root, type) \
    (ferry_internal::check_root<decltype(root), type>(), (const void *)(root))
#else
#define FERRY_ASSERT_(condition, why) _Static_assert(condition, why)
#define FERRY_ALIGNOF_(type) _Alignof(type)
/* Four selections, not one, since `type` may be qualified already. */
#define FERRY_HAS_TYPE_(value, type) _Generic((value), type : 1, default : 0)
#define FERRY_POINTS_TO_(field, type)                                        \
    (FERRY_HAS_TYPE_(field, type *) | FERRY_HAS_TYPE_(field, const type *) | \
     FERRY_HAS_TYPE_(field, volatile type *) | FERRY_HAS_TYPE_(field, const volatile type *))
#define FERRY_COPYABLE_(type) 1
#define FERRY_ELEMENT_COPYABLE_(field) 1
#define FERRY_ROOT_(root, type)                                              \
    ((void)sizeof(struct {                                                   \
         int unused;                                                         \
         _Static_assert(FERRY_FITS_(root, type),                             \
                        "ferry: the root does not point to the named type"); \
     }),                                                                     \
     (const void *)(root))
#if FERRY_GNU_
#define FERRY_DECAYS_TO_POINTER_(field) (__builtin_classify_type(field) == 5)
#define FERRY_IS_ARRAY_(field)          \
    (FERRY_DECAYS_TO_POINTER_(field) && \
     !__builtin_types_compatible_p(__typeof__(field), __typeof__(1 ? (field) : 0)))
#define FERRY_IS_POINTER_(field) (FERRY_DECAYS_TO_POINTER_(field) && !FERRY_IS_ARRAY_(field))
#define FERRY_HOLDS_POINTERS_(field) FERRY_DECAYS_TO_POINTER_(*(field))
#define FERRY_ELEMENT_ALIGN_(field) __alignof__(*(field))
#else
/* Standard C tells an array from a pointer only by its size, and alignment divides size. */
#define FERRY_IS_ARRAY_(field) (sizeof(field) != sizeof(1 ? (field) : 0))
#define FERRY_IS_POINTER_(field) (sizeof(field) == sizeof(void *))
#define FERRY_HOLDS_POINTERS_(field) (sizeof *(field) == sizeof(void *))
#define FERRY_ELEMENT_ALIGN_(field) ((sizeof *(field) | 4096) & (0 - (sizeof *(field) | 4096)))
#endif
#endif

#define FERRY_FITS_(field, type) (FERRY_POINTS_TO_(field, type) | FERRY_POINTS_TO_(field, void))

#define FERRY_CHECK_POINTER_(field)         \
    FERRY_ASSERT_(FERRY_IS_POINTER_(field), \
                  "ferry: the field is not a pointer; an inline array is sent with its struct")

#define FERRY_CHECK_ELEMENTS_(field)                                                        \
    FERRY_ASSERT_(!FERRY_POINTS_TO_(field, void),                                           \
                  "ferry: a void * has no element size; use FERRY_BYTES or a typed field"); \
    FERRY_ASSERT_(FERRY_ELEMENT_COPYABLE_(field), "ferry: the elements are not trivially "  \
                                                  "copyable")

/* ---- The walk -------------------------------------------------------------------------------- */

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ferry_walk ferry_walk;
typedef void ferry_describe(ferry_walk *walk, void *object);

typedef enum ferry_site_kind {
    FERRY_SITE_ONE,
    FERRY_SITE_MANY,
    FERRY_SITE_ARRAY,
    FERRY_SITE_BYTES,
    FERRY_SITE_STRING,
    FERRY_SITE_INSIDE,
    FERRY_SITE_INCLUDE,
    FERRY_SITE_INCLUDE_BYTES,
    FERRY_SITE_OUT,
    FERRY_SITE_SET,
    FERRY_SITE_KEEP,
    FERRY_SITE_SCRATCH
} ferry_site_kind;

/* One line of a description. */
typedef struct ferry_site {
    ferry_describe *describe; /* of an element; NULL for plain data */
    size_t size, align;       /* of an element */
    ferry_site_kind kind;
    int line;
    const char *file;
    const char *body;  /* the enclosing function, ferry_body_<type> */
    const char *field; /* as written; NULL for a root */
} ferry_site;

/* Something reached and not yet visited. */
typedef struct ferry_step {
    const void *target;
    int64_t count;
    const ferry_site *site;
} ferry_step;

/* Links among an object's first words are recorded inline, as bits of ferry_walk.slots. */
#define FERRY_INLINE_SLOTS_ 48

struct ferry_walk {
    ferry_step *top, *limit; /* equal when the library must see the next line */
    uint64_t slots;
    void *context;
};

/* Takes one line of a body. `address` is the field's, or what is included. `value` is the count, or
 * what FERRY_SET gave. */
FERRY_API void ferry_walk_note_(ferry_walk *walk, const ferry_site *site, const void *address,
                                int64_t value);

/* Fails the walk, and returns 0, if this array cannot be read. */
FERRY_API int ferry_walk_admit_(ferry_walk *walk, const ferry_site *site, const void *target,
                                int64_t count);

static inline const void *ferry_walk_target_(const void *slot)
{
    const void *target;
    memcpy(&target, slot, sizeof target); /* the slot may be in a packed struct */
    return target;
}

/* Needs room on the stack. A NULL link is written too, and then not counted, to spare a branch. */
static inline void ferry_walk_push_(ferry_walk *walk, const ferry_site *site, const void *slot,
                                    int64_t count)
{
    const void *target = ferry_walk_target_(slot);
    ferry_step *step = walk->top;
    step->target = target;
    step->count = count;
    step->site = site;
    walk->top = step + (target != NULL);
}

/* For a member of the object the offset is a constant, which leaves a handful of stores. */
static inline void ferry_walk_link_(ferry_walk *walk, const void *object, const ferry_site *site,
                                    const void *slot, int64_t count)
{
    const uintptr_t offset = (uintptr_t)slot - (uintptr_t)object;
    if (offset % sizeof(void *) == 0 && offset / sizeof(void *) < FERRY_INLINE_SLOTS_ &&
        walk->top != walk->limit) {
        ferry_walk_push_(walk, site, slot, count);
        walk->slots |= (uint64_t)1 << offset / sizeof(void *);
    } else {
        ferry_walk_note_(walk, site, slot, count);
    }
}

#ifdef __cplusplus
}
#endif

/* ---- Expansions ------------------------------------------------------------------------------ */

/* A count too large for int64_t turns negative, and is refused like one. The product is there so
 * that a pointer does not compile as a count. */
#define FERRY_COUNT_(count) ((int64_t)((count)*1))

/* An array of negative size is the one static assertion that both languages allow here. */
#define FERRY_ALLOC_(device, kind, type, count)                                              \
    ((type *)ferry_alloc_(device, kind,                                                      \
                          sizeof(type) * sizeof(char[FERRY_ALIGNOF_(type) <= 256 ? 1 : -1]), \
                          FERRY_COUNT_(count), __FILE__, __LINE__))

#define FERRY_DECLARE_(alias, describe, root_site, c_type)         \
    typedef c_type alias;                                          \
    FERRY_UNUSED_ static inline const ferry_site *root_site(void); \
    FERRY_UNUSED_ static inline void describe(ferry_walk *ferry_walk_, void *ferry_object_)

#define FERRY_BODY_(alias, body, self)                             \
    static inline void body(FERRY_UNUSED_ ferry_walk *ferry_walk_, \
                            FERRY_UNUSED_ const void *ferry_object_, FERRY_UNUSED_ alias *self)

#define FERRY_TYPE_(alias, describe, root_site, body, name, c_type, self)               \
    FERRY_DECLARE_(alias, describe, root_site, c_type);                                 \
    FERRY_ASSERT_(FERRY_COPYABLE_(alias), "ferry: the type is not trivially copyable"); \
    FERRY_BODY_(alias, body, self);                                                     \
    static inline void describe(ferry_walk *ferry_walk_, void *ferry_object_)           \
    {                                                                                   \
        (void)root_site; /* for a type that is never a root */                          \
        body(ferry_walk_, ferry_object_, (alias *)ferry_object_);                       \
    }                                                                                   \
    static inline const ferry_site *root_site(void)                                     \
    {                                                                                   \
        static const ferry_site ferry_site_ = {                                         \
            describe, sizeof(alias), FERRY_ALIGNOF_(alias), FERRY_SITE_ONE,             \
            __LINE__, __FILE__,      "ferry_body_" name,    NULL};                      \
        return &ferry_site_;                                                            \
    }                                                                                   \
    FERRY_BODY_(alias, body, self)

#define FERRY_SITE_(kind, text, describe, size, align)                         \
    static const ferry_site ferry_site_ = {describe, size,     align,    kind, \
                                           __LINE__, __FILE__, __func__, text}

/* The next lines may loop over the array, so a body ends at once at a count that is bound to be
 * refused, or at an array of pointers that cannot be read. */
#define FERRY_LINK_(kind, field, text, describe, size, align, count, holds_pointers)       \
    FERRY_CHECK_POINTER_(field);                                                           \
    FERRY_SITE_(kind, text, describe, size, align);                                        \
    const void *ferry_slot_ = (const void *)&(field);                                      \
    const void *ferry_target_ = ferry_walk_target_(ferry_slot_);                           \
    const int64_t ferry_count_ = ferry_target_ ? FERRY_COUNT_(count) : 1;                  \
    ferry_walk_link_(ferry_walk_, ferry_object_, &ferry_site_, ferry_slot_, ferry_count_); \
    if ((uint64_t)ferry_count_ > PTRDIFF_MAX / (size) ||                                   \
        ((holds_pointers) &&                                                               \
         !ferry_walk_admit_(ferry_walk_, &ferry_site_, ferry_target_, ferry_count_)))      \
    return

#define FERRY_OBJECTS_(kind, field, text, alias, describe, count)                                 \
    do {                                                                                          \
        FERRY_ASSERT_(FERRY_FITS_(field, alias),                                                  \
                      "ferry: the field does not point to the named type");                       \
        FERRY_LINK_(kind, field, text, describe, sizeof(alias), FERRY_ALIGNOF_(alias), count, 0); \
    } while (0)

#define FERRY_PLAIN_(kind, field, text, size, align, count)          \
    do {                                                             \
        FERRY_LINK_(kind, field, text, NULL, size, align, count, 0); \
    } while (0)

#define FERRY_ARRAY_(field, text, count)                                               \
    do {                                                                               \
        FERRY_CHECK_ELEMENTS_(field);                                                  \
        FERRY_LINK_(FERRY_SITE_ARRAY, field, text, NULL, sizeof *(field),              \
                    FERRY_ELEMENT_ALIGN_(field), count, FERRY_HOLDS_POINTERS_(field)); \
    } while (0)

#define FERRY_STRING_(field, text)                                                      \
    do {                                                                                \
        FERRY_ASSERT_(FERRY_FITS_(field, char) | FERRY_POINTS_TO_(field, signed char) | \
                          FERRY_POINTS_TO_(field, unsigned char),                       \
                      "ferry: the field does not point to a char type");                \
        FERRY_LINK_(FERRY_SITE_STRING, field, text, NULL, 1, 1, 1, 0);                  \
    } while (0)

#define FERRY_INCLUDE_(kind, address, text, describe, size, align, count)                     \
    do {                                                                                      \
        FERRY_SITE_(kind, text, describe, size, align);                                       \
        const void *ferry_address_ = (address);                                               \
        if (ferry_address_)                                                                   \
            ferry_walk_note_(ferry_walk_, &ferry_site_, ferry_address_, FERRY_COUNT_(count)); \
    } while (0)

#define FERRY_NOTE_(kind, field, text, size, align, value) \
    FERRY_SITE_(kind, text, NULL, size, align);            \
    ferry_walk_note_(ferry_walk_, &ferry_site_, (const void *)&(field), value)

#define FERRY_OUT_(field, text)                            \
    do {                                                   \
        FERRY_CHECK_POINTER_(field);                       \
        FERRY_NOTE_(FERRY_SITE_OUT, field, text, 1, 1, 0); \
    } while (0)

#define FERRY_CHECK_WORD_(field)                                                        \
    FERRY_ASSERT_(!FERRY_IS_ARRAY_(field) && sizeof(1 ? (field) : 0) == sizeof(void *), \
                  "ferry: the field is not a pointer, nor an integer of a pointer's size")

#define FERRY_SET_(field, text, value)                                               \
    do {                                                                             \
        FERRY_CHECK_WORD_(field);                                                    \
        FERRY_NOTE_(FERRY_SITE_SET, field, text, 1, 1, (int64_t)(uintptr_t)(value)); \
    } while (0)

#define FERRY_KEEP_(field, text)                            \
    do {                                                    \
        FERRY_CHECK_WORD_(field);                           \
        FERRY_NOTE_(FERRY_SITE_KEEP, field, text, 1, 1, 0); \
    } while (0)

#define FERRY_SCRATCH_(field, text, count)                                                         \
    do {                                                                                           \
        FERRY_CHECK_POINTER_(field);                                                               \
        FERRY_CHECK_ELEMENTS_(field);                                                              \
        FERRY_NOTE_(FERRY_SITE_SCRATCH, field, text, sizeof *(field), FERRY_ELEMENT_ALIGN_(field), \
                    FERRY_COUNT_(count));                                                          \
    } while (0)

#endif
