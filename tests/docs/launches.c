/* The manual's CUDA code: as it is written under nvcc, and otherwise on the cpu device. */
#include "recipe.h"

#ifdef __CUDACC__
#define DEVICE "cuda"
static const unsigned blocks = 1, threads = 1;
#else
#define DEVICE "cpu"
#define __global__ static
#define cudaGetLastError() 0
#define cudaSuccess 0
#endif

#include "README.ferry.inc"
#include "architecture.a-send.inc"

static void visit_two_nodes(ferry_device *gpu)
{
    struct node leaf = {0, NULL}, root = {41, &leaf};
    visit_on(gpu, &root);
    EXPECT(leaf.level == 42);
}

static void pack_two_items(ferry_device *gpu)
{
    static struct item heap[3];
    heap[0].next = &heap[2];
    ferry_mirror *mirror = require_sent(ferry_send(gpu, heap, item));
    EXPECT(ferry_on_device(mirror, &heap[2]) == (struct item *)ferry_root(mirror) + 1);
    require_ok(ferry_release(mirror));
}

__global__ void filter(float *samples, bool *again)
{
    *again = samples[1] > 0;
}

static void manage_buffers(ferry_device *gpu)
{
    const float host_samples[] = {0, 1};
    const size_t count = 2;
#include "memory.memory.inc"
    EXPECT(ferry_last_status() == FERRY_OK);
}

enum { SLICES = 5 };

__global__ void slice(int *state, volatile bool *again)
{
    if (*state < SLICES && ++*state == SLICES)
        *again = false;
}

static void wait_each_round(ferry_device *gpu, int *state)
{
#include "memory.long-kernels.inc"
}

static void launch_ahead(ferry_device *gpu, int *state)
{
    volatile bool *again = (bool *)require_made(ferry_alloc_pinned(gpu, bool, 1));
#include "memory.launching-ahead.inc"
    require_ok(ferry_free(again));
}

static void run_in_slices(ferry_device *gpu, void (*run)(ferry_device *, int *))
{
    int done = 0;
    int *state = (int *)require_made(ferry_alloc(gpu, int, 1));
    require_ok(ferry_fill(state, 0, sizeof *state));
    run(gpu, state);
    require_ok(ferry_copy(&done, state, sizeof done));
    EXPECT(done == SLICES);
    require_ok(ferry_free(state));
}

#include "troubleshooting.cudapointergetattributes-returns-an-invalid-value-in-a-32-bit-build.inc"

static void tell_pinned_memory(ferry_device *gpu)
{
    const char pageable = 0;
    char *pinned = (char *)require_made(ferry_alloc_pinned(gpu, char, 1));
    EXPECT(is_pinned(pinned) && !is_pinned(&pageable));
    require_ok(ferry_free(pinned));
}

#include "cookbook.a-root-passed-by-value.inc"

static void pass_by_value(ferry_device *gpu)
{
    float pixels[] = {1, 2, 3, 4};
    struct image picture = {2, 2, pixels};
    ferry_mirror *mirror = require_sent(ferry_send(gpu, &picture, image));
    require_ok(launch_by_value(mirror));
    EXPECT(pixels[3] == 4);
    require_ok(ferry_pull(mirror));
    EXPECT(pixels[3] == 5);
    require_ok(ferry_release(mirror));
}

static void handle_an_error(ferry_device *device, struct node *root)
{
#include "api.errors.inc"
    EXPECT(!mirror && ferry_last_status() == FERRY_ERROR_ARGUMENT);
}

int main(void)
{
    ferry_device *gpu = choose_device(DEVICE);
    visit_two_nodes(gpu);
    pack_two_items(gpu);
    manage_buffers(gpu);
    run_in_slices(gpu, wait_each_round);
    run_in_slices(gpu, launch_ahead);
    tell_pinned_memory(gpu);
    pass_by_value(gpu);
    handle_an_error(gpu, NULL);
    require_ok(ferry_close(gpu));
    return 0;
}
