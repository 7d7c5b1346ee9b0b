/* From the image to a patch. */
#ifndef FY_DOWNLOAD_H
#define FY_DOWNLOAD_H

#include "mirror/transfer/patch.h"
#include "os/readable.h"

typedef enum fy_pull_kind {
    FY_PULL_ALL,
    FY_PULL_OVERWRITING,
    FY_PULL_RANGE,
    FY_PULL_CHANGES
} fy_pull_kind;

/* Whether, once it is done, the host has all that the device has. */
static inline bool fy_pull_is_whole(fy_pull_kind kind)
{
    return kind <= FY_PULL_OVERWRITING;
}

typedef struct fy_pull {
    fy_pull_kind kind;
    fy_image *image;
    fy_layer *layer;
    fy_window window;
    fy_patch patch;
    fy_fault fault;
    fy_suspicion suspicion;
    fy_readable *readable; /* if a pull of changes is to test their pages; or NULL */
    bool found_unlinked;   /* the descriptions ran, and all that they did not reach has left */
} fy_pull;

/* Whether a word that is no link may have become one. */
static inline bool fy_is_suspicious(const fy_pull *pull, uintptr_t value)
{
    return value - pull->suspicion.first < pull->suspicion.size;
}

/* Compares the window with the host, and fills the patch or reports a fault. Solids are too large
 * to hold back, so it writes those itself where that can do no harm. */
ferry_status fy_download(fy_pull *pull);

/* The same for FY_PULL_CHANGES. The list that it leaves on the device goes to fy_finish_changes. */
typedef struct fy_change_list {
    fy_record *block;
    size_t count;
} fy_change_list;

ferry_status fy_download_changes(fy_pull *pull, fy_change_list *list);

/* Brings the twin up to date if `accept`, and frees the list. */
ferry_status fy_finish_changes(fy_image *image, fy_change_list list, bool accept);

/* ---- For those two --------------------------------------------------------------------------- */

/* Special links may lie across chunks, so their bytes are put together before they are judged. */
ferry_status fy_expect_special_links(fy_pull *pull);
void fy_take_special_bytes(fy_pull *pull, fy_window window, const char *bytes);
void fy_judge_special_links(fy_pull *pull);

#endif
