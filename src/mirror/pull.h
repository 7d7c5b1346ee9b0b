#ifndef FY_PULL_H
#define FY_PULL_H

#include "mirror/mirror.h"
#include "mirror/transfer/download.h"

/* Every kind of pull, between the brackets of a transfer. */
ferry_status fy_pull_window(ferry_mirror *mirror, fy_pull_kind kind, fy_layer *layer,
                            fy_window window);

#endif
