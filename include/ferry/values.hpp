// From a type to its lines. Members are described in line with the object that holds them, and only
// a link starts a description of its own.
#ifndef FERRY_VALUES_HPP
#define FERRY_VALUES_HPP

#include "containers.hpp"
#include "derived.hpp"
#include "walk.hpp"

#include <cstdio>

namespace ferry::detail
{

template <class T> void run_describe(lines &out, const T &value)
{
    constexpr bool is_only_a_vtable = std::is_polymorphic_v<T> && sizeof(T) == word;
    static_assert(has_describe<T> || is_only_a_vtable,
                  "ferry: a class with virtual functions and data needs a describe(ferry::walk &, "
                  "T &) of its own, which is empty if it has no pointers");
    if constexpr (has_describe<T>) {
        lines own = out.within<T>();
        walk w(own);
        lookup::call(w, const_cast<T &>(value));
    }
}

template <class T, class Declared = member_types<T>> struct aggregate_visitor;
template <class T, class... Declared> struct aggregate_visitor<T, types<Declared...>> {
    lines &out;

    template <class... Members> void operator()(const Members &...members) const
    {
        lines own = out.within<T>();
        ((own.where.number++, describe_member<Declared>(own, members)), ...);
    }
};

template <class T> void describe_by_kind(lines &out, const T &value)
{
    constexpr kind is = kind_of<T>;
    static_assert(
        is != kind::pointer,
        "ferry: a raw pointer does not say what it leads to; give its class a "
        "describe(ferry::walk &w, T &self), with w.one(p), w.many(p, count), w.inside(p), "
        "w.string(p) or w.host_only(p)");
    static_assert(
        is != kind::unknown && is != kind::incomplete,
        "ferry: this class is closed to ferry, which reads only aggregates with no data in a base "
        "and no anonymous union; give it a describe(ferry::walk &w, T &self), or "
        "ferry::plain_data<T> if it has no pointers, or leave it out with w.host_only(member)");
    if constexpr (is == kind::described)
        run_describe(out, value);
    else if constexpr (is == kind::c_type)
        out.note<site<FERRY_SITE_INCLUDE, T, T>>(detail::at(value, 0));
    else if constexpr (is == kind::polymorphic)
        describe_polymorphic(out, value);
    else if constexpr (is == kind::standard)
        describe_standard(out, value);
    else if constexpr (is == kind::aggregate)
        visit_members(value, aggregate_visitor<T>{out});
    else if constexpr (is == kind::array)
        for (const auto &element : value)
            describe_value(out, element);
}

// A constant or an input is put under its block whole. A result's links must not be zeroed, so only
// the plain data between them is.
template <class T> void describe_value(lines &out, const T &value)
{
    const ferry_site_kind block = out.block;
    if (block != no_block && (block != FERRY_SITE_RESULT || is_plain<T>)) {
        if constexpr (!std::is_empty_v<T>)
            out.note<site<FERRY_SITE_VALUE, T, T>>(detail::at(value, 0));
        out.block = no_block;
    }
    if constexpr (!is_plain<T>)
        describe_by_kind(out, value);
    out.block = block;
}

// ---- What the library calls ---------------------------------------------------------------------

FERRY_OUT_OF_LINE_ inline void fail_with_exception(ferry_walk *engine, const char *type)
{
    const ferry_site in_describe = {nullptr,      1, 1, FERRY_SITE_VALUE, 0, nullptr, type,
                                    "describe()", 0};
    char cause[256] = "threw an exception";
    try {
        throw;
    } catch (const walk_ended &) {
        return;
    } catch (const std::exception &thrown) {
        (void)std::snprintf(cause, sizeof cause, "threw an exception: %s", thrown.what());
    } catch (...) { // NOLINT(bugprone-empty-catch): it has nothing more to tell
    }
    ferry_walk_fail_(engine, &in_describe, cause);
}

// No exception may pass through the library.
template <class T, class Body> void run_lines(ferry_walk *engine, const void *object, Body body)
{
    try {
        uint64_t slots[FERRY_PLANES_ / 2] = {};
        lines out{engine, slots, object, sizeof(T), {name_of<T>.text, nullptr, 0}};
        body(out, *static_cast<const T *>(object));
        ferry_walk_finish_(engine, slots);
    } catch (...) {
        fail_with_exception(engine, name_of<T>.text);
    }
}

template <class T> void describe_object(ferry_walk *engine, void *object)
{
    run_lines<T>(engine, object, [](lines &out, const T &value) {
        if constexpr (std::is_polymorphic_v<T>)
            describe_dynamic(out, value);
        else
            describe_by_kind(out, value);
    });
}

template <class T> void describe_small(ferry_walk *engine, void *object)
{
    describe_object<T>(engine, object);
}

template <class Base, class T> constexpr bool is_described_base()
{
    if constexpr (!std::is_same_v<Base, T> && std::is_convertible_v<T *, Base *>)
        return has_describe<Base>;
    else
        return false;
}

template <class Base, class T> void describe_if_base(lines &out, const T &value)
{
    if constexpr (is_described_base<Base, T>())
        run_describe<Base>(out, value);
}

template <class T, class... Listed> void describe_listed(ferry_walk *engine, void *object)
{
    run_lines<T>(engine, object, [](lines &out, const T &value) {
        constexpr bool adds_no_pointer =
            ((is_described_base<Listed, T>() && sizeof(T) == sizeof(Listed) &&
              alignof(Listed) == word) ||
             ...);
        (describe_if_base<Listed>(out, value), ...);
        if constexpr (has_describe<T> || !adds_no_pointer)
            run_describe(out, value);
    });
}

} // namespace ferry::detail

#endif
