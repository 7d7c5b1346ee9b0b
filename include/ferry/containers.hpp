// Descriptions of the standard library's types. What says where the elements are, and how many, is
// fixed. What only the host needs, to grow or free them, stays there.
#ifndef FERRY_CONTAINERS_HPP
#define FERRY_CONTAINERS_HPP

#include "lines.hpp"

namespace ferry::detail
{

// Where the layout is right, the compiler sees that both sides are the same, and drops the test.
template <class Container> void expect_layout(lines &out, bool is_as_expected)
{
    if (FERRY_RARELY_(!is_as_expected))
        out.refuse<Container>(
            "has a layout that ferry does not know; turn off the standard library's "
            "debug mode, or describe a pointer to the elements instead");
}

template <class Container> int64_t checked_size(lines &out, const Container &container)
{
    const auto found = layout<Container>::elements(container);
    expect_layout<Container>(out,
                             found.data() == container.data() && found.size() == container.size());
    return static_cast<int64_t>(found.size());
}

// With FERRY_SITE_ARRAY, the elements are left to later lines.
template <ferry_site_kind Kind = FERRY_SITE_MANY, class T, class Allocator>
void describe_standard(lines &out, const std::vector<T, Allocator> &vector)
{
    using type = std::vector<T, Allocator>;
    constexpr bool is_bits = std::is_same_v<T, bool>;
    constexpr bool is_raw = std::is_pointer_v<T> && Kind == FERRY_SITE_MANY;
    static_assert(!is_bits,
                  "ferry: vector<bool> has no array of elements; use vector<char>, or leave it out "
                  "with w.host_only(member) in a describe()");
    static_assert(!is_raw,
                  "ferry: a vector of raw pointers needs a description; in a describe(), write "
                  "w.array(v), and then w.one(p) or the like for each element");
    if constexpr (!is_bits && !is_raw) {
        constexpr size_t begin = layout<type>::begin, end = layout<type>::end;
        const int64_t count = checked_size(out, vector);
        out.host_only<0, begin>(vector);
        out.host_only<end + word, sizeof vector>(vector);
        out.fixed<begin, end + word>(vector);
        out.inside<type>(detail::at(vector, end));
        if constexpr (Kind == FERRY_SITE_ARRAY)
            out.link<Kind, type, T>(detail::at(vector, begin), count);
        else
            out.objects<Kind, type, T>(detail::at(vector, begin), count);
    }
}

template <class Char, class Traits, class Allocator>
void describe_standard(lines &out, const std::basic_string<Char, Traits, Allocator> &text)
{
    using type = std::basic_string<Char, Traits, Allocator>;
    using parts = layout<type>;
    constexpr bool is_shared = sizeof text < 3 * word;
    static_assert(!is_shared,
                  "ferry: the old ABI's strings share their characters; compile without "
                  "-D_GLIBCXX_USE_CXX11_ABI=0");
    if constexpr (!is_shared) {
        const int64_t size = checked_size(out, text);
        out.host_only<0, parts::first>(text);
        if (reinterpret_cast<uintptr_t>(text.data()) - reinterpret_cast<uintptr_t>(&text) <
            sizeof text) {
            out.host_only<parts::last, sizeof text>(text);
            out.stale(text);
            out.fixed<parts::header, parts::header + parts::short_header>(text);
            if constexpr (parts::pointer == parts::header)
                out.inside<type>(detail::at(text, parts::pointer));
            if (out.block == FERRY_SITE_RESULT)
                for (const Char &character : text)
                    describe_value(out, character);
        } else {
            out.host_only<parts::first + parts::long_header, sizeof text>(text);
            out.fixed<parts::first, parts::first + parts::long_header>(text);
            out.link<FERRY_SITE_ARRAY, type, Char>(detail::at(text, parts::pointer), size + 1);
        }
    }
}

#ifdef __cpp_lib_span
template <class T, size_t N> void describe_standard(lines &out, const std::span<T, N> &span)
{
    const int64_t count = checked_size(out, span);
    out.fixed<0, sizeof span>(span);
    out.objects<FERRY_SITE_MANY, std::span<T, N>, T>(detail::at(span, 0), count);
}
#endif

// All of a smart pointer but its link, whose slot this returns.
template <class Owner> const void *describe_owner(lines &out, const Owner &owner)
{
    constexpr size_t pointer = layout<Owner>::pointer;
    expect_layout<Owner>(out, layout<Owner>::get(owner) == owner.get());
    out.host_only<0, pointer>(owner);
    out.host_only<pointer + word, sizeof owner>(owner);
    out.fixed<pointer, pointer + word>(owner);
    return detail::at(owner, pointer);
}

template <class T, class Owner> void describe_single(lines &out, const Owner &owner)
{
    static_assert(!std::is_array_v<T>,
                  "ferry: a smart pointer to an array does not know its length; in a "
                  "describe(), write w.many(p, count)");
    if constexpr (!std::is_array_v<T>)
        out.objects<FERRY_SITE_ONE, Owner, T>(describe_owner(out, owner), 1);
}

template <class T, class Deleter>
void describe_standard(lines &out, const std::unique_ptr<T, Deleter> &owner)
{
    describe_single<T>(out, owner);
}

template <class T> void describe_standard(lines &out, const std::shared_ptr<T> &owner)
{
    describe_single<T>(out, owner);
}

template <class T> void describe_standard(lines &out, const std::optional<T> &maybe)
{
    using type = std::optional<T>;
    expect_layout<type>(out,
                        layout<type>::get(maybe) == (maybe ? std::addressof(*maybe) : nullptr));
    if constexpr (alignof(T) >= word) // or it has no pointers for the flag to guard
        out.fixed<sizeof(T), sizeof(T) + word>(maybe);
    if (maybe)
        describe_value(out, *maybe);
    else
        out.host_only<0, sizeof(T)>(maybe);
}

template <class A, class B> void describe_standard(lines &out, const std::pair<A, B> &pair)
{
    describe_member<A>(out, pair.first);
    describe_member<B>(out, pair.second);
}

template <class T, size_t N> void describe_standard(lines &out, const std::array<T, N> &array)
{
    for (const T &element : array)
        describe_value(out, element);
}

} // namespace ferry::detail

#endif
