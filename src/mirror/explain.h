/* The fast path keeps no record of which line described which slot. These walk again to find out,
 * and fail with a message that names the line. */
#ifndef FY_EXPLAIN_H
#define FY_EXPLAIN_H

#include "mirror/layout.h"

ferry_status fy_explain_field_outside(const fy_marks *marks, const fy_roots *roots);

ferry_status fy_explain_conflict(const fy_roots *roots, uintptr_t slot);

/* Fails with the slot's name, a space, and the message. The host may have changed since the layout
 * was made, so this walk keeps to the mirror's memory. */
__attribute__((cold, format(printf, 5, 6))) ferry_status
fy_fail_at_slot(const fy_layout *layout, const fy_roots *roots, uintptr_t slot, ferry_status status,
                const char *format, ...);

/* For a pull that is refused since the host's link at `slot` has changed. */
ferry_status fy_explain_relinking(const fy_layout *layout, const fy_roots *roots, uintptr_t slot);

#endif
