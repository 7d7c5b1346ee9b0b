// The standard library's types.
#include "test.hpp"

namespace
{

using numbers = std::vector<int>;

template <class T> struct counting_allocator {
    using value_type = T;
    int *count;

    explicit counting_allocator(int *counter) : count(counter)
    {
    }
    template <class U>
    explicit counting_allocator(const counting_allocator<U> &other) : count(other.count)
    {
    }
    T *allocate(size_t n)
    {
        ++*count;
        return std::allocator<T>().allocate(n);
    }
    void deallocate(T *block, size_t n)
    {
        --*count;
        std::allocator<T>().deallocate(block, n);
    }
    bool operator==(const counting_allocator &other) const
    {
        return count == other.count;
    }
    bool operator!=(const counting_allocator &other) const
    {
        return count != other.count;
    }
};

struct ring {
    int value;
    std::shared_ptr<ring> next;
};

template <class String> void round_trip_each_length(bool only_changes)
{
    std::vector<String> host;
    for (size_t length = 0; length < 40; length++)
        host.emplace_back(length, 'a');
    host.emplace_back(3, 'a').reserve(100);
    ferry_send_options how{};
    how.track_changes = only_changes;
    auto mirror = ferry::send(cpu(), host, how);
    for (size_t i = 0; i < host.size(); i++) {
        const auto characters = ferry::view(ferry::view(*mirror.root())[i]);
        assert_ptr_equal(characters.data(), mirror.on_device(host[i].data()));
        assert_int_equal(characters.size(), host[i].size());
        assert_int_equal(*characters.end(), 0);
        for (auto &character : characters)
            character++;
    }
    only_changes ? mirror.pull_changes() : mirror.pull();
    for (String &text : host) {
        assert_true(text == String(text.size(), 'b'));
        text.append(50, 'c');
    }
}

// The kernel gives `first` the bytes of `second`, and changes a plain value too.
template <class T> void refuse_assignment(T first, T second)
{
    struct {
        T first, second;
        int value;
    } host{std::move(first), std::move(second), 1};
    ferry_send_options how{};
    how.track_changes = 1;
    auto mirror = ferry::send(cpu(), host, how);
    copy_bytes(mirror.root()->first, mirror.root()->second);
    mirror.root()->value = 2;
    assert_throws(mirror.pull(), FERRY_ERROR_CONTAINER_CHANGED, "");
    assert_throws(mirror.pull_changes(), FERRY_ERROR_CONTAINER_CHANGED, "");
    assert_int_equal(host.value, 1);
}

} // namespace

TEST(strings_of_each_length_come_back)
{
    round_trip_each_length<std::string>(false);
    round_trip_each_length<std::string>(true);
    round_trip_each_length<std::u32string>(false);
}

TEST(spare_capacity_is_kept_and_not_sent)
{
    std::array<numbers, 3> host{numbers{1, 2}, {}, {}};
    host[0].reserve(100000);
    host[1].reserve(100000);
    const int *const before = host[1].data();
    auto mirror = ferry::send(cpu(), host);
    assert_true(mirror.footprint().device_bytes < 4096);
    const auto sent = ferry::view(*mirror.root());
    assert_true(ferry::view(sent[1]).empty() && ferry::view(sent[2]).empty());
    assert_ptr_not_equal(ferry::view(sent[1]).data(), before);
    ferry::view(sent[0])[1] = 5;
    mirror.pull();
    assert_true((host[0] == numbers{1, 5}) && host[0].capacity() == 100000);
    assert_true(host[1].data() == before && host[1].empty() && host[1].capacity() == 100000);
}

TEST(shared_owners_and_cycles_are_sent_once)
{
    std::pair<std::shared_ptr<ring>, std::shared_ptr<const ring>> host;
    host.second = host.first = std::make_shared<ring>(ring{1, std::make_shared<ring>(ring{2, {}})});
    host.first->next->next = host.first;
    auto mirror = ferry::send(cpu(), host);
    ring *first = ferry::get(mirror.root()->first);
    assert_sent(mirror, first);
    assert_ptr_equal(ferry::get(mirror.root()->second), first);
    assert_ptr_equal(ferry::get(ferry::get(first->next)->next), first);
    ferry::get(first->next)->value = 3;
    const std::shared_ptr<ring> taken_meanwhile = host.first;
    mirror.pull();
    assert_int_equal(host.first->next->value, 3);
    assert_int_equal(taken_meanwhile.use_count(), 4);
    host.first->next->next.reset();
}

