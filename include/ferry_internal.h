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

#if FERRY_GNU_
#define FERRY_INLINE_ static inline __attribute__((always_inline))
#define FERRY_RARELY_(condition) __builtin_expect(!!(condition), 0)
#else
#define FERRY_INLINE_ static inline
#define FERRY_RARELY_(condition) (condition)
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

#define FERRY_CONTRADICTION_ \
    "ferry: this block contradicts the one around it; write them side by side"

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

struct ferry_walk;

namespace ferry_internal
{
/* ferry.hpp finds a FERRY_TYPE by this argument, in the type's namespace or the global one. */
template <class Type, class = ferry_walk> struct named {
};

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

template <bool Agrees> constexpr void check_block()
{
    static_assert(Agrees, FERRY_CONTRADICTION_);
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
#define FERRY_IS_IN_(block) (std::is_same_v<decltype(block##open_), struct block *>)
#define FERRY_CHECK_BLOCK_(condition) ferry_internal::check_block<condition>()
#define FERRY_ROOT_(root, type) \
    (ferry_internal::check_root<decltype(root), type>(), (const void *)(root))
#define FERRY_OFFER_TO_CPP_(alias, describe)                                    \
    extern "C++" {                                                              \
    FERRY_UNUSED_ static constexpr ferry_describe *                             \
    ferry_description_(ferry_internal::named<std::remove_cv_t<alias>> /*type*/, \
                       struct ferry_tag_##alias * /*one of several*/)           \
    {                                                                           \
        return describe;                                                        \
    }                                                                           \
    }
#else
#define FERRY_ASSERT_(condition, why) _Static_assert(condition, why)
#define FERRY_ALIGNOF_(type) _Alignof(type)
/* Four selections, not one, since `type` may be qualified already. */
#define FERRY_HAS_TYPE_(value, type) _Generic((value), type : 1, default : 0)
#define FERRY_POINTS_TO_(field, type)                                        \
    (FERRY_HAS_TYPE_(field, type *) | FERRY_HAS_TYPE_(field, const type *) | \
     FERRY_HAS_TYPE_(field, volatile type *) | FERRY_HAS_TYPE_(field, const volatile type *))
#define FERRY_OFFER_TO_CPP_(alias, describe)
#define FERRY_COPYABLE_(type) 1
#define FERRY_ELEMENT_COPYABLE_(field) 1
#define FERRY_IS_IN_(block) FERRY_HAS_TYPE_(block##open_, struct block *)
#define FERRY_CHECK_BLOCK_(condition)                    \
    (void)sizeof(struct {                                \
        int unused;                                      \
        _Static_assert(condition, FERRY_CONTRADICTION_); \
    })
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
    /* Links that are followed. */
    FERRY_SITE_ONE,
    FERRY_SITE_MANY,
    FERRY_SITE_ARRAY,
    FERRY_SITE_BYTES,
    FERRY_SITE_STRING,
    /* Other slots. */
    FERRY_SITE_INSIDE,
    FERRY_SITE_OUT,
    FERRY_SITE_SET,
    FERRY_SITE_KEEP,
    FERRY_SITE_SCRATCH,
    FERRY_SITE_RESIDENT,
    /* Memory with no slot. */
    FERRY_SITE_INCLUDE,
    FERRY_SITE_INCLUDE_BYTES,
    FERRY_SITE_VALUE,
    FERRY_SITE_FIXED,     /* for ferry.hpp: words, or one byte, that no kernel may change */
    FERRY_SITE_HOST_ONLY, /* for ferry.hpp: bytes that are zero on the device, and never pulled */
    FERRY_SITE_STALE,     /* for ferry.hpp: bytes that may hold leftovers, which no audit reads */
    /* The heads of blocks. */
    FERRY_SITE_CONSTANT,
    FERRY_SITE_INPUT,
    FERRY_SITE_RESULT
} ferry_site_kind;

/* One line of a description. It lasts as long as any mirror that it helped to make. */
typedef struct ferry_site {
    ferry_describe *describe; /* of an element; NULL for plain data */
    size_t size, align;       /* of an element */
    ferry_site_kind kind;
    int line;
    const char *file;
    const char *body;   /* ferry_body_<type>, or the name of a C++ type */
    const char *field;  /* as written; NULL for a root */
    int holds_pointers; /* the next lines may read the elements */
} ferry_site;

/* Something reached and not yet visited. */
typedef struct ferry_step {
    const void *target;
    int64_t count; /* or FERRY_ONE_SMALL_ */
    const ferry_site *site;
} ferry_step;

/* One object of whole words, and at most FERRY_INLINE_WORDS_. The compiler knows that for free. */
#define FERRY_ONE_SMALL_ 0

/* What a word of an object can be. A cursor is a link that may point at the end of its target. */
enum { FERRY_LINKS_, FERRY_CURSORS_, FERRY_FIXED_, FERRY_HIDDEN_, FERRY_PLANES_ };

/* This many of an object's first words are marked inline. */
#define FERRY_INLINE_WORDS_ 32

/* The library checks the size of a longer array of pointers before the next lines loop over it. */
#define FERRY_MOST_POINTERS_ 512

/* With no room in its queue, the library sees a line. */
typedef struct ferry_queue {
    ferry_step *top, *limit;
} ferry_queue;

/* A cell is 64 words, and a leaf is this many cells. */
#define FERRY_LEAF_CELLS_ 32

struct ferry_walk {
    ferry_queue objects, plain;        /* by what the steps lead to */
    uint64_t slots[FERRY_PLANES_ / 2]; /* FERRY_INLINE_WORDS_ bits for each plane */
    void *context;
    const void *adapter; /* what ferry.hpp knows of the device */

    /* An address in the same aligned block of this size as an object is the host's too. Or 0. */
    uintptr_t trusted_span;

    /* Links outside any object, such as an array's, in one leaf; and the cells that have any. */
    uintptr_t leaf;
    uint32_t linked_cells;
    uint64_t links[FERRY_LEAF_CELLS_];
};

/* Takes any line. `address` is the field's, or what is included. `value` is the count, or what
 * FERRY_SET gave. If it returns 0 the body must end at once, since its next lines may loop over an
 * array that was refused. */
FERRY_API int ferry_walk_note_(ferry_walk *walk, const ferry_site *site, const void *address,
                               int64_t value);

/* Begins a block, and returns what its end needs; or fails the walk and returns -1. */
FERRY_API int ferry_walk_enter_(ferry_walk *walk, const ferry_site *site);

/* Returns -1. */
FERRY_API int ferry_walk_leave_(ferry_walk *walk, int entered);

/* Fails the walk with FERRY_ERROR_DESCRIPTION. The message is the site's name, and then `cause`. */
FERRY_API void ferry_walk_fail_(ferry_walk *walk, const ferry_site *site, const char *cause);

static inline const void *ferry_walk_target_(const void *slot)
{
    const void *target;
    memcpy(&target, slot, sizeof target); /* the slot may be in a packed struct */
    return target;
}

FERRY_INLINE_ int ferry_walk_has_room_(const ferry_queue *queue)
{
    return !FERRY_RARELY_(queue->top >= queue->limit);
}

/* GCC sees too late that a member's offset is constant, unless its address is first added to. */
FERRY_INLINE_ uintptr_t ferry_walk_offset_(const void *object, const void *slot)
{
    const char *second_byte = (const char *)slot + 1;
    return (uintptr_t)second_byte - (uintptr_t)object - 1;
}

/* The bits of `words` words at `slot`, or 0 if they are not among an object's first. `object` and
 * its `size` are those that the walk called the description for. For a member this is constant. */
FERRY_INLINE_ uint64_t ferry_walk_place_(const void *object, size_t size, const void *slot,
                                         size_t words)
{
    const uintptr_t offset = ferry_walk_offset_(object, slot);
    const size_t word = offset / sizeof(void *);
    return offset % sizeof(void *) == 0 && offset < size && word + words <= FERRY_INLINE_WORDS_
               ? (((uint64_t)1 << words) - 1) << word
               : 0;
}

/* The same, but 0 if the library must see the line. */
FERRY_INLINE_ uint64_t ferry_walk_bits_(const ferry_walk *walk, const void *object, size_t size,
                                        const void *slot, size_t words)
{
    return ferry_walk_has_room_(&walk->objects) ? ferry_walk_place_(object, size, slot, words) : 0;
}

FERRY_INLINE_ void ferry_walk_mark_(uint64_t *slots, int plane, uint64_t bits)
{
    slots[plane / 2] |= bits << plane % 2 * FERRY_INLINE_WORDS_;
}

/* A description keeps its marks in registers until its end, where most are one constant. */
FERRY_INLINE_ void ferry_walk_finish_(ferry_walk *walk, const uint64_t *slots)
{
    walk->slots[0] |= slots[0];
    walk->slots[1] |= slots[1];
}

FERRY_INLINE_ int64_t ferry_walk_count_(const ferry_site *site, int64_t count)
{
    return site->kind == FERRY_SITE_ONE && site->size % sizeof(void *) == 0 && site->align >= 4 &&
                   site->size - 1 < FERRY_INLINE_WORDS_ * sizeof(void *)
               ? FERRY_ONE_SMALL_
               : count;
}

FERRY_INLINE_ ferry_queue *ferry_walk_queue_(ferry_walk *walk, const ferry_site *site)
{
    return site->kind <= FERRY_SITE_MANY ? &walk->objects : &walk->plain;
}

FERRY_INLINE_ int ferry_walk_is_in_leaf_(const ferry_walk *walk, const void *slot)
{
    const uintptr_t last = (FERRY_LEAF_CELLS_ * 64 - 1) * sizeof(void *);
    return (((uintptr_t)slot - walk->leaf) & ~last) == 0;
}

FERRY_INLINE_ void ferry_walk_mark_in_leaf_(ferry_walk *walk, const void *slot)
{
    const size_t word = ((uintptr_t)slot - walk->leaf) / sizeof(void *);
    walk->linked_cells |= (uint32_t)1 << word / 64;
    walk->links[word / 64] |= (uint64_t)1 << word % 64;
}

/* Whether inline code can take a link that is followed. The next lines may read an array of
 * pointers, so that must be known to be the host's. */
FERRY_INLINE_ int ferry_walk_is_inline_(ferry_walk *walk, const void *object, size_t size,
                                        const ferry_site *site, const void *slot, int64_t count)
{
    const uintptr_t target = (uintptr_t)ferry_walk_target_(slot);
    return site->size > 0 && (uint64_t)count - 1 < (uint64_t)PTRDIFF_MAX / site->size &&
           ferry_walk_has_room_(ferry_walk_queue_(walk, site)) &&
           (ferry_walk_place_(object, size, slot, 1) || ferry_walk_is_in_leaf_(walk, slot)) &&
           (!site->holds_pointers ||
            ((target ? target ^ (uintptr_t)object : 0) < walk->trusted_span &&
             (uint64_t)count <= FERRY_MOST_POINTERS_));
}

/* 1, or 0 for NULL. In a loop, GCC would make a branch of the comparison. */
FERRY_INLINE_ uintptr_t ferry_walk_is_set_(const void *target)
{
    const uintptr_t bits = (uintptr_t)target;
    return (bits | (0 - bits)) >> (8 * sizeof bits - 1);
}

/* A link that is followed, with a count of 1 if it is NULL. Returns as ferry_walk_note_ does. */
FERRY_INLINE_ int ferry_walk_link_(ferry_walk *walk, uint64_t *slots, const void *object,
                                   size_t size, const ferry_site *site, const void *slot,
                                   int64_t count)
{
    if (FERRY_RARELY_(!ferry_walk_is_inline_(walk, object, size, site, slot, count)))
        return ferry_walk_note_(walk, site, slot, count);
    const uint64_t bit = ferry_walk_place_(object, size, slot, 1);
    const void *target = ferry_walk_target_(slot);
    ferry_queue *queue = ferry_walk_queue_(walk, site);

    /* NULL is written too, and then not counted, to spare a branch. */
    ferry_step *step = queue->top;
    step->target = target;
    step->count = ferry_walk_count_(site, count);
    step->site = site;
    queue->top = step + ferry_walk_is_set_(target);
    if (bit)
        ferry_walk_mark_(slots, FERRY_LINKS_, bit);
    else
        ferry_walk_mark_in_leaf_(walk, slot);
    return 1;
}

FERRY_INLINE_ int ferry_walk_inside_(ferry_walk *walk, uint64_t *slots, const void *object,
                                     size_t size, const ferry_site *site, const void *slot)
{
    const uint64_t bit = ferry_walk_bits_(walk, object, size, slot, 1);
    if (FERRY_RARELY_(!bit))
        return ferry_walk_note_(walk, site, slot, 1);
    ferry_walk_mark_(slots, FERRY_LINKS_, bit);
    ferry_walk_mark_(slots, FERRY_CURSORS_, bit);
    return 1;
}

/* FERRY_SITE_FIXED or FERRY_SITE_HOST_ONLY, for the site's `size` bytes at `member`. */
FERRY_INLINE_ int ferry_walk_words_(ferry_walk *walk, uint64_t *slots, const void *object,
                                    size_t size, const ferry_site *site, const void *member)
{
    const uint64_t bits =
        site->size % sizeof(void *) == 0
            ? ferry_walk_bits_(walk, object, size, member, site->size / sizeof(void *))
            : 0;
    if (FERRY_RARELY_(!bits))
        return ferry_walk_note_(walk, site, member, 1);
    ferry_walk_mark_(slots, site->kind == FERRY_SITE_FIXED ? FERRY_FIXED_ : FERRY_HIDDEN_, bits);
    return 1;
}

static inline int ferry_walk_block_(ferry_walk *walk, ferry_site_kind kind, const char *body,
                                    const char *file, int line)
{
    const ferry_site site = {NULL, 0, 1, kind, line, file, body, "", 0};
    return ferry_walk_enter_(walk, &site);
}

/* A block hides its direction's function with a pointer to the struct, which the lines within can
 * tell at compile time. */
#define FERRY_DIRECTION_(block)            \
    static inline char *block##open_(void) \
    {                                      \
        return NULL;                       \
    }                                      \
    struct block

FERRY_DIRECTION_(ferry_constant_);
FERRY_DIRECTION_(ferry_input_);
FERRY_DIRECTION_(ferry_result_);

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

#define FERRY_BODY_(alias, body, self)                                                          \
    static inline void body(FERRY_UNUSED_ ferry_walk *ferry_walk_,                              \
                            FERRY_UNUSED_ const void *ferry_object_, FERRY_UNUSED_ alias *self, \
                            FERRY_UNUSED_ size_t ferry_size_,                                   \
                            FERRY_UNUSED_ uint64_t *ferry_slots_)

#define FERRY_TYPE_(alias, describe, root_site, body, name, c_type, self)                      \
    FERRY_DECLARE_(alias, describe, root_site, c_type);                                        \
    FERRY_ASSERT_(FERRY_COPYABLE_(alias),                                                      \
                  "ferry: the type is not trivially copyable; send it with ferry.hpp");        \
    FERRY_BODY_(alias, body, self);                                                            \
    static inline void describe(ferry_walk *ferry_walk_, void *ferry_object_)                  \
    {                                                                                          \
        (void)root_site; /* for a type that is never a root */                                 \
        uint64_t ferry_slots_[FERRY_PLANES_ / 2] = {0, 0};                                     \
        body(ferry_walk_, ferry_object_, (alias *)ferry_object_, sizeof(alias), ferry_slots_); \
        ferry_walk_finish_(ferry_walk_, ferry_slots_);                                         \
    }                                                                                          \
    FERRY_OFFER_TO_CPP_(alias, describe)                                                       \
    static inline const ferry_site *root_site(void)                                            \
    {                                                                                          \
        static const ferry_site ferry_site_ = {                                                \
            describe,           sizeof(alias), FERRY_ALIGNOF_(alias),                          \
            FERRY_SITE_ONE,     __LINE__,      __FILE__,                                       \
            "ferry_body_" name, NULL,          0};                                             \
        return &ferry_site_;                                                                   \
    }                                                                                          \
    FERRY_BODY_(alias, body, self)

#define FERRY_SITE_(kind, text, describe, size, align, holds_pointers)                         \
    static const ferry_site ferry_site_ = {describe, size,     align, kind,          __LINE__, \
                                           __FILE__, __func__, text,  holds_pointers}

#define FERRY_LINK_(kind, field, text, describe, size, align, count, holds_pointers)           \
    FERRY_CHECK_POINTER_(field);                                                               \
    FERRY_SITE_(kind, text, describe, size, align, holds_pointers);                            \
    const void *ferry_slot_ = (const void *)&(field);                                          \
    const int64_t ferry_count_ = ferry_walk_target_(ferry_slot_) ? FERRY_COUNT_(count) : 1;    \
    if (!ferry_walk_link_(ferry_walk_, ferry_slots_, ferry_object_, ferry_size_, &ferry_site_, \
                          ferry_slot_, ferry_count_))                                          \
    return

#define FERRY_CHECK_NOT_RESULT_()     \
    FERRY_ASSERT_(                    \
        !FERRY_IS_IN_(ferry_result_), \
        "ferry: a result holds plain data only; use FERRY_ARRAY, FERRY_BYTES or FERRY_VALUE")

#define FERRY_OBJECTS_(kind, field, text, alias, describe, count)                                 \
    do {                                                                                          \
        FERRY_ASSERT_(FERRY_FITS_(field, alias),                                                  \
                      "ferry: the field does not point to the named type");                       \
        FERRY_CHECK_NOT_RESULT_();                                                                \
        FERRY_LINK_(kind, field, text, describe, sizeof(alias), FERRY_ALIGNOF_(alias), count, 0); \
    } while (0)

#define FERRY_BYTES_(field, text, size)                                  \
    do {                                                                 \
        FERRY_LINK_(FERRY_SITE_BYTES, field, text, NULL, 1, 1, size, 0); \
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
        FERRY_CHECK_NOT_RESULT_();                                                      \
        FERRY_LINK_(FERRY_SITE_STRING, field, text, NULL, 1, 1, 1, 0);                  \
    } while (0)

#define FERRY_INSIDE_(field, text)                                                     \
    do {                                                                               \
        FERRY_CHECK_POINTER_(field);                                                   \
        FERRY_SITE_(FERRY_SITE_INSIDE, text, NULL, 1, 1, 0);                           \
        const void *ferry_slot_ = (const void *)&(field);                              \
        if (!ferry_walk_inside_(ferry_walk_, ferry_slots_, ferry_object_, ferry_size_, \
                                &ferry_site_, ferry_slot_))                            \
            return;                                                                    \
    } while (0)

#define FERRY_INCLUDE_(kind, address, text, describe, size, align, count)                      \
    do {                                                                                       \
        FERRY_SITE_(kind, text, describe, size, align, 0);                                     \
        const void *ferry_address_ = (address);                                                \
        if (ferry_address_ &&                                                                  \
            !ferry_walk_note_(ferry_walk_, &ferry_site_, ferry_address_, FERRY_COUNT_(count))) \
            return;                                                                            \
    } while (0)

#define FERRY_NOTE_(kind, field, text, size, align, value)                           \
    FERRY_SITE_(kind, text, NULL, size, align, 0);                                   \
    if (!ferry_walk_note_(ferry_walk_, &ferry_site_, (const void *)&(field), value)) \
    return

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

#define FERRY_OWNED_(kind, field, text, count)                                       \
    do {                                                                             \
        FERRY_CHECK_POINTER_(field);                                                 \
        FERRY_CHECK_ELEMENTS_(field);                                                \
        FERRY_NOTE_(kind, field, text, sizeof *(field), FERRY_ELEMENT_ALIGN_(field), \
                    FERRY_COUNT_(count));                                            \
    } while (0)

#define FERRY_VALUE_(member, text)                                         \
    do {                                                                   \
        FERRY_NOTE_(FERRY_SITE_VALUE, member, text, sizeof(member), 1, 1); \
    } while (0)

/* Each loop runs once. The inner one names the direction for the lines within, and takes a `break`.
 */
#define FERRY_BLOCK_(kind, block, agrees)                                                    \
    for (int ferry_entered_##block =                                                         \
             ferry_walk_block_(ferry_walk_, kind, __func__, __FILE__, __LINE__);             \
         FERRY_CHECK_BLOCK_(agrees), ferry_entered_##block >= 0;                             \
         ferry_entered_##block = ferry_walk_leave_(ferry_walk_, ferry_entered_##block))      \
        for (struct block *block##open_ = (struct block *)(void *)ferry_walk_; block##open_; \
             block##open_ = NULL)

#endif
