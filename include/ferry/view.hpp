// Where the standard containers keep their pointers. Kernels read them from there, since they
// cannot call a container's own members. Each send checks these places against what those members
// say.
#ifndef FERRY_VIEW_HPP
#define FERRY_VIEW_HPP

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#if __cplusplus >= 202002L || (defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#include <span>
#endif

#ifdef __CUDACC__
#define FERRY_ANYWHERE_ __host__ __device__
#else
#define FERRY_ANYWHERE_
#endif

namespace ferry
{

// A container's elements.
template <class T> class range
{
  public:
    FERRY_ANYWHERE_ range(T *data, size_t size) : data_(data), size_(size)
    {
    }
    [[nodiscard]] FERRY_ANYWHERE_ T *data() const
    {
        return data_;
    }
    [[nodiscard]] FERRY_ANYWHERE_ size_t size() const
    {
        return size_;
    }
    [[nodiscard]] FERRY_ANYWHERE_ bool empty() const
    {
        return size_ == 0;
    }
    [[nodiscard]] FERRY_ANYWHERE_ T *begin() const
    {
        return data_;
    }
    [[nodiscard]] FERRY_ANYWHERE_ T *end() const
    {
        return data_ + size_;
    }
    FERRY_ANYWHERE_ T &operator[](size_t index) const
    {
        return data_[index];
    }

  private:
    T *data_;
    size_t size_;
};

namespace detail
{

constexpr size_t word = sizeof(void *);

template <class Object> FERRY_ANYWHERE_ char *at(const Object &object, size_t offset)
{
    return const_cast<char *>(
               reinterpret_cast<const volatile char *>(__builtin_addressof(object))) +
           offset;
}

template <class Value, class Object> FERRY_ANYWHERE_ Value read(const Object &object, size_t offset)
{
    Value value;
#ifdef __CUDA_ARCH__ // or it would be read a byte at a time
    memcpy(&value, __builtin_assume_aligned(detail::at(object, offset), alignof(Value)),
           sizeof value);
#else
    memcpy(&value, detail::at(object, offset), sizeof value);
#endif
    return value;
}

// The offset of a container's own words. libc++ puts an allocator's or a deleter's state after
// them, and the other libraries before.
template <class Container, size_t Words>
inline constexpr size_t own_words =
#ifdef _LIBCPP_VERSION
    0;
#else
    sizeof(Container) - Words *word;
#endif

// A sequence has elements(), and a holder has get().
template <class Container> struct layout {
    static_assert(!sizeof(Container),
                  "ferry: ferry::view takes a vector, string, array or span, and ferry::get a "
                  "unique_ptr, shared_ptr or optional; use any other type's own members");
};

template <class T, size_t N> struct layout<std::array<T, N>> {
    FERRY_ANYWHERE_ static range<T> elements(const std::array<T, N> &array)
    {
        return {reinterpret_cast<T *>(detail::at(array, 0)), N};
    }
};

template <class T, class Allocator> struct layout<std::vector<T, Allocator>> {
    using vector = std::vector<T, Allocator>;
#ifdef _GLIBCXX_DEBUG // which keeps one more word at the end
    static constexpr size_t begin = own_words<vector, 4>;
#else
    static constexpr size_t begin = own_words<vector, 3>;
#endif
    static constexpr size_t end = begin + word;

    FERRY_ANYWHERE_ static range<T> elements(const vector &container)
    {
        T *first = detail::read<T *>(container, begin);
        return {first, static_cast<size_t>(detail::read<T *>(container, end) - first)};
    }
};

// A string's own bytes run from `first` up to `last`. A long one uses `long_header` of them. A
// short one has its characters there, and `short_header` bytes at `header` that say how many.
template <class Char, class Traits, class Allocator>
struct layout<std::basic_string<Char, Traits, Allocator>> {
    using string = std::basic_string<Char, Traits, Allocator>;
#if defined(_LIBCPP_VERSION) // capacity, size and pointer; or a byte for the size, and characters
#ifdef _LIBCPP_ABI_ALTERNATE_STRING_LAYOUT
    static constexpr size_t pointer = 0, header = 3 * word - 1, characters = 0;
    static constexpr unsigned long_flag = 0x80, size_unit = 1;
#else
    static constexpr size_t pointer = 2 * word, header = 0, characters = sizeof(Char);
    static constexpr unsigned long_flag = 1, size_unit = 2;
#endif
    static constexpr size_t first = 0, last = 3 * word, long_header = last, short_header = 1;

