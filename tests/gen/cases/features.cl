#define CHECK(condition) (e->checks++, (condition) ? 0 : (e->failed_line = __LINE__))

void check_values(__global struct everything *e)
{
    CHECK(e->global__ == 1 && e->global_ == 2 && e->padding_3 == 3);
    CHECK(e->size == 1UL << 40 && e->negative == -5 && e->yes);
    CHECK(e->wave[0] == 2 && e->wave[1] == 0 && e->grid[1][2] == 6);
    const float3_ point = e->point;
    CHECK(point.z == 3);
    CHECK(e->wide == WIDE && e->kind == KIND_TEXT && (kind)KIND_NUMBER < 0 && step_ == 1);
    CHECK(ferry_get_everything_mode(e) == 5 && ferry_get_everything_delta(e) == -7);
    CHECK(ferry_get_everything_nested_nibble(&e->nested) == 9);
    CHECK(ferry_get_tight_wide(&e->tight) == -(1L << 59));
    CHECK(sizeof(struct second) == 48);

    e->huge_copy = e->huge;
    e->real_copy = e->real;
    ferry_set_everything_delta(e, -16);
    ferry_set_everything_flag(e, 2);
}

void check_links(__global char *m, __global struct everything *e)
{
    __global item *first = ferry_follow_item(m, e->pair[0]);
    __global item *second = ferry_follow_item(m, first->next);
    __global ferry_link_item *items = ferry_follow_link_item(m, e->items);
    CHECK(first->value == 10 && second->value == 20 && !ferry_follow_item(m, second->next));
    CHECK(ferry_follow_item(m, items[1]) == second);
    CHECK(ferry_follow_item(m, e->nested.inner) == first);
    CHECK(ferry_follow_item(m, e->tight.odd) == second);
    CHECK(ferry_follow_char(m, e->text)[1] == 'i');
    CHECK(ferry_follow_link_item_(m, e->impostor)->half_ == 8);
    CHECK(ferry_get_packet_values(ferry_follow_packet(m, e->packet))[2] == 33);
    CHECK(((__global char *)ferry_follow_void(m, e->blob))[3] == 4);
    CHECK(e->log.bits && e->callback.bits);

    items[0] = ferry_point_to_item(m, second);
    e->pair[1] = ferry_point_to_item(m, second);
    e->tight.odd = ferry_point_to_item(m, first);
    e->nested.inner = ferry_point_to_item(m, 0);
    e->blob = ferry_point_to_void(m, first);
}

__kernel void run(FERRY_MIRROR(m))
{
    check_values(FERRY_ROOT(m, struct everything));
    check_links(m, FERRY_ROOT(m, struct everything));
}
