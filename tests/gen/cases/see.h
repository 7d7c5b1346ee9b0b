/* Both ends of the property test: see random_structs.c. */
#define SEE(value) (*seen++ = (value))
#define SEE_SIZE(member) SEE(sizeof(member))

#ifdef __OPENCL_VERSION__

#define SEE_OFFSET(member) SEE((__global char *)&(member) - (__global char *)root)
#define SEE_FLOAT(member) SEE(as_uint(member))
#define SEE_LINK(member) SEE((member).bits)
#define STEPS void steps(__global struct root *root, __global ulong *seen)

STEPS;

__kernel void run(FERRY_MIRROR(mirror))
{
    __global struct root *root = FERRY_ROOT(mirror, struct root);
    steps(root, root->seen);
}

#else

#include "case.h"
#include "support/dice.h"

#define SEE_OFFSET(member) SEE((char *)&(member) - (char *)root)
#define SEE_FLOAT(member) SEE(*(uint32_t *)&(member))
#define SEE_LINK(member) SEE((uintptr_t)(member))
#define STEPS static void steps(struct root *root, uint64_t *seen)

STEPS;

static struct root on_host, sent;

FERRY_TYPE(root, struct root, r)
{
}

ferry_mirror *send_case(ferry_device *device)
{
    dice rolls = {0};
    for (size_t i = sizeof sent.seen; i < sizeof sent; i++)
        ((unsigned char *)&sent)[i] = (unsigned char)dice_roll(&rolls);
    memcpy(&on_host, &sent, sizeof sent);
    return ferry_send(device, &sent, root);
}

void check_case(void)
{
    const size_t capacity = sizeof sent.seen / sizeof *sent.seen;
    steps(&on_host, on_host.seen);
    EXPECT(on_host.seen[100] | on_host.seen[101] | on_host.seen[102]);
    EXPECT(!on_host.seen[capacity - 1]);
    size_t step = 0;
    while (step < capacity && sent.seen[step] == on_host.seen[step])
        step++;
    if (step < capacity)
        fprintf(stderr, "The host and the kernel differ first at SEE number %zu.\n", step);
    EXPECT(memcmp(&sent, &on_host, sizeof sent) == 0);
}

#endif
