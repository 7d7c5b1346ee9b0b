/* What a push keeps on the device: resident memory and results, even where they must move. */
#ifndef FY_KEEP_H
#define FY_KEEP_H

#include "mirror/transfer/upload.h"

typedef struct fy_kept {
    size_t to, from, size; /* offsets in the new image and the old */
    size_t saved;          /* where it waits meanwhile */
    bool is_result, on_host;
} fy_kept;

typedef struct fy_keeping {
    fy_arena arena;
    fy_kept *items; /* by `to` */
    size_t count;
    bool any_moves;   /* of those that stay on the device */
    fy_record *saved; /* a block for those, if they must */
    fy_carried *carried, *twin_carried;
    size_t carried_count;
} fy_keeping;

/* The old and new maps of the constants, and of the rest. Any may be NULL. */
typedef struct fy_succession {
    const fy_map *old[2], *new[2];
} fy_succession;

ferry_status fy_plan_keeping(fy_keeping *keeping, fy_succession maps);

/* While `old` is whole. With `moves`, what stays on the device is copied aside too. */
ferry_status fy_save_kept(fy_keeping *keeping, fy_image *old, bool moves);

/* Puts back what was copied aside, and zeroes the results and resident memory that are new. */
void fy_restore_kept(const fy_keeping *keeping, fy_commands *commands);

void fy_keeping_free(fy_keeping *keeping);

#endif
