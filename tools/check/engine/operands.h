/* Memory that a call is given. It must be alive, where the call says it is, and large enough. */
#ifndef CHECK_ENGINE_OPERANDS_H
#define CHECK_ENGINE_OPERANDS_H

#include "blocks.h"

/* It is in `block`, or else in `host`, or in neither. `region` is NULL if it is opaque or empty. */
typedef struct fy_operand {
    const region *region;
    const char *call, *role;
    size_t extent; /* from its first byte to its last */
    fy_block *block;
    size_t offset;
    host_block host;
    bool is_drivers; /* in no block, but the driver knows it */
} fy_operand;

/* It may call fy_driver_knows, with all that follows from that. */
fy_operand fy_operand_at(const char *call, const char *role, const region *r);

/* False if there was an error. */
bool fy_check_operand(const fy_operand *it);

#endif
