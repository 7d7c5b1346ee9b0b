/* What a push keeps on the device: constants, resident memory and results, even where they must
 * move. */
#ifndef FY_KEEP_H
#define FY_KEEP_H

#include "mirror/transfer/upload.h"

typedef struct fy_kept {
    size_t to, from, size;    /* offsets in the new image and the old */
    size_t saved, saved_twin; /* where they wait meanwhile */
    bool is_result, on_host;
} fy_kept;

typedef struct fy_keeping {
    fy_arena arena;
    fy_kept *items; /* by `to` */
    size_t count;
    bool any_moves;   /* of those that stay on the device */
    fy_record *saved; /* the block that they wait in, if they must */
    fy_carried *carried, *twin_carried;
    size_t carried_count;
    char *constants[FY_MOST_CONSTANT_LAYERS]; /* the device's bytes of each that must move */
    uintptr_t old_link_base;
} fy_keeping;

/* The caller frees `*plan`, even after a failure. */
ferry_status fy_plan_keeping(fy_keeping **plan, const fy_image *next, const fy_image *old);

/* These two run while `old` is whole. With `aside`, what stays on the device is copied to a block
 * of its own. Otherwise the caller may make the old block `saved`. */
ferry_status fy_save_kept(fy_keeping *keeping, fy_image *old, bool aside);
ferry_status fy_save_constants(fy_keeping *keeping, const fy_image *next, fy_image *old);

/* Puts one layer at its new address. The host's own are not read, and may be gone. */
ferry_status fy_restore_constants(fy_keeping *keeping, fy_image *image, size_t number);

/* Puts back what was copied aside, and zeroes the results and resident memory that are new. */
void fy_restore_kept(const fy_keeping *keeping, fy_commands *commands);

/* Puts back all that a failed upload left in `unrestored`, if anything. */
ferry_status fy_finish_restoring(fy_image *image);

/* NULL is ignored. */
void fy_keeping_free(fy_keeping *keeping);

#endif
