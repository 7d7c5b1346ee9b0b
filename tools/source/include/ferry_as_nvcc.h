/* Read before a CUDA file, to give it what nvcc does: the toolkit's own declarations. clang's
 * wrapper has only a part of them, and names of its own that a user's macros clash with. */
#pragma clang system_header

#undef __CUDA__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ (CUDART_VERSION >= 12080)
#define __NV_NO_HOST_COMPILER_CHECK 1
#define _ALLOW_UNSUPPORTED_LIBCPP 1

/* The device has the host's rules of layout, so its pass differs only in macros. */
#ifdef FERRY_DEVICE_PASS
#define __CUDA_ARCH__ FERRY_CUDA_ARCH
#ifdef FERRY_CUDA_ARCH_SPECIFIC
#define __CUDA_ARCH_SPECIFIC__ FERRY_CUDA_ARCH
#define __CUDA_ARCH_FAMILY_SPECIFIC__ FERRY_CUDA_ARCH
#if FERRY_CUDA_ARCH == 900
#define __CUDA_ARCH_FEAT_SM90_ALL 1
#endif
#endif
#endif

/* What nvcc has built in. */
#define __nv_is_extended_device_lambda_closure_type(type) false
#define __nv_is_extended_host_device_lambda_closure_type(type) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(type) false

/* clang has these built in for one side each, and they cannot be declared for both. */
#include <new>
#define __syncthreads __nv_syncthreads
__attribute__((device)) void *operator new(__SIZE_TYPE__, void *) throw();
__attribute__((device)) void *operator new[](__SIZE_TYPE__, void *) throw();
__attribute__((device)) void operator delete(void *, void *) throw();
__attribute__((device)) void operator delete[](void *, void *) throw();

/* To clang, a host function and a device function of one signature are overloads. To nvcc they are
 * one function. So they are here, if all are for both sides. A cursor still has only the attributes
 * that were written. */
#pragma clang force_cuda_host_device begin

extern "C" void __nv_tex_surf_handler(const char *operation, ...);

#include <cuda_runtime.h>

/* nvcc has these built in too, from CUDA 12.8. */
#if CUDART_VERSION >= 12080
#define FERRY_ATOMIC(name, result) \
    template <class T, class... Rest> result __nv_atomic_##name(T *, Rest...)
FERRY_ATOMIC(load, void);
FERRY_ATOMIC(load_n, T);
FERRY_ATOMIC(store, void);
FERRY_ATOMIC(store_n, void);
FERRY_ATOMIC(exchange, void);
FERRY_ATOMIC(exchange_n, T);
FERRY_ATOMIC(compare_exchange, bool);
FERRY_ATOMIC(compare_exchange_n, bool);
#define FERRY_ATOMICS(name)   \
    FERRY_ATOMIC(name, void); \
    FERRY_ATOMIC(fetch_##name, T)
FERRY_ATOMICS(add);
FERRY_ATOMICS(sub);
FERRY_ATOMICS(min);
FERRY_ATOMICS(max);
FERRY_ATOMICS(and);
FERRY_ATOMICS(or);
FERRY_ATOMICS(xor);
void __nv_atomic_thread_fence(int order, int scope);
#undef FERRY_ATOMICS
#undef FERRY_ATOMIC
#endif
