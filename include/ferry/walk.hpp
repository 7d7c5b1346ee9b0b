// What a describe() function is written with.
//
//     friend void describe(ferry::walk &w, mesh &self)
//     {
//         w(self.name, self.faces);
//         w.many(self.points, self.point_count);
//     }
#ifndef FERRY_WALK_HPP
#define FERRY_WALK_HPP

#include "containers.hpp"

// As the walk's base, it makes argument-dependent lookup try the global namespace too.
struct ferry_global_ {
};

namespace ferry
{

// Each line means what ferry.h's macro of that name does. A `field` is the member itself.
class walk : ferry_global_
{
    template <class Field> using bare = ferry_internal::bare<Field>;
    using source = detail::source;

  public:
    explicit walk(detail::lines &out) : out_(out)
    {
    }

    // Members, and bases, whose types say it all.
    template <class... Members> void operator()(const Members &...members)
    {
        (detail::describe_value(out_, members), ...);
    }

    // The device sees zeros in their place, and a pull leaves them alone.
    template <class... Members> void host_only(const Members &...members)
    {
        (out_.host_only<0, (std::is_empty_v<Members> ? 0 : sizeof(Members))>(members), ...);
    }

    // The one in ferry_send_options.
    [[nodiscard]] void *context() const
    {
        return out_.engine->context;
    }

    // ---- Links that are followed, in a raw pointer, a unique_ptr or a shared_ptr ----------------

    template <class Field> void one(Field &&field, source at = source())
    {
        if constexpr (is_link<Field>())
            objects<FERRY_SITE_ONE>(field, 1, at);
    }
    template <class Field, class Count> void many(Field &&field, Count count, source at = source())
    {
        if constexpr (is_link<Field>())
            objects<FERRY_SITE_MANY>(field, counted(count), at);
    }
    template <class Field, class Count> void array(Field &&field, Count count, source at = source())
    {
        if constexpr (is_link<Field>())
            if constexpr (has_size<target<Field>>())
                link<FERRY_SITE_ARRAY, target<Field>>(field, counted(count), at);
    }
    template <class T, class Allocator>
    void array(const std::vector<T, Allocator> &vector, source at = source())
    {
        detail::lines out = written(at);
        detail::describe_standard<FERRY_SITE_ARRAY>(out, vector);
    }
    template <class Field, class Count> void bytes(Field &&field, Count size, source at = source())
    {
        if constexpr (is_link<Field>())
            link<FERRY_SITE_BYTES, char>(field, counted(size), at);
    }
    template <class Field> void string(Field &&field, source at = source())
    {
        if constexpr (is_link<Field>()) {
            static_assert(std::is_void_v<target<Field>> || is_char<target<Field>>,
                          "ferry: the field does not point to a char type; use w.many(p, count)");
            link<FERRY_SITE_STRING, char>(field, 1, at);
        }
    }

    // ---- Other raw pointers ---------------------------------------------------------------------

    template <class Field> void inside(Field &&field, source at = source())
    {
        if constexpr (is_raw<Field>())
            written(at).inside<bare<Field>>(detail::at(field, 0));
    }
    template <class Field> void out(Field &&field, source at = source())
    {
        if constexpr (is_raw<Field>())
            note<FERRY_SITE_OUT>(field, 0, at);
    }
    template <class Field, class Value> void set(Field &&field, Value value, source at = source())
    {
        if constexpr (is_word<Field>())
            note<FERRY_SITE_SET>(field, (int64_t)(uintptr_t)value, at);
    }
    template <class Field> void keep(Field &&field, source at = source())
    {
        if constexpr (is_word<Field>())
            note<FERRY_SITE_KEEP>(field, 0, at);
    }
    template <class Field, class Count>
    void scratch(Field &&field, Count count, source at = source())
    {
        owned<FERRY_SITE_SCRATCH, Field>(field, counted(count), at);
    }
    template <class Field, class Count>
    void resident(Field &&field, Count count, source at = source())
    {
        owned<FERRY_SITE_RESIDENT, Field>(field, counted(count), at);
    }

    // ---- Memory that no field leads to ----------------------------------------------------------

    template <class T, class Count = int>
    void include(const T *address, Count count = 1, source at = source())
    {
        constexpr auto kind = detail::is_plain<T> ? FERRY_SITE_INCLUDE_BYTES : FERRY_SITE_INCLUDE;
        if (address)
            written(at).note<detail::site<kind, T, T>>(address, counted(count));
    }
    template <class Count> void include_bytes(const void *address, Count size, source at = source())
    {
        if (address)
            written(at).note<detail::site<FERRY_SITE_INCLUDE_BYTES, char>>(address, counted(size));
    }

    // ---- Directions. Each part is a member, or a lambda of further lines. -----------------------

    template <class... Parts> void constant(const Parts &...parts)
    {
        block<FERRY_SITE_CONSTANT>(parts...);
    }
    template <class... Parts> void input(const Parts &...parts)
    {
        block<FERRY_SITE_INPUT>(parts...);
    }
    template <class... Parts> void result(const Parts &...parts)
    {
        static_assert((may_be_result<Parts>() && ...),
                      "ferry: a result holds plain data only; leave these elements two-way, or "
                      "give them a describe() with w.result for their plain members");
        block<FERRY_SITE_RESULT>(parts...);
    }

    // In such a lambda, puts a plain member under the block. So does w(member).
    template <class Member> void value(const Member &member)
    {
        (*this)(member);
    }

  private:
    // ---- Checks. Each returns whether to go on, so that a mistake gives one message. ------------

    template <class Field> struct owner : std::false_type {
        using element_type = std::remove_pointer_t<Field>;
    };
    template <class T, class Deleter> struct owner<std::unique_ptr<T, Deleter>> : std::true_type {
        using element_type = std::remove_extent_t<T>;
    };
    template <class T> struct owner<std::shared_ptr<T>> : std::true_type {
        using element_type = std::remove_extent_t<T>;
    };
    template <class Field>
    using target = std::remove_cv_t<typename owner<bare<Field>>::element_type>;

    template <class T>
    static constexpr bool is_char = std::is_same_v<T, char> || std::is_same_v<T, signed char> ||
                                    std::is_same_v<T, unsigned char>;

    template <class Field> static constexpr bool is_member()
    {
        static_assert(std::is_lvalue_reference_v<Field>,
                      "ferry: the field is a temporary; name the member itself, or write w(v) for "
                      "a container");
        return std::is_lvalue_reference_v<Field>;
    }
    template <class Field> static constexpr bool is_raw()
    {
        static_assert(
            std::is_pointer_v<bare<Field>>,
            "ferry: the field is not a pointer; write w(member) for an array or a container");
        if constexpr (std::is_pointer_v<bare<Field>>)
            return is_member<Field>();
        else
            return false;
    }
    template <class Field> static constexpr bool is_link()
    {
        if constexpr (owner<bare<Field>>::value)
            return is_member<Field>();
        else
            return is_raw<Field>();
    }
    template <class Field> static constexpr bool is_word()
    {
        if constexpr (std::is_integral_v<bare<Field>> && sizeof(Field) == detail::word)
            return is_member<Field>();
        else
            return is_raw<Field>();
    }
    template <class Element> static constexpr bool has_size()
    {
        static_assert(detail::is_complete<Element>,
                      "ferry: the elements have no known size; use w.bytes(p, size)");
        return detail::is_complete<Element>;
    }

    // The library checks the lines of a lambda or a class.
    template <class Part> static constexpr bool may_be_result()
    {
        if constexpr (detail::standard<Part>::value)
            return leads_to_plain(typename detail::standard<Part>::inline_types{});
        else
            return true;
    }
    template <class... Inline>
    static constexpr bool leads_to_plain(detail::types<Inline...> /*all*/)
    {
        return ((!std::is_pointer_v<Inline> ||
                 detail::is_plain<std::remove_extent_t<std::remove_pointer_t<Inline>>>)&&...);
    }

    // One that is too large turns negative, and is refused like one.
    template <class Count> static int64_t counted(Count count)
    {
        constexpr bool is_integer = std::is_integral_v<Count> || std::is_enum_v<Count>;
        static_assert(
            is_integer,
            "ferry: the count is not an integer; for a pair of pointers, write end - begin");
        if constexpr (is_integer)
            return static_cast<int64_t>(count);
        else
            return 0;
    }

    // ---- Lines ----------------------------------------------------------------------------------

    [[nodiscard]] detail::lines written(source at) const
    {
        return {
            out_.engine, out_.slots, out_.object, out_.size, {out_.where.type, at.file, at.line},
            out_.block};
    }

    template <class Field> static const void *slot_of(detail::lines &out, const Field &field)
    {
        if constexpr (owner<Field>::value)
            return detail::describe_owner(out, field);
        else
            return detail::at(field, 0);
    }

    template <ferry_site_kind Kind, class Field>
    void objects(const Field &field, int64_t count, source at)
    {
        detail::lines out = written(at);
        out.objects<Kind, bare<Field>, target<Field>>(slot_of(out, field), count);
    }
    template <ferry_site_kind Kind, class Element, class Field>
    void link(const Field &field, int64_t count, source at)
    {
        detail::lines out = written(at);
        out.link<Kind, bare<Field>, Element>(slot_of(out, field), count);
    }
    template <ferry_site_kind Kind, class Element = char, class Field>
    void note(const Field &field, int64_t value, source at)
    {
        written(at).note<detail::site<Kind, bare<Field>, Element>>(detail::at(field, 0), value);
    }
    template <ferry_site_kind Kind, class Field> void owned(Field &field, int64_t count, source at)
    {
        if constexpr (is_raw<Field>())
            if constexpr (has_size<target<Field>>())
                note<Kind, target<Field>>(field, count, at);
    }

    template <ferry_site_kind Kind, class... Parts> void block(const Parts &...parts)
    {
        const int entered = ferry_walk_block_(out_.engine, Kind, out_.where.type, nullptr, 0);
        if (entered < 0)
            throw detail::walk_ended{};
        const ferry_site_kind outer = std::exchange(out_.block, Kind);
        (run_part(parts), ...);
        out_.block = outer;
        ferry_walk_leave_(out_.engine, entered);
    }

    // A lambda with captures cannot be assigned, and one without is empty. A member that can be
    // called is seldom either.
    template <class Part> void run_part(const Part &part)
    {
        constexpr bool is_lambda =
            std::is_class_v<Part> && (!std::is_copy_assignable_v<Part> || std::is_empty_v<Part>);
        if constexpr (std::conjunction_v<std::bool_constant<is_lambda>,
                                         std::is_invocable<const Part &>>)
            part();
        else if constexpr (std::conjunction_v<std::bool_constant<is_lambda>,
                                              std::is_invocable<const Part &, walk &>>)
            part(*this);
        else
            (*this)(part);
    }

    detail::lines &out_;
};

} // namespace ferry

#endif
