// Classes with a describe() or a FERRY_TYPE.
#include <map>

#include "test.hpp"

struct c_rows {
    float *values;
};
FERRY_TYPE(c_rows, c_rows, r)
{
    FERRY_ARRAY(r->values, *(const int *)FERRY_CONTEXT);
}

namespace library
{
struct packet {
    int64_t length;
};
} // namespace library

// Outside its type's namespace.
static void describe(ferry::walk &w, library::packet &self)
{
    w.include(&self.length + 1);
    w.include_bytes(&self.length + 2, self.length);
}

namespace
{

using numbers = std::vector<int>;

template <class T> class buffer
{
  public:
    explicit buffer(size_t size)
        : data_(std::make_unique<T[]>(size)), cursor_(&data_[1]), size_(size)
    {
    }
    [[nodiscard]] T *cursor() const
    {
        return cursor_;
    }

  private:
    friend void describe(ferry::walk &w, buffer &self)
    {
        w.many(self.data_, self.size_);
        w.inside(self.cursor_);
    }

    std::unique_ptr<T[]> data_;
    T *cursor_;
    size_t size_;
};

struct node {
    int value;
    node *next;
};

struct everything {
    node *one;
    std::vector<node *> table;
    const char *text;
    void *blob;
    node *found;
    void *handle, *marker;
    float *work, *cache;
    std::map<int, int> index;
    char flag, secret;
    node *unlinked;
};
void describe(ferry::walk &w, everything &self)
{
    w.one(self.one);
    w.array(self.table);
    for (node *&each : self.table)
        w.one(each);
    w.string(self.text);
    w.bytes(self.blob, 3);
    w.out(self.found);
    w.keep(self.handle);
    w.set(self.marker, 42);
    w.scratch(self.work, 4);
    w.resident(self.cache, 4);
    w.host_only(self.index, self.secret, self.unlinked);
    w.include(self.unlinked);
}

// It comes after its use.
void describe(ferry::walk &w, const node &self)
{
    w.one(self.next);
}

struct run {
    numbers mesh{1};
    struct {
        int step = 1;
        std::string name = "a";
    } settings;
    numbers answers{7};
    int total = 7, count = 1;
    int *queries = nullptr;
    int both_ways = 1;
};
void describe(ferry::walk &w, run &self)
{
    w.constant(self.mesh);
    w.input(self.settings, [&] { w.many(self.queries, self.count); });
    w.result([&self](ferry::walk &inner) { inner(self.answers); }, self.total);
}

struct labels {
    std::string brief = "ab", lengthy = long_text;
};
void describe(ferry::walk &w, labels &self)
{
    w.result(self.brief, self.lengthy);
}

struct counted {
    int *values;
    int count;
};
constexpr int line_of_many = __LINE__ + 3;
void describe(ferry::walk &w, counted &self)
{
    w.many(self.values, self.count);
    assert_true(self.count >= 0);
}

struct thrower {
    int what;
    std::unique_ptr<int> weight = std::make_unique<int>();
};
void describe(ferry::walk &w, thrower &self)
{
    if (self.what == 1)
        throw std::out_of_range("no such 100% thing");
    if (self.what == 2)
        throw 2;
    w(self.weight);
}

} // namespace

TEST(a_template_describes_its_private_members)
{
    std::vector<buffer<std::string>> host;
    *host.emplace_back(2).cursor() = long_text;
    auto mirror = ferry::send(cpu(), host);
    const std::string *sent = ferry::view(*mirror.root())[0].cursor();
    assert_sent(mirror, ferry::view(*sent).data());
    assert_true(text_of(*sent) == long_text);
}

TEST(each_line_means_what_its_macro_does)
{
    std::vector<std::unique_ptr<node>> nodes(4);
    for (size_t i = 0; i < nodes.size(); i++)
        nodes[i] = std::make_unique<node>(node{static_cast<int>(i), nullptr});
    nodes[0]->next = nodes[1].get();
    char blob[] = "xyz";
    everything host{nodes[0].get(),
                    {nodes[2].get(), nullptr},
                    "text",
                    blob,
                    nullptr,
                    &host,
                    &host,
                    nullptr,
                    nullptr,
                    {{1, 2}},
                    'f',
                    's',
                    nodes[3].get()};
    auto mirror = ferry::send(cpu(), host);
    everything &sent = *mirror.root();
    assert_sent(mirror, sent.one->next);
    assert_sent(mirror, ferry::view(sent.table)[0]);
    assert_sent(mirror, sent.text + 4);
    assert_ptr_equal(sent.blob, mirror.on_device(blob));
    assert_true(sent.handle == &host && reinterpret_cast<uintptr_t>(sent.marker) == 42);
    assert_true(sent.work[3] == 0 && mirror.target(&host.cache) == sent.cache);
    assert_true(sent.flag == 'f' && sent.secret == 0 && !sent.unlinked);
    assert_int_equal(mirror.on_device(host.unlinked)->value, 3);

    sent.found = ferry::view(sent.table)[1] = sent.one;
    sent.cache[0] = sent.work[0] = 1;
    sent.secret = 'x';
    host.index[3] = 4;
    mirror.pull();
    assert_true(host.found == host.one && host.table[1] == host.one);
    assert_true(host.secret == 's' && host.index.size() == 2 && host.marker == &host && !host.work);
    mirror.push();
    assert_true(mirror.root()->cache[0] == 1 && mirror.root()->work[0] == 0);
}

