// ferry for C++17: sends classes, containers and smart pointers. docs/cpp.md is the manual.
//
//     ferry::device gpu("cuda");
//     auto mirror = ferry::send(gpu, scene);
//     shade<<<blocks, threads>>>(mirror.root());
//     mirror.pull();
//
// These headers only turn C++ types into the lines of a description. The C library does the rest.
#ifndef FERRY_HPP
#define FERRY_HPP

#if !defined(__cplusplus) || \
    (__cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L))
#error "ferry: ferry.hpp needs C++17 or later; compile with -std=c++17"
#else

#include "ferry/error.hpp"
#include "ferry/values.hpp"
#include "ferry/view.hpp"
#include "ferry/walk.hpp"

namespace ferry
{

template <class T> class mirror;

// An open device. Copies share it, and it closes when the last copy and the last mirror are gone.
class device
{
  public:
    // "cuda", "cuda:1", "opencl" or "cpu", as for ferry_open.
    explicit device(const char *name) : device(ferry_open(name))
    {
    }
    explicit device(const std::string &name) : device(name.c_str())
    {
    }

    // Takes over what ferry_open, ferry_cuda_attach or ferry_opencl_attach has just returned.
    explicit device(ferry_device *opened) : state_(own(opened))
    {
    }

    // For the C calls, such as ferry_alloc.
    [[nodiscard]] ferry_device *get() const
    {
        return state_->handle.get();
    }
    [[nodiscard]] const char *name() const
    {
        return ferry_device_name(get());
    }
    [[nodiscard]] const char *model() const
    {
        return ferry_device_model(get());
    }
    void wait() const
    {
        detail::check(ferry_wait(get()));
    }

  private:
    template <class T> friend class mirror;

    struct closer {
        void operator()(ferry_device *opened) const
        {
            (void)ferry_close(opened);
        }
    };
    struct state {
        std::unique_ptr<ferry_device, closer> handle;
        detail::device_classes classes;
    };

    static std::shared_ptr<state> own(ferry_device *opened)
    {
        std::unique_ptr<ferry_device, closer> handle(detail::check(opened));
        auto made = std::make_shared<state>();
        made->handle = std::move(handle);
        return made;
    }

    std::shared_ptr<state> state_;
};

// The device's copy of all that a T reaches. Each member does what ferry.h's call of that name
// does.
template <class T> class mirror
{
  public:
    mirror() = default;

    mirror(const device &to, T &root, const ferry_send_options &how, const char *file, int line)
    {
        detail::learn_listed_classes(to.state_->classes, to.get());
        handle_ = {detail::check(ferry_send_adapted_(to.get(), std::addressof(root),
                                                     &detail::root_site<std::remove_cv_t<T>>, &how,
                                                     sizeof how, &to.state_->classes, file, line)),
                   releaser{to.state_}};
    }

    [[nodiscard]] T *root() const
    {
        return static_cast<T *>(ferry_root(get()));
    }
    template <class U> [[nodiscard]] U *on_device(U *host_address) const
    {
        return static_cast<U *>(ferry_on_device(get(), host_address));
    }
    template <class U> [[nodiscard]] U *on_host(U *device_address) const
    {
        return static_cast<U *>(ferry_on_host(get(), device_address));
    }
    template <class U> [[nodiscard]] U *target(U *const *host_field) const
    {
        return static_cast<U *>(ferry_target(get(), host_field));
    }

    void push()
    {
        detail::check(ferry_push(get()));
    }
    void push_values()
    {
        detail::check(ferry_push_values(get()));
    }
    void push_range(const void *host_address, size_t bytes)
    {
        detail::check(ferry_push_range(get(), host_address, bytes));
    }

    void pull()
    {
        detail::check(ferry_pull(get()));
    }
    void pull_overwriting()
    {
        detail::check(ferry_pull_overwriting(get()));
    }
    void pull_changes()
    {
        detail::check(ferry_pull_changes(get()));
    }
    void pull_range(const void *host_address, size_t bytes)
    {
        detail::check(ferry_pull_range(get(), host_address, bytes));
    }

    [[nodiscard]] ferry_footprint footprint() const
    {
        return ferry_mirror_footprint(get());
    }

    // For the C calls. It is null once the mirror has been moved from.
    [[nodiscard]] ferry_mirror *get() const
    {
        return handle_.get();
    }

  private:
    struct releaser {
        std::shared_ptr<device::state> keeps_open;
        void operator()(ferry_mirror *sent) const
        {
            (void)ferry_release(sent);
        }
    };

    std::unique_ptr<ferry_mirror, releaser> handle_;
};

// Copies all that `root` reaches to the device. `root` must outlive the mirror.
template <class Root>
[[nodiscard]] mirror<std::remove_reference_t<Root>>
send(const device &to, Root &&root, const ferry_send_options &how = {},
     const char *file = __builtin_FILE(), int line = __builtin_LINE())
{
    constexpr bool is_pointer = std::is_pointer_v<std::remove_reference_t<Root>>;
    constexpr bool is_temporary = !std::is_lvalue_reference_v<Root>;
    static_assert(!is_pointer,
                  "ferry: send takes the object, not its address; write send(device, *p)");
    static_assert(is_pointer || !is_temporary,
                  "ferry: a temporary would be gone before the mirror; give it a name first");
    if constexpr (is_pointer || is_temporary)
        return {};
    else
        return {to, root, how, file, line};
}

} // namespace ferry

#endif
#endif
