#include "digest.h"

#include "raw.h"
#include "visits.h"

#include <pthread.h>
#include <unistd.h>

enum { WIDE_ROUND = 1024, MOST_HELPERS = 16 };

KERNEL(run_round, walk, w, i)
{
    fetch_add(&w->sum, visit(w, w->queue[w->begin + i]));
}

static void require_no_fault(const walk *w)
{
    require(w->faults == 0, "a link in the copy leads to the wrong place");
}

static void *finish_alone(void *share)
{
    walk w = *(walk *)share;
    for (; w.begin < w.end && w.faults == 0; w.begin++)
        w.sum += visit(&w, w.queue[w.begin]);
    *(walk *)share = w;
    return NULL;
}

/* On the host a wide round is dealt out among threads, each of which keeps a queue of its own. */
static counter finish_on_threads(const walk *whole)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    const size_t count = cores > 0 && cores < MOST_HELPERS ? (size_t)cores : (size_t)MOST_HELPERS;
    walk shares[MOST_HELPERS];
    pthread_t helpers[MOST_HELPERS];
    for (size_t i = 0; i < count; i++) {
        walk *share = &shares[i];
        *share = *whole;
        share->queue = (task *)raw_alloc(NULL, whole->capacity * sizeof(task));
        share->begin = share->end = share->sum = 0;
        for (counter place = whole->begin + i; place < whole->end; place += count)
            share->queue[share->end++] = whole->queue[place];
        require(pthread_create(&helpers[i], NULL, finish_alone, share) == 0,
                "cannot start a thread");
    }
    counter sum = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(helpers[i], NULL);
        require_no_fault(&shares[i]);
        sum += shares[i].sum;
        raw_free(NULL, shares[i].queue);
    }
    return sum;
}

static uint64_t digest_in_place(const copy *of, uintptr_t shift, change kernel)
{
    const ferry_device *device = of->device;
    const task first = {of->root, 0, of->root_part, 1};
    task *queue = (task *)raw_alloc(device, of->objects * sizeof(task));
    walk *shared = (walk *)raw_alloc(device, sizeof(walk));
    walk state = {queue, 0, 1, of->objects, 0, 0, (uintptr_t)of->root, of->reach, shift, kernel};
    raw_upload(device, queue, &first, sizeof first);
    while (state.begin < state.end) {
        if (!is_gpu(device) && state.end - state.begin >= WIDE_ROUND) {
            state.sum += finish_on_threads(&state);
            break;
        }
        const counter round_end = state.end;
        raw_upload(device, shared, &state, sizeof state);
        LAUNCH(device, run_round, shared, round_end - state.begin);
        raw_download(device, &state, shared, sizeof state);
        require_no_fault(&state);
        state.begin = round_end;
    }
    raw_free(device, shared);
    raw_free(device, queue);
    return state.sum;
}

/* The visits are not OpenCL C, so the host reads the device's block, byte for byte. */
static uint64_t digest_downloaded(const copy *of, change kernel)
{
    const ferry_place block = ferry_where(of->root);
    char *bytes = (char *)require_memory(malloc(block.size));
    raw_download(of->device, bytes, block.base, block.size);
    copy here = *of;
    here.device = NULL;
    here.root = bytes + ((char *)of->root - (char *)block.base);
    const uintptr_t first_link = of->has_offsets ? 0 : (uintptr_t)block.base;
    const uint64_t sum = digest_in_place(&here, (uintptr_t)bytes - first_link, kernel);
    if (kernel != CHANGE_NOTHING)
        raw_upload(of->device, block.base, bytes, block.size);
    free(bytes);
    return sum;
}

uint64_t digest(const copy *of, change kernel)
{
    return raw_is_opencl(of->device) ? digest_downloaded(of, kernel)
                                     : digest_in_place(of, 0, kernel);
}
