/* What CUDA's errors mean, where they are about a pointer, a size or a symbol. The runtime numbers
 * those that it shares with the driver alike. */
#include "call.h"

/* A correct program may meet those that are expected: it asks for less, or tunes by trying. */
static const refusal failures[] = {
    {.code = cudaErrorInvalidValue,
     .cause = "a pointer, size or other value is not one that it takes",
     .cure = "check that each pointer is to the right kind of memory, and each size, offset and "
             "alignment"},
    {.code = cudaErrorInvalidPitchValue,
     .cause = "a pitch is less than the width, or too large",
     .cure = "give the pitch in bytes, from the start of one row to the next"},
    {.code = cudaErrorInvalidSymbol,
     .kind = "invalid-symbol",
     .cause = "the symbol is no __device__ or __constant__ variable",
     .cure = "pass the variable itself: not its address, its name in quotes, or a host variable "
             "that hides it"},
    {.code = cudaErrorInvalidHostPointer,
     .kind = "invalid-pointer",
     .cause = "a host pointer is not valid"},
    {.code = cudaErrorInvalidDevicePointer,
     .kind = "invalid-pointer",
     .cause = "a device pointer is not valid"},
    {.code = cudaErrorInvalidMemcpyDirection,
     .kind = "copy-direction",
     .cause = "this call cannot copy in that direction",
     .cure = "check the direction, or use cudaMemcpyDefault"},
    {.code = cudaErrorMemoryAllocation,
     .cause = "there is not enough memory",
     .may_be_expected = true},
    {.code = cudaErrorInvalidConfiguration,
     .cause = "the grid, the block or the shared memory is empty or too large",
     .may_be_expected = true},
    {.code = cudaErrorLaunchOutOfResources,
     .cause = "the block is too large for this kernel, or its arguments have the wrong size",
     .may_be_expected = true},
    {.code = cudaErrorCooperativeLaunchTooLarge,
     .cause = "the grid is too large to run all at once",
     .may_be_expected = true},
    {.code = cudaErrorInvalidDeviceFunction,
     .kind = "invalid-symbol",
     .cause = "the function is no kernel, or was not built for this device",
     .may_be_expected = true},
    {.code = cudaErrorSymbolNotFound,
     .kind = "invalid-symbol",
     .cause = "there is nothing of that name, or at that address",
     .may_be_expected = true},
    {.code = cudaErrorInvalidResourceHandle,
     .cause = "a handle is not valid, or belongs to another device",
     .may_be_expected = true},
    {.code = cudaErrorHostMemoryAlreadyRegistered,
     .cause = "some of the range is pinned already",
     .may_be_expected = true},
    {.code = cudaErrorHostMemoryNotRegistered,
     .cause = "no registered range starts there",
     .may_be_expected = true},
};

/* Only the outermost call is judged, and it may know less than those that it makes. */
static void remember(call *c, uintptr_t address, size_t size, bool must_succeed)
{
    for (; c; c = c->outer) {
        c->must_succeed |= must_succeed;
        c->address = address;
        c->size = size;
    }
}

void needs(call *c, uintptr_t address, size_t size)
{
    remember(c, address, size, true);
}

void needs_range(call *c, uintptr_t address, size_t size)
{
    needs(c, address, size);
    if (c->phase == CALL_FAILED && c->result == cudaErrorInvalidValue)
        check_region(c->name, "the range", &(region){.start.at = address, .width = size});
}

void asks_about(call *c, uintptr_t address, size_t size)
{
    remember(c, address, size, false);
}

/* The errors that a bad address in a kernel can cause. */
static const char *fault_named(int result)
{
    switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        return "an illegal memory access";
    case CUDA_ERROR_MISALIGNED_ADDRESS:
        return "a misaligned address";
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        return "an invalid address space";
    case CUDA_ERROR_INVALID_PC:
        return "an invalid program counter";
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        return "an illegal instruction";
    case CUDA_ERROR_LAUNCH_FAILED:
        return "a launch failure";
    default:
        return NULL;
    }
}

void judge_failure(const call *c)
{
    const char *fault = fault_named(c->result);
    if (fault)
        note_fault(c->name, fault);
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        if (failures[i].code != c->result)
            continue;
        refusal failed = failures[i];
        failed.call = c->name;
        failed.address = c->address;
        failed.size = c->size;
        failed.may_be_expected |= c->result == cudaErrorInvalidValue && !c->must_succeed;
        note_refusal(&failed);
    }
}
