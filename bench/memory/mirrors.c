/* What a mirror of a few objects keeps on the host: by ferry's count, and by the system's. */
#include "sections.h"
#include "shapes/shape.h"

#include <malloc.h>
#include <unistd.h>

enum { FEW = 3, MIRRORS = 100000 };

/* Freed memory that malloc merely keeps is not ferry's. */
static double resident_bytes(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    char text[128], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(text, sizeof text, file), "cannot read /proc/self/statm");
    fclose(file);
    (void)strtod(text, &second);
    return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void report_bytes(const char *operation, size_t size, double bytes, double most)
{
    report(&(result){.operation = operation,
                     .size = size,
                     .ferry = bytes > 0 ? bytes : 0,
                     .compare = AS_LARGE,
                     .wanted.must = most});
}

void measure_mirrors(const void *unused)
{
    (void)unused;
    void *root = ordered_tree.build(FEW);
    const size_t count = unless_quick(MIRRORS);
    ferry_mirror **mirrors = require_memory(malloc(count * sizeof *mirrors));
    ferry_device *device = take_turn();
    for (size_t i = 0; i < count; i++) /* so that the array is resident already */
        mirrors[i] = i ? mirrors[0] : require_sent(ordered_tree.send(device, root, NULL));
    report_bytes("tables of a 3-node mirror", 1,
                 (double)ferry_mirror_footprint(mirrors[0]).table_bytes, 1024);

    const double before = resident_bytes();
    for (size_t i = 1; i < count; i++)
        mirrors[i] = require_sent(ordered_tree.send(device, root, NULL));
    report_bytes("resident, for each of these", count, (resident_bytes() - before) / (double)count,
                 0);
    for (size_t i = 0; i < count; i++)
        require_ok(ferry_release(mirrors[i]));
    require_ok(ferry_close(device));
    report_bytes("still resident after close", count, resident_bytes() - before, 0);
    free(mirrors);
}