TEST(deleters_and_allocators_stay_on_the_host)
{
    int live = 1;
    {
        const auto release = [&live](const int *block) {
            live--;
            delete block;
        };
        struct {
            std::unique_ptr<int, decltype(release)> by_lambda;
            std::unique_ptr<int, void (*)(void *)> by_function;
            std::vector<int, counting_allocator<int>> values;
            std::basic_string<char, std::char_traits<char>, counting_allocator<char>> text;
        } host{{new int(1), release},
               {static_cast<int *>(calloc(1, sizeof(int))), free},
               {{3}, counting_allocator<int>(&live)},
               {long_text, counting_allocator<char>(&live)}};
        auto mirror = ferry::send(cpu(), host);
        assert_ptr_equal(ferry::get(mirror.root()->by_lambda),
                         mirror.on_device(host.by_lambda.get()));
        assert_null(mirror.root()->by_function.get_deleter());
        assert_null(mirror.root()->values.get_allocator().count);
        assert_null(mirror.root()->text.get_allocator().count);
        *ferry::get(mirror.root()->by_function) = ferry::view(mirror.root()->values)[0];
        ferry::view(mirror.root()->text)[0] = 'A';
        mirror.pull();
        assert_true(*host.by_function == 3 && host.text[0] == 'A');
    }
    assert_int_equal(live, 0);
}

TEST(an_optional_is_followed_only_if_it_has_a_value)
{
    struct {
        std::optional<numbers> full{{1}}, emptied{{2}};
        std::optional<double> plain;
    } host;
    host.emptied.reset();
    auto mirror = ferry::send(cpu(), host);
    assert_null(ferry::get(mirror.root()->emptied));
    assert_null(ferry::get(mirror.root()->plain));
    ferry::view(*ferry::get(mirror.root()->full))[0] = 4;
    mirror.root()->plain = 5;
    mirror.pull();
    assert_true(host.full == numbers{4} && !host.emptied && host.plain == 5);
}

TEST(a_pull_refuses_a_changed_container_and_writes_nothing)
{
    refuse_assignment(numbers{1}, numbers{2, 3});
    refuse_assignment(numbers{}, numbers{2});
    refuse_assignment(numbers{1}, numbers{});
    refuse_assignment<std::string>("short", long_text);
    refuse_assignment<std::string>(long_text, "short");
    refuse_assignment<std::string>("short", "tiny");
    refuse_assignment(std::make_unique<int>(1), std::make_unique<int>(2));
    refuse_assignment(std::make_shared<int>(1), std::shared_ptr<int>());
    refuse_assignment(std::optional<numbers>(), std::optional<numbers>(numbers{}));
}

TEST(a_refusal_names_the_member)
{
    struct basket {
        int id;
        numbers items;
    } host{1, {1, 2}};
    auto mirror = ferry::send(cpu(), host);
    numbers &sent = mirror.root()->items;
    int *const shorter = ferry::view(sent).end() - 1;
    memcpy(ferry::detail::at(sent, ferry::detail::layout<numbers>::end), &shorter, sizeof shorter);
    assert_throws(mirror.pull(), FERRY_ERROR_CONTAINER_CHANGED, "member 2 (std::", "basket");
}

TEST(an_audit_passes_over_what_a_short_string_has_left_behind)
{
#ifdef _WIN32
    skip();
#else
    const auto target = std::make_unique<int>();
    const void *const leftovers[] = {target.get(), target.get()};
    struct {
        uintptr_t number;
        std::string text;
    } host{0, {reinterpret_cast<const char *>(leftovers), 2 * sizeof(void *) - 1}};
    host.text.resize(1);
    setenv("FERRY_AUDIT", "1", 1);
    ferry::send(cpu(), host).pull();
    host.number = reinterpret_cast<uintptr_t>(&host);
    assert_throws(ferry::send(cpu(), host), FERRY_ERROR_AUDIT, "offset 0");
    unsetenv("FERRY_AUDIT");
#endif
}

TEST(a_span_leads_into_its_owner)
{
#ifdef __cpp_lib_span
    numbers values{1, 2, 3, 4};
    struct {
        std::span<int> all;
        std::span<const int, 2> last;
    } host{values, std::span(values).last<2>()};
    auto mirror = ferry::send(cpu(), host);
    assert_sent(mirror, ferry::view(mirror.root()->all).data());
    ferry::view(mirror.root()->all)[3] = 9;
    assert_int_equal(ferry::view(mirror.root()->last)[1], 9);
    mirror.pull();
    assert_int_equal(values[3], 9);
#else
    skip();
#endif
}

TOPIC(containers, CASE(strings_of_each_length_come_back), CASE(spare_capacity_is_kept_and_not_sent),
      CASE(shared_owners_and_cycles_are_sent_once), CASE(deleters_and_allocators_stay_on_the_host),
      CASE(an_optional_is_followed_only_if_it_has_a_value),
      CASE(a_pull_refuses_a_changed_container_and_writes_nothing), CASE(a_refusal_names_the_member),
      CASE(an_audit_passes_over_what_a_short_string_has_left_behind),
      CASE(a_span_leads_into_its_owner))
