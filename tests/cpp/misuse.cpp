// Each mistake, and its cure. MISTAKE picks one; without it, all the cures must compile.
#include <ferry.hpp>

#include <functional>
#include <map>

#ifndef MISTAKE
#define MISTAKE 0
#endif

template <class T> void send_a(const ferry::device &device, T &root)
{
    (void)ferry::send(device, root);
}
#define SEND(...) template void send_a(const ferry::device &, __VA_ARGS__ &)

struct opaque;
struct shape {
    virtual ~shape() = default;
};
struct square : shape {
    float side;
};
struct final_shape final : shape {
};
struct parent {
    int *pointer;
};
void describe(ferry::walk &w, parent &self)
{
    w.one(self.pointer);
}
struct child : parent {
    int *forgotten;
};

struct sample {
    int *numbers, *end;
    int inline_numbers[4];
    void *blob;
    opaque *handle;
    std::vector<int> values;
    std::vector<int *> table;
    std::vector<std::string> names;
    std::vector<bool> bits;
    std::unique_ptr<int[]> owned;
    std::map<int, int> index;
    std::function<void()> callback;
};

void describe(ferry::walk &w, sample &self)
#if MISTAKE == 1
    noexcept
#endif
{
#if MISTAKE == 2
    w(self.numbers);
#elif MISTAKE == 3
    w(self.index);
#elif MISTAKE == 4
    w.input(self.callback);
#elif MISTAKE == 5
    w(self.bits);
#elif MISTAKE == 6
    w(self.table);
#elif MISTAKE == 7
    w(self.owned);
#elif MISTAKE == 8
    w.one(self.handle);
#elif MISTAKE == 9
    w.array(self.blob, 4);
#elif MISTAKE == 10
    w.many(self.inline_numbers, 4);
#elif MISTAKE == 11
    w.many(self.values.data(), 4);
#elif MISTAKE == 12
    w.many(self.numbers, self.end);
#elif MISTAKE == 13
    w.string(self.numbers);
#elif MISTAKE == 27
    w.result(self.names);
#endif
    w.many(self.numbers, self.end - self.numbers);
    w.many(self.owned, 4);
    w.bytes(self.blob, 4);
    w.keep(self.handle);
    w.array(self.table);
    w(self.names, self.inline_numbers);
    w.result(self.values);
    w.host_only(self.bits, self.index, self.callback);
}

#if MISTAKE == 14
struct with_pointer {
    std::vector<int> values;
    struct {
        float *forgotten;
    } inner;
};
SEND(with_pointer);
#elif MISTAKE == 15
struct with_reference {
    int &value;
};
SEND(with_reference);
#elif MISTAKE == 28 // clang has a message of its own
struct with_union {
    std::vector<int> values;
    union {
        double real;
        int *forgotten;
    };
};
SEND(with_union);
#elif MISTAKE == 16
SEND(child);
#elif MISTAKE == 17
FERRY_DERIVED(shape, square);
#elif MISTAKE == 18
FERRY_DERIVED(parent, child);
#elif MISTAKE == 19
FERRY_DERIVED(square, shape);
#elif MISTAKE == 20
FERRY_TYPE(sample, sample, s)
{
}
#elif MISTAKE == 21 // these two only under nvcc
FERRY_DERIVED(shape, final_shape);
#elif MISTAKE == 22
struct shared_shape : virtual shape {
};
FERRY_DERIVED(shape, shared_shape);
#elif MISTAKE == 23 // these two only with a flag
SEND(shape);
#elif MISTAKE == 24
SEND(std::string);
#endif

void send_sample(const ferry::device &device, sample &root)
{
#if MISTAKE == 25
    (void)ferry::send(device, &root);
#elif MISTAKE == 26
    (void)ferry::send(device, sample{});
#endif
    (void)ferry::send(device, root);
}
