/* The smallest job: a kernel writes through a pointer inside a struct. */
#include "kernel.h"

struct node {
    int level;
    struct node *data;
};

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->data, node);
}

KERNEL(visit, struct node, root, i)
{
    root[i].data->level = root[i].level + 1;
}

int main(void)
{
    struct node leaf = {0, NULL};
    struct node root = {41, &leaf};

    ferry_device *device = open_example_device();
    ferry_mirror *mirror = require_sent(ferry_send(device, &root, node));
    LAUNCH(device, visit, ferry_root(mirror), 1);
    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    printf("root.data->level is %d.\n", root.data->level);
    require(root.data == &leaf && leaf.level == 42, "the kernel's write did not come back");
    return 0;
}