    FERRY_ANYWHERE_ static range<Char> elements(const string &text)
    {
        const unsigned byte = detail::read<unsigned char>(text, header);
        if (byte & long_flag)
            return {detail::read<Char *>(text, pointer), detail::read<size_t>(text, word)};
        return {reinterpret_cast<Char *>(detail::at(text, characters)), byte / size_unit};
    }
#elif defined(_MSVC_STL_VERSION) // pointer or characters, then size and capacity
    static constexpr size_t first = own_words<string, 2> - 16, last = sizeof(string),
                            long_header = last - first;
    static constexpr size_t pointer = first, header = first + 16, short_header = 2 * word;

    FERRY_ANYWHERE_ static range<Char> elements(const string &text)
    {
        const bool is_long = detail::read<size_t>(text, header + word) >= 16 / sizeof(Char);
        return {is_long ? detail::read<Char *>(text, pointer)
                        : reinterpret_cast<Char *>(detail::at(text, first)),
                detail::read<size_t>(text, header)};
    }
#else                            // pointer and size, then capacity or characters
    static constexpr size_t first = own_words<string, 2> - 16, last = sizeof(string),
                            long_header = 3 * word;
    static constexpr size_t pointer = first, header = first, short_header = 2 * word;

    FERRY_ANYWHERE_ static range<Char> elements(const string &text)
    {
        return {detail::read<Char *>(text, pointer), detail::read<size_t>(text, pointer + word)};
    }
#endif
};

#ifdef __cpp_lib_span
template <class T, size_t N> struct layout<std::span<T, N>> {
    FERRY_ANYWHERE_ static range<T> elements(const std::span<T, N> &span)
    {
        if constexpr (N == std::dynamic_extent)
            return {detail::read<T *>(span, 0), detail::read<size_t>(span, word)};
        else
            return {detail::read<T *>(span, 0), N};
    }
};
#endif

template <class T, class Deleter> struct layout<std::unique_ptr<T, Deleter>> {
    static constexpr size_t pointer = own_words<std::unique_ptr<T, Deleter>, 1>;

    FERRY_ANYWHERE_ static auto *get(const std::unique_ptr<T, Deleter> &owner)
    {
        return detail::read<std::remove_extent_t<T> *>(owner, pointer);
    }
};

template <class T> struct layout<std::shared_ptr<T>> {
    static constexpr size_t pointer = 0;

    FERRY_ANYWHERE_ static auto *get(const std::shared_ptr<T> &owner)
    {
        return detail::read<std::remove_extent_t<T> *>(owner, pointer);
    }
};

template <class T> struct layout<std::optional<T>> {
    static constexpr size_t flag = sizeof(T);

    FERRY_ANYWHERE_ static T *get(const std::optional<T> &maybe)
    {
        return detail::read<bool>(maybe, flag) ? reinterpret_cast<T *>(detail::at(maybe, 0))
                                               : nullptr;
    }
};

template <class Container> using layout_of = layout<std::remove_const_t<Container>>;

} // namespace detail

// The elements of a vector, string, array or span, in a kernel or on the host. They are const if
// the container's own data() would be.
template <class Container> FERRY_ANYWHERE_ auto view(Container &container)
{
    static_assert(!std::is_same_v<std::remove_const_t<Container>, std::vector<bool>>,
                  "ferry: vector<bool> has no array of elements; use vector<char>");
    const auto all = detail::layout_of<Container>::elements(container);
    return range<std::remove_pointer_t<decltype(container.data())>>(all.data(), all.size());
}

// What a unique_ptr, shared_ptr or optional holds, or null.
template <class Holder> FERRY_ANYWHERE_ auto *get(Holder &holder)
{
    return detail::layout_of<Holder>::get(holder);
}
template <class T> FERRY_ANYWHERE_ const T *get(const std::optional<T> &maybe)
{
    return detail::layout<std::optional<T>>::get(maybe);
}

} // namespace ferry

#endif
