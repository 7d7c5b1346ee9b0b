#include "kernels.h"

KERNEL(answer, struct step, step, i)
{
    if (i < step->count)
        step->answers[i] = step->queries[i] + step->tree->links[1]->id;
}

KERNEL(raise_value, struct node *, nodes, i)
{
    nodes[i]->value++;
}

void answer_queries(ferry_device *device, void *step, size_t count)
{
    LAUNCH(device, answer, step, count);
    require_ok(ferry_wait(device));
}

void raise_values(ferry_device *device, struct node **nodes, size_t count)
{
    LAUNCH(device, raise_value, nodes, count);
    require_ok(ferry_wait(device));
}
