// Sorts every type into one of a few kinds, which decides how it is described.
//
// A description may be declared after the code that needs it. So these are evaluated only in the
// bodies of function templates, which compilers instantiate at the end of the file.
#ifndef FERRY_KINDS_HPP
#define FERRY_KINDS_HPP

#include "../ferry.h"
#include "aggregate.hpp"
#include "view.hpp"

namespace ferry
{

class walk;

// Specialize this as true for a class or union that holds no pointer, where ferry cannot see that.
template <class T> inline constexpr bool plain_data = false;

namespace detail
{

enum class kind {
    plain,     // bytes
    described, // by describe()
    c_type,    // by FERRY_TYPE
    polymorphic,
    array,
    standard, // one that containers.hpp knows
    aggregate,
    pointer,
    incomplete,
    unknown
};

// ---- Finding a description ----------------------------------------------------------------------

namespace lookup
{
// A type's own describe() beats this one, but that of its base does not. The base's would compile,
// and forget the rest of the members.
struct missing;
template <class T> missing *describe(walk &, const volatile T &);

template <class T> using result = decltype(describe(std::declval<walk &>(), std::declval<T &>()));

template <class T> void call(walk &w, T &self)
{
    static_assert(!noexcept(describe(w, self)),
                  "ferry: a line that fails ends describe() with an exception; remove noexcept");
    describe(w, self);
}
} // namespace lookup

template <class T, class = void>
inline constexpr bool has_describe = true; // a call will say why not
template <class T>
inline constexpr bool has_describe<T, std::void_t<lookup::result<T>>> =
    !std::is_same_v<lookup::result<T>, lookup::missing *>;

template <class T>
using c_description = decltype(ferry_description_(ferry_internal::named<T>{}, nullptr));
template <class T, class = void> inline constexpr bool has_c_description = false;
template <class T> inline constexpr bool has_c_description<T, std::void_t<c_description<T>>> = true;

// ---- The standard library's types ---------------------------------------------------------------

// `inline_types` are those that the object itself holds; it is plain if they all are.
template <class T> struct standard : std::false_type {
};
template <class... Inline> struct holding : std::true_type {
    using inline_types = types<Inline...>;
};

template <class T, size_t N> struct standard<std::array<T, N>> : holding<T> {
};
template <class A, class B> struct standard<std::pair<A, B>> : holding<A, B> {
};
template <class T> struct standard<std::optional<T>> : holding<T> {
};
template <class T, class A> struct standard<std::vector<T, A>> : holding<T *> {
};
template <class C, class T, class A> struct standard<std::basic_string<C, T, A>> : holding<C *> {
};
template <class T, class D> struct standard<std::unique_ptr<T, D>> : holding<T *> {
};
template <class T> struct standard<std::shared_ptr<T>> : holding<T *> {
};
#ifdef __cpp_lib_span
template <class T, size_t N> struct standard<std::span<T, N>> : holding<T *> {
};
#endif

// std::complex, and Thrust's and CUDA's likewise.
template <class T, class = void> inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<T, decltype(void(std::declval<typename T::value_type &>() =
                                                      std::declval<const T &>().imag()))> =
    std::is_arithmetic_v<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type);

// ---- Sorting ------------------------------------------------------------------------------------

template <class T, class = void> inline constexpr bool is_complete = false;
template <class T> inline constexpr bool is_complete<T, decltype(void(sizeof(T)))> = true;

// The class may be packed. So an alignment of 1 proves nothing, and nor does any other if it has a
// destructor, as it would with a container in it.
template <class T>
inline constexpr bool has_no_room_for_pointer = sizeof(T) < word ||
                                                (alignof(T) > 1 && alignof(T) < alignof(void *) &&
                                                 std::is_trivially_destructible_v<T>);

template <class T> constexpr kind sort();
template <class T> inline constexpr kind kind_of = sort<ferry_internal::bare<T>>();
template <class T> inline constexpr kind kind_of<T &> = kind::pointer;
template <class T> inline constexpr kind kind_of<T &&> = kind::pointer;
template <class T> inline constexpr bool is_plain = kind_of<T> == kind::plain;

template <class... Parts> constexpr kind plain_or(kind otherwise, types<Parts...> /*parts*/)
{
    return (is_plain<Parts> && ...) ? kind::plain : otherwise;
}

template <class T> constexpr kind sort_undescribed()
{
    using unbindable = std::conditional_t<has_no_room_for_pointer<T>, a_union, an_anonymous_union>;
    if constexpr (standard<T>::value)
        return plain_or(kind::standard, typename standard<T>::inline_types{});
    else if constexpr (std::is_empty_v<T> || is_complex<T>)
        return kind::plain;
    else if constexpr (member_count<T> == 0 || has_union<T, unbindable>)
        return has_no_room_for_pointer<T> ? kind::plain : kind::unknown;
    else
        return plain_or(kind::aggregate, member_types<T>{});
}

template <class T> constexpr kind sort()
{
    if constexpr (std::is_pointer_v<T> || std::is_member_function_pointer_v<T>)
        return kind::pointer;
    else if constexpr (!is_complete<T>)
        return kind::incomplete;
    else if constexpr (std::is_array_v<T>)
        return plain_or(kind::array, types<std::remove_extent_t<T>>{});
    else if constexpr (std::is_polymorphic_v<T>)
        return kind::polymorphic;
    else if constexpr (plain_data<T> || !(std::is_class_v<T> || std::is_union_v<T>))
        return kind::plain;
    else if constexpr (has_describe<T>)
        return kind::described;
    else if constexpr (has_c_description<T>)
        return kind::c_type;
    else
        return sort_undescribed<T>();
}

} // namespace detail
} // namespace ferry

#endif
