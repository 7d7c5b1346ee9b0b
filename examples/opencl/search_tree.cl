/* One source for every device: with or without SVM, and with pointers of 4 or 8 bytes. The host
 * puts tree.cl.h before it. */

__kernel void look_up(FERRY_MIRROR(mirror))
{
    __global struct search *search = FERRY_ROOT(mirror, struct search);
    __global struct query *query = ferry_follow_query(mirror, search->queries) + get_global_id(0);

    __global struct node *node = ferry_follow_node(mirror, search->tree);
    while (node && node->key != query->key)
        node = ferry_follow_node(mirror, query->key < node->key ? node->left : node->right);
    query->found = ferry_point_to_node(mirror, node);
}
