/* Explains a crash of the host on an address that a driver gave out. */
#include "describe.h"
#include "engine.h"

void engine_crash(uintptr_t address)
{
    if (!fy_engine_enter_soon())
        return;
    /* The driver is not asked about the address: it may be what has crashed. */
    const fy_block *block = fy_block_recorded(fy_address(address));
    if (block && block->made.kind == MEMORY_DEVICE)
        fy_conclude(report_begin(true, "device-pointer-on-host", stack_here(),
                                 "the host crashed on device memory, %zu bytes into a block of %zu",
                                 fy_block_offset(block, fy_address(address)), block->made.size),
                    block, "the host cannot follow a device pointer: copy the data back first");
    else if (block)
        fy_check_alive(block, "the host crashed", "the address");
    fy_engine_leave();
}
