// The members of an aggregate, without reflection. Trying initializers tells how many there are,
// and a structured binding of that many names then reaches them.
#ifndef FERRY_AGGREGATE_HPP
#define FERRY_AGGREGATE_HPP

#include <cstddef>
#include <type_traits>
#include <utility>

#ifdef __clang__ // which warns of the initializers that are only tried
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#endif

namespace ferry::detail
{

template <class...> struct types {
};

// ---- Initializers that are only ever tried ------------------------------------------------------

struct anything {
    template <class U> operator U() const &&;
    template <class U> operator U &() const &;
};
template <size_t> using anything_at = anything;

// An element for an array that empty braces cannot fill. Were a container's list constructor to
// take it, clang would stop at the default argument of an allocator that has no default.
template <class U> void take(const U &);
template <class U, class = void> inline constexpr bool needs_value = true;
template <class U> inline constexpr bool needs_value<U, decltype(detail::take<U>({}))> = false;
struct an_element {
    template <class U, std::enable_if_t<needs_value<U>, int> = 0> operator U() const;
};
template <size_t> using element_at = an_element;

struct a_union {
    template <class U, std::enable_if_t<std::is_union_v<U>, int> = 0> operator U() const;
};

// gcc and nvcc give an anonymous union no assignment. The deleted conversion keeps this from being
// passed on to the first member of a member.
template <class U>
inline constexpr bool is_anonymous_union = std::is_union_v<U> && !std::is_copy_assignable_v<U>;
struct an_anonymous_union {
    template <class U, std::enable_if_t<is_anonymous_union<U>, int> = 0> operator U() const;
    template <class U, std::enable_if_t<!is_anonymous_union<U>, long> = 0>
    operator U() const = delete;
};

// Only a constructor that takes any type takes this.
struct nothing {
    template <class U> operator U() const = delete;
};

template <class T, bool Empty> struct a_base_of {
    template <class U, std::enable_if_t<std::is_base_of_v<U, T> && !std::is_same_v<U, T> &&
                                            std::is_empty_v<U> == Empty,
                                        int> = 0>
    operator U() const;
};

// ---- What needs N of something written out ------------------------------------------------------

constexpr int most_members = 100;
template <int N> struct arity;

// clang-format off
#define FERRY_1_(X, p) X(p##0)
#define FERRY_2_(X, p) FERRY_1_(X, p), X(p##1)
#define FERRY_3_(X, p) FERRY_2_(X, p), X(p##2)
#define FERRY_4_(X, p) FERRY_3_(X, p), X(p##3)
#define FERRY_5_(X, p) FERRY_4_(X, p), X(p##4)
#define FERRY_6_(X, p) FERRY_5_(X, p), X(p##5)
#define FERRY_7_(X, p) FERRY_6_(X, p), X(p##6)
#define FERRY_8_(X, p) FERRY_7_(X, p), X(p##7)
#define FERRY_9_(X, p) FERRY_8_(X, p), X(p##8)
#define FERRY_10_(X, p) FERRY_9_(X, p), X(p##9)
#define FERRY_TENS_0_(X)
#define FERRY_TENS_1_(X) FERRY_10_(X, a),
#define FERRY_TENS_2_(X) FERRY_TENS_1_(X) FERRY_10_(X, b),
#define FERRY_TENS_3_(X) FERRY_TENS_2_(X) FERRY_10_(X, c),
#define FERRY_TENS_4_(X) FERRY_TENS_3_(X) FERRY_10_(X, d),
#define FERRY_TENS_5_(X) FERRY_TENS_4_(X) FERRY_10_(X, e),
#define FERRY_TENS_6_(X) FERRY_TENS_5_(X) FERRY_10_(X, f),
#define FERRY_TENS_7_(X) FERRY_TENS_6_(X) FERRY_10_(X, g),
#define FERRY_TENS_8_(X) FERRY_TENS_7_(X) FERRY_10_(X, h),
#define FERRY_TENS_9_(X) FERRY_TENS_8_(X) FERRY_10_(X, i),
#define FERRY_LIST_(tens, ones, X) FERRY_TENS_##tens##_(X) FERRY_##ones##_(X, m)
#define FERRY_BRACES_(name) {}
#define FERRY_NAME_(name) name##_

#define FERRY_ARITY_(tens, ones)                                                                   \
    template <> struct arity<10 * tens + ones> {                                                   \
        template <class T, class... Next>                                                          \
        using braces = decltype(T{FERRY_LIST_(tens, ones, FERRY_BRACES_), Next{}...});             \
        template <class T, class Visitor> static auto bind(const T &object, Visitor visit)         \
        {                                                                                          \
            const auto &[FERRY_LIST_(tens, ones, FERRY_NAME_)] = object;                           \
            visit(FERRY_LIST_(tens, ones, FERRY_NAME_));                                           \
            return types<FERRY_LIST_(tens, ones, FERRY_TYPE_OF_)>{};                               \
        }                                                                                          \
    };
#define FERRY_TYPE_OF_(name) decltype(name##_)
#define FERRY_ARITIES_(tens)                                                                       \
    FERRY_ARITY_(tens, 1) FERRY_ARITY_(tens, 2) FERRY_ARITY_(tens, 3) FERRY_ARITY_(tens, 4)        \
    FERRY_ARITY_(tens, 5) FERRY_ARITY_(tens, 6) FERRY_ARITY_(tens, 7) FERRY_ARITY_(tens, 8)        \
    FERRY_ARITY_(tens, 9) FERRY_ARITY_(tens, 10)

template <> struct arity<0> {
    template <class T, class... Next> using braces = decltype(T{Next{}...});
};
FERRY_ARITIES_(0) FERRY_ARITIES_(1) FERRY_ARITIES_(2) FERRY_ARITIES_(3) FERRY_ARITIES_(4)
FERRY_ARITIES_(5) FERRY_ARITIES_(6) FERRY_ARITIES_(7) FERRY_ARITIES_(8) FERRY_ARITIES_(9)
    // clang-format on

