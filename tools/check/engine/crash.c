/* Explains a crash of the host on an address that a driver gave out, or within a driver. */
#include "describe.h"
#include "engine.h"

void engine_crash(uintptr_t address, bool is_in_driver)
{
    if (!fy_engine_enter_soon())
        return;
    /* The driver is not asked about the address: it may be what has crashed. */
    const fy_block *block = fy_block_recorded(fy_address(address));
    if (block && block->made.kind == MEMORY_DEVICE)
        fy_conclude(report_begin(AS_ERROR, "device-pointer-on-host", stack_here(),
                                 "the host crashed on device memory, %zu bytes into a block of %zu",
                                 fy_block_offset(block, fy_address(address)), block->made.size),
                    block, "the host cannot follow a device pointer: copy the data back first");
    else if (block)
        fy_check_alive(block, "the host crashed", "the address");
    else if (is_in_driver && !report_made_in_call())
        fy_conclude(report_begin(AS_DOUBT, "call-failed", stack_here(),
                                 "the driver crashed in this call, on the address %#zx",
                                 (size_t)address),
                    NULL, "check each pointer, handle and size that it was given");
    fy_engine_leave();
}
