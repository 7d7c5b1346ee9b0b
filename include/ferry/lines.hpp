// The library's lines, for one run of one object's description.
#ifndef FERRY_LINES_HPP
#define FERRY_LINES_HPP

#include "sites.hpp"

namespace ferry::detail
{

// Thrown where a C body would return: its next lines may read what the library has just refused.
struct walk_ended {
};

// These two take a place in pieces, which their callers can then keep as constants.
template <const ferry_site &Site>
FERRY_RARE_ void note_at(ferry_walk *engine, const void *address, int64_t value, const char *type,
                         const char *file, int number)
{
    if (!ferry_walk_note_(engine, find_place(placed_sites<Site>, Site, {type, file, number}),
                          address, value))
        throw walk_ended{};
}

[[noreturn]] FERRY_RARE_ inline void fail_at(ferry_walk *engine, const char *field,
                                             const char *cause, const char *type, const char *file,
                                             int number)
{
    const ferry_site named = {nullptr, 1, 1, FERRY_SITE_VALUE, number, file, type, field, 0};
    ferry_walk_fail_(engine, &named, cause);
    throw walk_ended{};
}

constexpr ferry_site_kind no_block = FERRY_SITE_ONE;

// A small object's description is inlined whole, so that this never leaves the registers, and all
// of it but `engine` and `object` folds to constants.
struct lines {
    ferry_walk *engine;
    uint64_t *slots;
    const void *object;
    size_t size;
    place where;
    ferry_site_kind block = no_block; // that the members named next must be put under

    // The lines of a member of type T.
    template <class T> [[nodiscard]] lines within() const
    {
        return {engine, slots, object, size, {name_of<T>.text, nullptr, 0}, block};
    }

    template <const ferry_site &Site> void note(const void *address, int64_t value = 1)
    {
        note_at<Site>(engine, address, value, where.type, where.file, where.number);
    }

    template <ferry_site_kind Kind, class Member, class Element>
    void link(const void *slot, int64_t count)
    {
        constexpr const ferry_site &line = site<Kind, Member, Element>;
        count = ferry_walk_target_(slot) ? count : 1;
        if (FERRY_RARELY_(!ferry_walk_is_inline_(engine, object, size, &line, slot, count)))
            note<site<Kind, Member, Element>>(slot, count);
        else
            ferry_walk_link_(engine, slots, object, size, &line, slot, count);
    }

    // A link to elements that their own type describes.
    template <ferry_site_kind Kind, class Member, class Element>
    void objects(const void *slot, int64_t count)
    {
        constexpr bool is_known = kind_of<Element> != kind::incomplete;
        static_assert(
            is_known,
            "ferry: a pointer leads to void or to a type that is not defined here; include its "
            "definition, or use w.bytes(p, size), w.keep(p) or w.host_only(p)");
        if constexpr (is_known)
            link<is_plain<Element> ? FERRY_SITE_ARRAY : Kind, Member, std::remove_cv_t<Element>>(
                slot, count);
    }

    template <class Member> void inside(const void *slot)
    {
        if (FERRY_RARELY_(!ferry_walk_bits_(engine, object, size, slot, 1)))
            note<site<FERRY_SITE_INSIDE, Member>>(slot);
        else
            ferry_walk_inside_(engine, slots, object, size, &site<FERRY_SITE_INSIDE, Member>, slot);
    }

    // Bytes of `member`, from Begin up to End, that a kernel must not change.
    template <size_t Begin, size_t End, class Member> void fixed(const Member &member)
    {
        bytes<FERRY_SITE_FIXED, Begin, End>(member);
    }

    // The same for bytes that stay on the host.
    template <size_t Begin, size_t End, class Member> void host_only(const Member &member)
    {
        bytes<FERRY_SITE_HOST_ONLY, Begin, End>(member);
    }

    // Only an audit needs this, and it leaves no room for inline lines.
    template <class Member> void stale(const Member &member)
    {
        if (FERRY_RARELY_(!ferry_walk_has_room_(&engine->objects)))
            note<site<FERRY_SITE_STALE, Member, Member>>(detail::at(member, 0));
    }

    template <class Member> [[noreturn]] void refuse(const char *cause)
    {
        fail_at(engine, name_of<Member>.text, cause, where.type, where.file, where.number);
    }

  private:
    template <ferry_site_kind Kind, size_t Begin, size_t End, class Member>
    void bytes(const Member &member)
    {
        if constexpr (Begin < End) {
            using covered = char[End - Begin];
            const char *first = detail::at(member, Begin);
            if (FERRY_RARELY_(
                    sizeof(covered) % word != 0 ||
                    !ferry_walk_bits_(engine, object, size, first, sizeof(covered) / word)))
                note<site<Kind, Member, covered>>(first);
            else
                ferry_walk_words_(engine, slots, object, size, &site<Kind, Member, covered>, first);
        }
    }
};

// The lines for any value that lies in the object, as its type says. This and run_describe are in
// values.hpp.
template <class T> void describe_value(lines &out, const T &value);

// The same for a member, which may have been declared as a reference.
template <class Declared, class T> void describe_member(lines &out, const T &member)
{
    static_assert(!std::is_reference_v<Declared>, "ferry: a reference member cannot be sent; make "
                                                  "it a pointer, and describe that with w.one(p)");
    if constexpr (!std::is_reference_v<Declared>)
        describe_value(out, member);
}

// The lines of T's own describe().
template <class T> void run_describe(lines &out, const T &value);

} // namespace ferry::detail

#endif
