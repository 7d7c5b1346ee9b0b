// ferry_bench cpp: ferry.hpp beside the C macros, and standard containers beside a hand-written
// flatten.
#include "bench.h"
#include "kernel.h"
#include "random.h"
#include "raw.h"

#include <algorithm>
#include <ferry.hpp>
#include <numeric>

namespace
{

constexpr size_t usual_size = 1000000, turns = 9;

template <class Body> double time_of(const Body &body)
{
    const double start = now();
    body();
    return now() - start;
}

template <class Body> double median_time(Body body)
{
    return median([](void *context) { return time_of(*static_cast<Body *>(context)); }, &body);
}

ferry_send_options on_threads(int threads)
{
    ferry_send_options how{};
    how.threads = threads;
    return how;
}

// ---- The same objects, described both ways ------------------------------------------------------

struct node {
    uint64_t key;
    node *left, *right;
};

void describe(ferry::walk &w, node &self)
{
    w.one(self.left);
    w.one(self.right);
}

FERRY_TYPE(node, node, n)
{
    FERRY_ONE(n->left, node);
    FERRY_ONE(n->right, node);
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a case need free nothing
node *build_tree(uint64_t first, uint64_t end)
{
    if (first == end)
        return nullptr;
    const uint64_t middle = first + (end - first) / 2;
    auto *made = new node{middle, nullptr, nullptr};
    made->left = build_tree(first, middle);
    made->right = build_tree(middle + 1, end);
    return made;
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void measure_tree(const void * /*data*/)
{
    const size_t size = unless_quick(usual_size);
    static node *const root = build_tree(0, size);
    const ferry::device device(take_turn());
    for (size_t i = 0; i < options.thread_count; i++) {
        const ferry_send_options how = on_threads(options.threads[i]);
        size_t bytes_in_c = 0, bytes_in_cpp = 0;
        const auto in_c = [&] {
            ferry_mirror *mirror = require_sent(ferry_send_with(device.get(), root, node, 1, &how));
            bytes_in_c = ferry_mirror_footprint(mirror).moved_bytes;
            require_ok(ferry_release(mirror));
        };
        const auto in_cpp = [&] {
            bytes_in_cpp = ferry::send(device, *root, how).footprint().moved_bytes;
        };
        in_c();
        in_cpp();

        // In turns, so that a slow spell of the machine falls on both.
        double times[2][turns];
        for (size_t turn = 0; turn < turns; turn++) {
            times[0][turn] = time_of(in_cpp);
            times[1][turn] = time_of(in_c);
        }
        const result row{"send",
                         size,
                         how.threads,
                         median_of(times[0], turns),
                         median_of(times[1], turns),
                         "the C macros",
                         AS_LONG,
                         {1.1, 1}};
        require(bytes_in_c == bytes_in_cpp && bytes_in_c >= size * sizeof(node),
                "the two descriptions sent different objects");
        report(&row);
    }
}

// ---- Containers, and their flat forms: fixed records, then all the elements end to end ----------

struct vectors {
    using item = std::vector<float>;
    using record = uint32_t; // where its elements end

    static item make(size_t number)
    {
        item values(1 + random_below(15));
        std::iota(values.begin(), values.end(), static_cast<float>(number));
        return values;
    }
    static const auto &elements(const item &values)
    {
        return values;
    }
    static record flatten(const item & /*values*/, uint32_t end)
    {
        return end;
    }
};

struct strings {
    struct item {
        uint64_t id;
        std::string name; // about a third are short
        double weight;
    };
    struct record {
        uint64_t id;
        double weight;
        uint32_t end;
    };

    static item make(size_t number)
    {
        return {number, std::string(random_below(30), 'n') + std::to_string(number),
                random_fraction()};
    }
    static const auto &elements(const item &object)
    {
        return object.name;
    }
    static record flatten(const item &object, uint32_t end)
    {
        return {object.id, object.weight, end};
    }
};

template <class Kind> size_t flat_size(const std::vector<typename Kind::item> &items)
{
    size_t size = items.size() * sizeof(typename Kind::record);
    for (const auto &item : items)
        size += Kind::elements(item).size() * sizeof Kind::elements(item)[0];
    return size;
}

template <class Kind> void flatten(const std::vector<typename Kind::item> &items, void *staged)
{
    auto *records = static_cast<typename Kind::record *>(staged);
    auto *pool = reinterpret_cast<char *>(records + items.size());
    uint32_t end = 0;
    for (const auto &item : items) {
        const auto &elements = Kind::elements(item);
        const size_t bytes = elements.size() * sizeof elements[0];
        // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the records say where each ends
        memcpy(pool + end, elements.data(), bytes);
        end += static_cast<uint32_t>(bytes);
        *records++ = Kind::flatten(item, end);
    }
}

// Its buffers are ready before the clock starts, and it knows the size.
template <class Kind>
double time_by_hand(const ferry_device *device, const std::vector<typename Kind::item> &items)
{
    const size_t size = flat_size<Kind>(items);
    void *remote = raw_alloc(device, size);
    void *staged = raw_is_cpu(device) ? remote : raw_alloc_pinned(device, size);
    const auto send = [&] {
        flatten<Kind>(items, staged);
        if (staged != remote)
            raw_upload(device, remote, staged, size);
        raw_wait(device);
    };
    send();
    const double seconds = median_time(send);
    if (staged != remote)
        raw_free_pinned(device, staged);
    raw_free(device, remote);
    return seconds;
}

template <class Kind>
void check_samples(const ferry::device &device, std::vector<typename Kind::item> &items)
{
    const auto mirror = ferry::send(device, items);
    for (int sample = 0; sample < 100; sample++) {
        const auto &expected = Kind::elements(items[random_below(items.size())]);
        auto found = expected;
        std::fill(found.begin(), found.end(), 0);
        require_ok(ferry_copy(found.data(), mirror.on_device(expected.data()),
                              found.size() * sizeof found[0]));
        require(found == expected, "the device has the wrong elements");
    }
}

template <class Kind> void measure_containers(const void * /*data*/)
{
    std::vector<typename Kind::item> items(unless_quick(usual_size));
    for (size_t i = 0; i < items.size(); i++)
        items[i] = Kind::make(i);
    const ferry::device device(take_turn());
    check_samples<Kind>(device, items);
    const double by_hand = time_by_hand<Kind>(device.get(), items);
    for (size_t i = 0; i < options.thread_count; i++) {
        const ferry_send_options how = on_threads(options.threads[i]);
        const bool has_target = is_gpu(device.get()) && how.threads == options.cores;
        const result row{"send",      items.size(),
                         how.threads, median_time([&] { (void)ferry::send(device, items, how); }),
                         by_hand,     "flatten to offsets",
                         AS_FAST,     has_target ? target{4, 8} : target{}};
        report(&row);
    }
}

const bench_case cases[] = {
    {"tree", "search tree of 1M nodes, described by describe() and by FERRY_TYPE", measure_tree,
     nullptr},
    {"vectors", "a vector of 1M vectors of 1 to 15 floats", measure_containers<vectors>, nullptr},
    {"strings", "a vector of 1M objects, each with a string of up to 35 characters",
     measure_containers<strings>, nullptr},
    {},
};

} // namespace

extern "C" const command cpp_command = {
    "cpp", "ferry.hpp, beside the C macros and beside flattening by hand", cases};