TEST(plain_memory_may_be_included)
{
    struct {
        library::packet head;
        int64_t rest[4];
    } host{{8}, {1, 2, 3, 4}};
    auto mirror = ferry::send(cpu(), host.head);
    assert_int_equal(*mirror.on_device(&host.rest[1]), 2);
    assert_null(mirror.on_device(&host.rest[3]));
}

TEST(directions_take_members_and_lambdas)
{
    const auto query = std::make_unique<int>(1);
    run host;
    host.queries = query.get();
    auto mirror = ferry::send(cpu(), host);
    run *sent = mirror.root();
    assert_true(ferry::view(sent->answers)[0] == 0 && sent->total == 0);

    ferry::view(sent->answers)[0] = sent->total = sent->both_ways = 2;
    host.mesh[0] = host.settings.step = *query = host.total = 3;
    host.settings.name[0] = 'b';
    mirror.pull();
    assert_true(host.answers[0] == 2 && host.total == 2 && host.both_ways == 2);
    assert_true(host.mesh[0] == 3 && host.settings.step == 3 && *query == 3);

    mirror.push();
    sent = mirror.root();
    assert_true(sent->settings.step == 3 && text_of(sent->settings.name) == "b" &&
                *sent->queries == 3);
    assert_true(ferry::view(sent->mesh)[0] == 1 && ferry::view(sent->answers)[0] == 2);
}

TEST(a_string_of_any_length_may_be_a_result)
{
    labels host;
    auto mirror = ferry::send(cpu(), host);
    const auto brief = ferry::view(mirror.root()->brief);
    const auto lengthy = ferry::view(mirror.root()->lengthy);
    assert_true(brief.size() == 2 && brief[0] == 0 && brief[1] == 0 && lengthy[0] == 0);
    brief[0] = lengthy[0] = 'x';
    host.brief[0] = host.lengthy[0] = 'y';
    mirror.pull();
    assert_true(host.brief == std::string("x\0", 2) && host.lengthy[0] == 'x');
}

TEST(a_ferry_type_is_found_and_gets_the_context)
{
    std::vector<float> values{1, 2, 3, 4, 5, 6};
    struct {
        int id;
        c_rows embedded;
        std::vector<c_rows> many;
    } host{1, {values.data()}, {{&values[4]}}};
    int count = 2;
    ferry_send_options options{};
    options.context = &count;
    auto mirror = ferry::send(cpu(), host, options);
    assert_sent(mirror, mirror.root()->embedded.values + 1);
    assert_sent(mirror, ferry::view(mirror.root()->many)[0].values + 1);
    assert_null(mirror.on_device(&values[3]));
}

TEST(an_error_names_the_line_and_ends_the_description)
{
    int value = 0;
    std::pair<int, counted> host{0, {&value, -1}};
    assert_throws(ferry::send(cpu(), host), FERRY_ERROR_DESCRIPTION, "counted (", "negative",
                  "describe.cpp:" + std::to_string(line_of_many));
}

TEST(an_exception_fails_the_send_from_any_thread)
{
    std::vector<thrower> host(100000);
    ferry_send_options options{};
    options.threads = 4;
    for (const size_t at : {size_t{0}, host.size() / 2, host.size() - 1}) {
        host[at].what = 1;
        assert_throws(ferry::send(cpu(), host, options), FERRY_ERROR_DESCRIPTION, "thrower",
                      "no such 100% thing");
        host[at].what = 0;
    }
    assert_int_equal(ferry_device_usage(cpu().get(), FERRY_MEMORY_DEVICE).blocks, 0);

    auto mirror = ferry::send(cpu(), host, options);
    host[7].what = 2;
    assert_throws(mirror.push(), FERRY_ERROR_DESCRIPTION, "threw an exception");
}

TOPIC(describe, CASE(a_template_describes_its_private_members),
      CASE(each_line_means_what_its_macro_does), CASE(plain_memory_may_be_included),
      CASE(directions_take_members_and_lambdas), CASE(a_string_of_any_length_may_be_a_result),
      CASE(a_ferry_type_is_found_and_gets_the_context),
      CASE(an_error_names_the_line_and_ends_the_description),
      CASE(an_exception_fails_the_send_from_any_thread))
