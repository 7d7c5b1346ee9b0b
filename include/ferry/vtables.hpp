// Gets a class's vtable pointers from a CUDA device, without running any of its code.
//
// Only a constructor or a destructor stores them, and a class's own may call the host's library. So
// a kernel begins to destroy an abstract class that has ours as a virtual base. That stores
// pointers to our class's functions, and need not call its destructor, which is a complete class's
// job.
#ifndef FERRY_VTABLES_HPP
#define FERRY_VTABLES_HPP

#include "../ferry_cuda.h"
#include "error.hpp"
#include "view.hpp"

namespace ferry::detail
{

// Returns the words of an object that has its vtable pointers, and is otherwise zero.
using vtable_probe = std::vector<uintptr_t>(ferry_device *device);

#ifndef __NVCC__

struct no_probe {
    template <class Base, class T> static vtable_probe *of()
    {
        return nullptr;
    }
};
#define FERRY_PROBE_ no_probe

#else

template <class T> struct heir;

// Its destructor runs just after the heir's has stored the pointers.
template <class T> struct witness {
    heir<T> *owner;
    uintptr_t *image;

    __host__ __device__ ~witness()
    {
#ifdef __CUDA_ARCH__
        memcpy(image, static_cast<const void *>(static_cast<T *>(owner)), sizeof(T));
        asm volatile("exit;" ::: "memory");
#endif
    }
};

template <class T> struct heir : virtual T {
    virtual void ferry_is_abstract() = 0;
    witness<T> ferry_witness;
};

template <class T> __global__ void write_vtable_pointers(void *zeros, uintptr_t *image)
{
    auto *object = static_cast<heir<T> *>(zeros);
    object->ferry_witness.owner = object;
    object->ferry_witness.image = image;
    object->heir<T>::~heir();
}

inline std::vector<uintptr_t> run_probe(ferry_device *device, const void *kernel, size_t room,
                                        size_t size)
{
    const std::unique_ptr<char, ferry_status (*)(const volatile void *)> block(
        check(ferry_alloc(device, char, room + size)), ferry_free);
    check(ferry_fill(block.get(), 0, room));
    void *addresses[] = {block.get(), block.get() + room};
    void *arguments[] = {&addresses[0], &addresses[1]};

    const int ordinal = std::atoi(std::strchr(ferry_device_name(device), ':') + 1);
    int current = ordinal;
    cudaError_t status = cudaGetDevice(&current);
    if (status == cudaSuccess && current != ordinal)
        status = cudaSetDevice(ordinal);
    if (status == cudaSuccess)
        status = cudaLaunchKernel(kernel, 1, 1, arguments, 0, ferry_cuda_stream(device));
    if (current != ordinal)
        (void)cudaSetDevice(current);
    if (status != cudaSuccess)
        throw error(FERRY_ERROR_DRIVER,
                    std::string("the kernel that finds vtables did not start: ") +
                        cudaGetErrorString(status));

    std::vector<uintptr_t> image(size / word);
    check(ferry_copy(image.data(), addresses[1], size));
    return image;
}

template <class Base, class T, class = void> inline constexpr bool is_at_fixed_offset = false;
template <class Base, class T>
inline constexpr bool
    is_at_fixed_offset<Base, T, std::void_t<decltype(static_cast<T *>(std::declval<Base *>()))>> =
        true;

struct cuda_probe {
    template <class T> static std::vector<uintptr_t> run(ferry_device *device)
    {
        return run_probe(device, reinterpret_cast<const void *>(write_vtable_pointers<T>),
                         sizeof(heir<T>), sizeof(T));
    }

    template <class Base, class T> static vtable_probe *of()
    {
        static_assert(is_at_fixed_offset<Base, T>, "ferry: a virtual base cannot be found on the "
                                                   "device; derive from it without `virtual`");
        static_assert(!std::is_final_v<T>,
                      "ferry: the device's vtable for a final class is out of reach; mark its "
                      "functions final instead");
        if constexpr (std::is_final_v<T>)
            return nullptr;
        else
            return run<T>;
    }
};
#define FERRY_PROBE_ cuda_probe

#endif

} // namespace ferry::detail

#endif
