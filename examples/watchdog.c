/* Counts primes in slices too short for a display's watchdog to kill, and relaunches until a kernel
 * clears a one-byte flag in pinned memory. See docs/memory.md. */
#include "kernel.h"

#include <unistd.h>

enum { LIMIT = 1000000, PRIMES_BELOW_LIMIT = 78498 };
enum { LANES = 1000, DIVISIONS_IN_SLICE = 1000, BAR_WIDTH = 40 };

/* All that one thread needs to go on where it stopped. */
struct lane {
    unsigned next, end, primes;
};

struct search {
    struct lane lanes[LANES];
    volatile bool *again; /* these two are pinned: kernels write them, and the host reads them */
    volatile unsigned *numbers_left;
};

FERRY_TYPE(search, struct search, s)
{
    FERRY_KEEP(s->again);
    FERRY_KEEP(s->numbers_left);
}

/* Does nothing once the lane is finished, so a spare launch is harmless. */
KERNEL(search_slice, struct search, search, i)
{
    struct lane *lane = &search->lanes[i];
    for (unsigned spent = 0; spent < DIVISIONS_IN_SLICE && lane->next < lane->end;) {
        const unsigned number = lane->next++;
        unsigned divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0)
            divisor++;
        lane->primes += number >= 2 && divisor * divisor > number;
        spent += divisor;
    }
}

KERNEL(take_stock, struct search, search, only)
{
    (void)only;
    unsigned left = 0;
    for (size_t i = 0; i < LANES; i++)
        left += search->lanes[i].end - search->lanes[i].next;
    *search->numbers_left = left;
    if (left == 0)
        *search->again = false;
}

static void show_progress(unsigned left)
{
    const unsigned done = LIMIT - left;
    fputs("\r[", stdout);
    for (unsigned i = 0; i < BAR_WIDTH; i++)
        putchar(i < done / (LIMIT / BAR_WIDTH) ? '#' : ' ');
    printf("] %3u%%%s", done / (LIMIT / 100), left ? "" : "\n");
    fflush(stdout);
}

int main(void)
{
    static struct search search;
    for (unsigned i = 0; i < LANES; i++) {
        search.lanes[i].next = i * (LIMIT / LANES);
        search.lanes[i].end = (i + 1) * (LIMIT / LANES);
    }
    ferry_device *device = open_example_device();
    search.again = ferry_alloc_pinned(device, bool, 1);
    search.numbers_left = ferry_alloc_pinned(device, unsigned, 1);
    require(search.again && search.numbers_left, ferry_last_error());
    ferry_mirror *mirror = require_sent(ferry_send(device, &search, search));

    const bool on_terminal = isatty(STDOUT_FILENO);
    unsigned slices = 0;
    for (*search.again = true; *search.again; slices++) {
        LAUNCH(device, search_slice, ferry_root(mirror), LANES);
        LAUNCH(device, take_stock, ferry_root(mirror), 1);
        require_ok(ferry_wait(device));
        if (on_terminal)
            show_progress(*search.numbers_left);
    }

    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));
    require_ok(ferry_free(search.again));
    require_ok(ferry_free(search.numbers_left));
    require_ok(ferry_close(device));

    unsigned primes = 0;
    for (size_t i = 0; i < LANES; i++)
        primes += search.lanes[i].primes;
    require(primes == PRIMES_BELOW_LIMIT, "the count of primes is wrong");
    printf("There are %u primes below %d, found in %u slices.\n", primes, LIMIT, slices);
    return 0;
}