    // Whether T{{}, ... {}, Next...} is valid, with N pairs of braces.
    template <class T, int N, class Next, class = void>
    inline constexpr bool takes_braces = false;
template <class T, int N, class... Next>
inline constexpr bool takes_braces<T, N, types<Next...>,
                                   std::void_t<typename arity<N>::template braces<T, Next...>>> =
    true;

// Whether T{First, anything...} is valid, with N values in all.
template <class T, class First, size_t... Rest>
auto try_values(std::index_sequence<Rest...>) -> decltype(T{First{}, anything_at<Rest>{}...}, 0);
template <class T, class First> void try_values(...);
template <class T, int N, class First = anything>
inline constexpr bool takes_values =
    !std::is_void_v<decltype(try_values<T, First>(std::make_index_sequence<N - 1>{}))>;

// Whether T{anything..., {an_element...}, anything...} is valid.
template <class T, size_t... Before, size_t... Within, size_t... After>
auto try_array(std::index_sequence<Before...>, std::index_sequence<Within...>,
               std::index_sequence<After...>)
    -> decltype(T{anything_at<Before>{}..., {element_at<Within>{}...}, anything_at<After>{}...}, 0);
template <class T> void try_array(...);
template <class T, int Before, int Within, int After>
inline constexpr bool takes_array =
    !std::is_void_v<decltype(try_array<T>(std::make_index_sequence<Before>{},
                                          std::make_index_sequence<Within>{},
                                          std::make_index_sequence<After>{}))>;

// ---- Counting. Each count is 0 if the members cannot be bound. ----------------------------------

// A pair of braces fills one member, even an array, as long as that needs no value.
template <class T, int N = 0> constexpr int count_braces()
{
    if constexpr (N < most_members && takes_braces<T, N + (N < most_members), types<>>)
        return count_braces<T, N + 1>();
    else if constexpr (N > 0 && takes_braces<T, N, types<anything>>) // one that needs a value
        return 0;
    else
        return N;
}

// Bases take the first initializers, and a binding passes over them only if they are empty.
template <class T, int Count, int Bases = 0> constexpr int without_bases()
{
    if constexpr (Count == Bases || takes_braces<T, Bases, types<a_base_of<T, false>>>)
        return 0;
    else if constexpr (takes_braces<T, Bases, types<a_base_of<T, true>>>)
        return without_bases<T, Count, Bases + 1>();
    else
        return Count - Bases;
}

// A value fills any member, but only one element of an array.
template <class T, int N = 1> constexpr int count_values()
{
    if constexpr (N > most_members)
        return 0;
    else if constexpr (takes_values<T, N> && !takes_values<T, N + 1>)
        return N;
    else
        return count_values<T, N + 1>();
}

// Whether the member that begins at value `At` is an array of `Length`, whose elements need values.
// A constructor that took as many would leave room for one more after it.
template <class T, int At, int Length, int After> constexpr bool is_array_of_values()
{
    if constexpr (Length > 1 && takes_array<T, At, Length, After>)
        return !takes_array<T, At, Length, After + 1>;
    else
        return false;
}

// How many values are left after the member that begins at value `At`. Braces there fill all of it.
template <class T, int Values, int At, int After = Values - At - 1> constexpr int values_after()
{
    if constexpr (After < 0)
        return Values - At - 1;
    else if constexpr (takes_array<T, At, 0, After> ||
                       is_array_of_values<T, At, Values - At - After, After>())
        return After;
    else
        return values_after<T, Values, At, After - 1>();
}

template <class T, int Values, int At = 0> constexpr int members_among_values()
{
    if constexpr (At == Values)
        return 0;
    else
        return 1 + members_among_values<T, Values, Values - values_after<T, Values, At>()>();
}

template <class T, int Values> constexpr int members_without_bases()
{
    if constexpr (Values == 0)
        return 0;
    else
        return takes_values<T, Values, a_base_of<T, false>> ||
                       takes_values<T, Values, a_base_of<T, true>>
                   ? 0
                   : members_among_values<T, Values>();
}

template <class T, class = void> inline constexpr bool is_tuple_like = false;
template <class T>
inline constexpr bool is_tuple_like<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

template <class T> constexpr int count_members()
{
    if constexpr (!std::is_aggregate_v<T> || std::is_union_v<T> || is_tuple_like<T>)
        return 0;
    else if constexpr (count_braces<T>() > 0)
        return without_bases<T, count_braces<T>()>();
    else
        return members_without_bases<T, count_values<T>()>();
}

// ---- For the other headers ----------------------------------------------------------------------

template <class T> inline constexpr int member_count = count_members<T>();

// Calls visit(members...), and returns their declared types.
template <class T, class Visitor> auto visit_members(const T &object, Visitor visit)
{
    return arity<member_count<T>>::bind(object, visit);
}

struct ignore_members {
    template <class... Members> void operator()(const Members &.../*members*/) const
    {
    }
};
template <class T>
using member_types = decltype(visit_members(std::declval<const T &>(), ignore_members{}));

template <class T, int N, class Union> constexpr bool is_member()
{
    if constexpr (takes_braces<T, N, types<Union>>)
        return !takes_braces<T, N, types<nothing>>;
    else
        return false;
}
template <class T, class Union, int... N>
constexpr bool has_among(std::integer_sequence<int, N...> /*all*/)
{
    return (is_member<T, N, Union>() || ...);
}

// A binding cannot name the members of an anonymous union, and fails outright if there is one.
// `Union` is a_union or an_anonymous_union.
template <class T, class Union>
inline constexpr bool
    has_union = has_among<T, Union>(std::make_integer_sequence<int, member_count<T>>{});

} // namespace ferry::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif
