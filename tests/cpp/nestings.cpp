// Seeded round trips of nestings. The compiler draws the types, and the test their contents.
#include "support/dice.h"
#include "test.hpp"

// NOLINTBEGIN(misc-no-recursion): a tree of known depth

namespace
{

template <class A, class B> struct record {
    char flag;
    A first;
    B rest[2];
};

template <class T> struct is {
    using type = T;
};

template <uint32_t Seed, int Depth> constexpr auto draw();
template <uint32_t Seed, int Depth> using nesting = typename decltype(draw<Seed, Depth>())::type;

template <uint32_t Seed, int Depth> constexpr auto draw()
{
    constexpr uint32_t next = Seed * 1664525U + 1013904223U, choice = (next >> 16) % 8;
    if constexpr (Depth == 0)
        return is < std::conditional_t <
               choice<4, std::string, std::conditional_t<choice<6, char, int64_t>>>{};
    else if constexpr (choice < 2)
        return is<std::vector<nesting<next, Depth - 1>>>{};
    else if constexpr (choice == 2)
        return is<std::array<nesting<next, Depth - 1>, 2>>{};
    else if constexpr (choice == 3)
        return is<std::optional<nesting<next, Depth - 1>>>{};
    else if constexpr (choice == 4)
        return is<std::unique_ptr<nesting<next, Depth - 1>>>{};
    else if constexpr (choice == 5)
        return is<std::shared_ptr<nesting<next, Depth - 1>>>{};
    else if constexpr (choice == 6)
        return is<std::pair<nesting<next, Depth - 1>, nesting<~next, 0>>>{};
    else
        return is<record<nesting<~next, 0>, nesting<next, Depth - 1>>>{};
}

template <class T, template <class...> class Template> constexpr bool is_a = false;
template <class... Parts, template <class...> class Template>
constexpr bool is_a<Template<Parts...>, Template> = true;
template <class T>
constexpr bool is_holder =
    is_a<T, std::optional> || is_a<T, std::unique_ptr> || is_a<T, std::shared_ptr>;

// Calls `see` on each part of a value, outermost first. On the host it goes by the containers' own
// members, and on the device by ferry's.
template <bool OnDevice, class T, class See> void tour(T &value, See &see)
{
    see(value);
    if constexpr (is_a<T, std::pair>) {
        tour<OnDevice>(value.first, see);
        tour<OnDevice>(value.second, see);
    } else if constexpr (is_a<T, record>) {
        tour<OnDevice>(value.flag, see);
        tour<OnDevice>(value.first, see);
        for (auto &element : value.rest)
            tour<OnDevice>(element, see);
    } else if constexpr (is_holder<T>) {
        if (auto *held = OnDevice ? ferry::get(value) : value ? &*value : nullptr)
            tour<OnDevice>(*held, see);
    } else if constexpr (!std::is_integral_v<T>) {
        for (auto &element :
             OnDevice ? ferry::view(value) : ferry::range(value.data(), value.size()))
            tour<OnDevice>(element, see);
    }
}

struct filler {
    dice rolls;

    template <class T> void operator()(T &value)
    {
        if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(dice_below(&rolls, 100));
        } else if constexpr (is_a<T, std::vector> || is_a<T, std::basic_string>) {
            value.reserve(dice_one_in(&rolls, 3) ? 50 : 0);
            value.resize(dice_below(&rolls, is_a<T, std::vector> ? 5 : 30));
        } else if constexpr (is_holder<T>) {
            if (dice_one_in(&rolls, 4))
                value.reset();
            else if constexpr (is_a<T, std::optional>)
                value.emplace();
            else
                value = std::make_unique<typename T::element_type>();
        }
    }
};

// Notes each number and where it is, and then adds to it.
struct census {
    int addend = 0;
    std::vector<int64_t> numbers;
    std::vector<const void *> places;

    template <class T> void operator()([[maybe_unused]] T &value)
    {
        if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(value + addend);
            numbers.push_back(value);
            places.push_back(&value);
        }
    }
};

void expect_mirrored(const ferry_mirror *mirror, const census &host, const census &sent)
{
    assert_int_equal(host.numbers.size(), sent.numbers.size());
    for (size_t i = 0; i < host.numbers.size(); i++) {
        assert_int_equal(sent.numbers[i], host.numbers[i] + 1);
        assert_ptr_equal(sent.places[i], ferry_on_device(mirror, host.places[i]));
    }
}

// Each round refills what the last one pulled, so the host's containers must still be sound.
template <uint32_t Seed> void round_trips()
{
    std::array<nesting<Seed, 4>, 3> host{};
    auto mirror = ferry::send(cpu(), host);
    filler fill{{Seed}};
    for (int round = 0; round < 40; round++) {
        tour<false>(host, fill);
        mirror.push();
        census before, sent, after;
        sent.addend = 1;
        tour<false>(host, before);
        tour<true>(*mirror.root(), sent);
        expect_mirrored(mirror.get(), before, sent);
        mirror.pull();
        tour<false>(host, after);
        assert_true(after.numbers == sent.numbers && after.places == before.places);
    }
}

template <uint32_t... Seeds>
void round_trips_of(std::integer_sequence<uint32_t, Seeds...> /*seeds*/)
{
    (round_trips<Seeds * 2654435761U>(), ...);
}

} // namespace

// NOLINTEND(misc-no-recursion)

TEST(random_nestings_come_back)
{
    round_trips_of(std::make_integer_sequence<uint32_t, 12>{});
}

TOPIC(nestings, CASE(random_nestings_come_back))
