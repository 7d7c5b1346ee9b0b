/* A program that knows only the installed package. */
#include <ferry.h>
#include <ferry_cuda.h>
#include <stdio.h>

struct node {
    int level;
    struct node *data;
};

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->data, node);
}

int main(void)
{
    struct node leaf = {0, NULL};
    struct node root = {0, &leaf};
    ferry_device *cpu = ferry_open("cpu");
    ferry_mirror *mirror = cpu ? ferry_send(cpu, &root, node) : NULL;
    if (mirror)
        ((struct node *)ferry_root(mirror))->data->level = 42;
    const int before_pull = leaf.level;
    if (!mirror || ferry_pull(mirror) || ferry_release(mirror) || ferry_close(cpu)) {
        fprintf(stderr, "%s\n", ferry_last_error());
        return 1;
    }
    printf("%s %d %d\n", FERRY_VERSION, before_pull, leaf.level);
    return 0;
}
