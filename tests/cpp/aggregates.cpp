// Types that need no description, and the mirror that sends them.
#include <complex>

#include "test.hpp"

namespace
{

using ferry::detail::is_plain;
using ferry::detail::member_count;
using numbers = std::vector<int>;

struct tag {
};
struct needs_value {
    explicit needs_value(short given) : value(given)
    {
    }
    short value;
};
class hides_pointer
{
    [[maybe_unused]] int *hidden_ = nullptr;
};
class promised
{
    [[maybe_unused]] double hidden_ = 0;
};

struct with_arrays {
    char name[5000];
    numbers grid[2][3];
    std::string one[1];
};
struct with_values {
    std::string names[2];
    needs_value id;
    float origin[3];
    std::unique_ptr<int> owner;
    std::optional<numbers> maybe;
};
struct needs_two {
    needs_two(short first, short second) : values{first, second}
    {
    }
    short values[2];
};
struct with_arrays_of_values {
    needs_value ids[3];
    needs_two single, grid[2][2];
    numbers after, last;
};
struct with_default {
    numbers first;
    needs_value id{7};
    numbers last;
};
struct with_empty_base : tag {
    std::true_type empty;
    numbers values;
};
struct with_full_base : with_empty_base {
    numbers more;
};
struct with_bits {
    unsigned low : 3, high : 5;
    const numbers values;
};
struct with_union {
    union {
        short whole;
        char parts[2];
    };
};
struct promised_union {
    union {
        double real;
        int64_t whole;
    };
};
struct takes_any {
    takes_any() = default;
    template <class T> takes_any(T /*ignored*/)
    {
    }
    short value = 0;
};
struct with_unions_that_bind {
    promised_union held;
    takes_any greedy;
    union {
        short whole;
        char parts[2];
    } named;
    numbers values;
};
#pragma pack(push, 2)
struct packed {
    short flag;
    int *pointer;
};
class packed_owner
{
    std::vector<float> values;
};
#pragma pack(pop)

} // namespace

template <> inline constexpr bool ferry::plain_data<promised> = true;
template <> inline constexpr bool ferry::plain_data<promised_union> = true;

static_assert(member_count<with_arrays> == 3 && member_count<with_values> == 5);
static_assert(member_count<with_arrays_of_values> == 5);
static_assert(ferry::detail::kind_of<with_unions_that_bind> == ferry::detail::kind::aggregate);
static_assert(member_count<with_default> == 3 && member_count<with_empty_base> == 2);
static_assert(member_count<with_full_base> == 0, "a binding cannot reach both classes' members");
static_assert(is_plain<with_union> && is_plain<promised> && is_plain<std::complex<double>>);
static_assert(is_plain<std::pair<tag, std::optional<std::array<double, 2>>>>);
static_assert(!is_plain<hides_pointer> && !is_plain<packed> && !is_plain<std::string_view>);
static_assert(!is_plain<packed_owner>);

TEST(each_element_of_an_inline_array_is_described)
{
    with_arrays host{"first", {}, {long_text}};
    host.grid[1][2] = {1, 2, 3};
    auto mirror = ferry::send(cpu(), host);
    const with_arrays &sent = *mirror.root();
    assert_string_equal(sent.name, "first");
    assert_true(ferry::view(sent.grid[0][0]).empty());
    assert_ptr_equal(ferry::view(sent.grid[1][2]).data(), mirror.on_device(host.grid[1][2].data()));
    assert_sent(mirror, ferry::view(sent.one[0]).data());
}

TEST(unusual_members_do_not_hide_their_neighbours)
{
    struct {
        with_values values{
            {"a", long_text}, needs_value(1), {}, std::make_unique<int>(2), numbers{3}};
        with_default defaulted{{4}, needs_value(5), {6}};
        with_empty_base based{{}, {}, {7}};
        with_bits bits{1, 2, {8}};
    } host;
    auto mirror = ferry::send(cpu(), host);
    const auto &sent = *mirror.root();
    assert_sent(mirror, ferry::view(sent.values.names[1]).data());
    assert_sent(mirror, ferry::get(sent.values.owner));
    assert_sent(mirror, ferry::view(*ferry::get(sent.values.maybe)).data());
    assert_sent(mirror, ferry::view(sent.defaulted.last).data());
    assert_sent(mirror, ferry::view(sent.based.values).data());
    assert_sent(mirror, ferry::view(sent.bits.values).data());
    assert_int_equal(sent.bits.high, 2);
}

TEST(a_root_may_be_plain_const_or_an_array)
{
    int64_t number = 1;
    auto plain = ferry::send(cpu(), number);
    *plain.root() = 2;
    plain.pull();
    assert_int_equal(number, 2);

    static const numbers rows[2] = {{}, {3}};
    auto constant = ferry::send(cpu(), rows);
    assert_ptr_equal(ferry::view((*constant.root())[1]).data(), constant.on_device(rows[1].data()));
    constant.pull();
}

TEST(no_destructor_is_run)
{
    static int destroyed;
    struct counted {
        numbers values;
        ~counted()
        {
            destroyed++;
        }
    };
    std::vector<counted> host(3);
    ferry::send(cpu(), host).pull();
    assert_int_equal(destroyed, 0);
}

TEST(a_mirror_moves_and_keeps_its_device_open)
{
    static_assert(!std::is_copy_constructible_v<ferry::mirror<numbers>>);
    numbers host{1, 2};
    ferry::mirror<numbers> kept;
    for (int i = 0; i < 2; i++) {
        auto first = ferry::send(ferry::device("cpu"), host);
        kept = std::move(first);
    }
    ferry::view(*kept.root())[1] = 5;
    kept.pull();
    assert_int_equal(host[1], 5);
    assert_throws(ferry::mirror<numbers>().pull(), FERRY_ERROR_ARGUMENT, "NULL");
    assert_throws(ferry::device("abacus"), FERRY_ERROR_ARGUMENT, "abacus");
}

TEST(each_transfer_reaches_the_library)
{
    numbers host{1, 2, 3};
    ferry_send_options options{};
    options.track_changes = 1;
    auto mirror = ferry::send(cpu(), host, options);
    int *sent = mirror.on_device(host.data());
    assert_ptr_equal(mirror.on_host(sent), host.data());
    assert_true(mirror.footprint().device_bytes >= 3 * sizeof(int));

    host[0] = 10;
    sent[1] = 20;
    assert_throws(mirror.pull(), FERRY_ERROR_HOST_CHANGED, "");
    mirror.pull_changes();
    assert_true((host == numbers{10, 20, 3}));
    mirror.pull_overwriting();
    assert_int_equal(host[0], 1);

    host = {4, 5, 6};
    mirror.push_range(host.data(), sizeof(int));
    mirror.pull_range(&host[1], sizeof(int));
    assert_true(sent[0] == 4 && host[1] == 20 && sent[2] == 3);
    mirror.push_values();
    assert_int_equal(sent[2], 6);

    host.resize(100, 7);
    assert_throws(mirror.pull(), FERRY_ERROR_LINKS_CHANGED, "");
    mirror.push();
    assert_int_equal(ferry::view(*mirror.root())[99], 7);
}

TOPIC(aggregates, CASE(each_element_of_an_inline_array_is_described),
      CASE(unusual_members_do_not_hide_their_neighbours),
      CASE(a_root_may_be_plain_const_or_an_array), CASE(no_destructor_is_run),
      CASE(a_mirror_moves_and_keeps_its_device_open), CASE(each_transfer_reaches_the_library))
