// The sites that the library knows lines by.
//
// The inline part of a line needs a site that is constant, and such a site can only depend on
// types. A line that goes to the library gets a copy that also says where it was written. The
// library words its errors by walking again with no inline part, so they name the copies.
#ifndef FERRY_SITES_HPP
#define FERRY_SITES_HPP

#include "kinds.hpp"

#include <atomic>
#include <string_view>

#if FERRY_GNU_
#define FERRY_SIGNATURE_ __PRETTY_FUNCTION__
#define FERRY_OUT_OF_LINE_ __attribute__((noinline))
#define FERRY_RARE_ __attribute__((noinline, cold))
#define FERRY_ALL_INLINE_ __attribute__((flatten))
#elif defined(_MSC_VER)
#define FERRY_SIGNATURE_ __FUNCSIG__
#define FERRY_OUT_OF_LINE_ __declspec(noinline)
#define FERRY_RARE_ __declspec(noinline)
#define FERRY_ALL_INLINE_
#else
#define FERRY_SIGNATURE_ __PRETTY_FUNCTION__
#define FERRY_OUT_OF_LINE_
#define FERRY_RARE_
#define FERRY_ALL_INLINE_
#endif

namespace ferry::detail
{

// ---- The name of a type -------------------------------------------------------------------------

template <class T> constexpr auto signature()
{
    return std::string_view(FERRY_SIGNATURE_, sizeof FERRY_SIGNATURE_ - 1);
}

inline constexpr std::string_view sample_name = "double";

template <size_t Length> struct spelling {
    char text[Length + 1] = {};

    constexpr explicit spelling(std::string_view whole)
    {
        const char *name = whole.data() + signature<double>().rfind(sample_name);
        for (size_t i = 0; i < Length; i++)
            text[i] = name[i];
    }
};

// The length is in the symbol, since gcc may spell one type differently in two files.
template <class T,
          size_t Length = signature<T>().size() - signature<double>().size() + sample_name.size()>
inline constexpr spelling<Length> name_of{signature<T>()};

// ---- A list that any thread may read or add to --------------------------------------------------

template <class Item> class shared_list
{
  public:
    constexpr shared_list() = default;
    shared_list(const shared_list &) = delete;
    shared_list &operator=(const shared_list &) = delete;

    template <class Test> const Item *find(Test test) const
    {
        const Item *item = first_.load(std::memory_order_acquire);
        while (item && !test(*item))
            item = item->next;
        return item;
    }

    const Item *add(Item *item)
    {
        item->next = first_.load(std::memory_order_acquire);
        while (!first_.compare_exchange_weak(item->next, item, std::memory_order_acq_rel)) {
        }
        return item;
    }

  protected:
    std::atomic<Item *> first_{nullptr};
};

// ---- Constant sites -----------------------------------------------------------------------------

// They do the same. Inlining pays only where the lines are marked inline, and is slow to compile.
template <class T> void describe_object(ferry_walk *engine, void *object);
template <class T> FERRY_ALL_INLINE_ void describe_small(ferry_walk *engine, void *object);

template <class T> constexpr ferry_describe *describer()
{
    if constexpr (kind_of<T> == kind::c_type)
        return ferry_description_(ferry_internal::named<T>{}, nullptr);
    else if constexpr (sizeof(T) <= FERRY_INLINE_WORDS_ * word)
        return describe_small<T>;
    else
        return describe_object<T>;
}

template <ferry_site_kind Kind, class Member, class Element> constexpr ferry_site make_site()
{
    ferry_site made{nullptr, sizeof(Element),      alignof(Element), Kind, 0,
                    nullptr, name_of<Member>.text, "a member",       0};
    if constexpr (Kind == FERRY_SITE_ONE || Kind == FERRY_SITE_MANY || Kind == FERRY_SITE_INCLUDE)
        made.describe = describer<Element>();
    else if constexpr (Kind == FERRY_SITE_ARRAY)
        made.holds_pointers = !is_plain<Element>;
    return made;
}

// A line about a `Member`. It leads to `Element`s, or else covers as many bytes as one has.
template <ferry_site_kind Kind, class Member, class Element = char>
inline constexpr ferry_site site = make_site<Kind, Member, Element>();

template <class T>
inline constexpr ferry_site root_site = {
    describer<T>(), sizeof(T), alignof(T), FERRY_SITE_ONE, 0, nullptr, name_of<T>.text, nullptr, 0};

// ---- Sites with a place -------------------------------------------------------------------------

// A default argument of this type is where the call was written.
struct source {
    explicit source(const char *in = __builtin_FILE(), int on = __builtin_LINE())
        : file(in), line(on)
    {
    }
    const char *file;
    int line;
};

// `file` is null where C++ does not tell it. Then `number` counts an aggregate's members, or is 0.
struct place {
    const char *type, *file;
    int number;
};

struct placed_site {
    ferry_site site;
    place where;
    std::string field;
    placed_site *next;
};

// These last as long as the program, which has only so many lines.
template <const ferry_site &Site> inline shared_list<placed_site> placed_sites;

FERRY_OUT_OF_LINE_ inline const placed_site *add_place(shared_list<placed_site> &list,
                                                       const ferry_site &general,
                                                       const char *member, place where)
{
    std::string field = member;
    if (!where.file && where.number > 0)
        field = "member " + std::to_string(where.number) + " (" + field + ")";
    auto *made = new placed_site{general, where, std::move(field), nullptr};
    made->site.body = where.type;
    made->site.field = made->field.c_str();
    made->site.file = where.file;
    made->site.line = where.number;
    return list.add(made);
}

FERRY_OUT_OF_LINE_ inline const ferry_site *find_place(shared_list<placed_site> &list,
                                                       const ferry_site &general, place where)
{
    const placed_site *found = list.find([&](const placed_site &each) {
        return each.where.number == where.number && each.where.type == where.type &&
               each.where.file == where.file;
    });
    return &(found ? found : add_place(list, general, general.body, where))->site;
}

} // namespace ferry::detail

#endif
