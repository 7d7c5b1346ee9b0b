/* Inputs and results, and the rules for blocks. Constants and what a push keeps have topics of
 * their own, and tests/random has directions that overlap. */
#include "conformance/run.h"

TEST(a_send_gives_each_direction_its_start)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        assert_reaches(mirror, run.table, count * sizeof(int));
        assert_reaches(mirror, run.queries, count * sizeof(int));
        assert_linked(mirror, run.mesh[MESH_NODES - 2].next);
        assert_int_equal(kernel_int(mirror, &run.step), 1);
        assert_int_equal(kernel_int(mirror, &run.total), 0);
        const int *zeros = make_ints(0, 0);
        assert_true(
            device_bytes_equal(target_int(mirror, &run.answers, 0), zeros, count * sizeof(int)));
        assert_true(
            device_bytes_equal(target_int(mirror, &run.cache, 0), zeros, count * sizeof(int)));
        assert_true(run.total == 77 && run.answers[0] == 77 && !run.cache);
    }
}

TEST(a_pull_writes_only_results_and_two_way_data)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        const size_t last = count - 1;
        int *const places[] = {&run.table[last],   &run.mesh->value,   &run.step,
                               &run.queries[last], &run.answers[last], &run.total,
                               &run.state[last]};
        for (size_t i = 0; i < COUNT_OF(places); i++)
            kernel_set_int(mirror, places[i], 50);
        run.step = run.queries[0] = run.total = run.answers[last] = 9;
        assert_ok(ferry_pull(mirror));
        const int wanted[] = {2, 0, 9, 3, 50, 50, 50};
        for (size_t i = 0; i < COUNT_OF(places); i++)
            assert_int_equal(*places[i], wanted[i]);
        assert_true(run.queries[0] == 9 && run.answers[0] == 0 && !run.cache);
    }
}

TEST(a_push_sends_inputs_and_two_way_data)
{
    ferry_status (*const pushes[])(ferry_mirror *) = {ferry_push, ferry_push_values};
    for (size_t i = 0; i < 4; i++) {
        struct run run = make_run(i % 2 ? FEW : MANY);
        ferry_mirror *mirror = SEND(&run, run);
        run.step = run.queries[1] = run.state[1] = run.table[1] = run.answers[1] = run.total = 9;
        assert_ok(pushes[i / 2](mirror));
        const int *const places[] = {&run.step,     &run.queries[1], &run.state[1],
                                     &run.table[1], &run.answers[1], &run.total};
        const int wanted[] = {9, 9, 9, 2, 0, 0};
        for (size_t at = 0; at < COUNT_OF(places); at++)
            assert_int_equal(kernel_int(mirror, places[at]), wanted[at]);
    }
}

TEST(the_host_may_replace_its_inputs_before_a_pull)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        kernel_relink(mirror, &run.particles->next, NULL);
        assert_true(host_protect(run.queries - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
        int *next = run.queries = make_ints(count, 8);
        assert_ok(ferry_pull(mirror));
        assert_true(run.queries == next && !run.particles->next);
        assert_ok(ferry_push(mirror));
        assert_reaches(mirror, run.queries, count * sizeof(int));
    }
}

TEST(the_hosts_results_are_not_read_and_its_link_to_them_is_guarded)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        int *answers = run.answers;
        assert_true(host_protect(answers - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
        ferry_mirror *mirror = SEND(&run, run);
        assert_ok(ferry_push(mirror));
        assert_ok(ferry_push_values(mirror));
        run.answers = NULL;
        assert_status(ferry_pull(mirror), FERRY_ERROR_LINKS_CHANGED);
    }
}

TEST(each_transfer_moves_only_its_directions)
{
    const size_t array = MANY * sizeof(int);
    const size_t small = 4 * KIB;
    struct run run = make_run(MANY);
    ferry_mirror *mirror = SEND(&run, run);
    const size_t sent = 3 * array + MESH_NODES * sizeof(struct node);
    assert_in_range(moved_by(mirror), sent, sent + small);
    assert_ok(ferry_push(mirror));
    assert_in_range(moved_by(mirror), 2 * array, 2 * array + small);
    assert_ok(ferry_pull(mirror));
    assert_in_range(moved_by(mirror), 2 * array, 2 * array + small);
    assert_ok(ferry_pull_range(mirror, run.answers, 40));
    assert_int_equal(moved_by(mirror), 40);
}

TEST(ranges_move_whatever_the_direction)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        int *const places[] = {&run.table[1],   &run.mesh[7].value, &run.queries[1], &run.step,
                               &run.answers[1], &run.total,         &run.state[1]};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            *places[i] = 20;
            assert_ok(ferry_push_range(mirror, places[i], sizeof(int)));
            assert_int_equal(kernel_int(mirror, places[i]), 20);
            kernel_set_int(mirror, places[i], 21);
            assert_ok(ferry_pull_range(mirror, places[i], sizeof(int)));
            assert_int_equal(*places[i], 21);
        }
        assert_ok(ferry_push_range(mirror, &run, sizeof run));
        assert_ok(ferry_pull_range(mirror, &run, sizeof run));
        assert_ok(ferry_pull_range(mirror, run.mesh, 3 * sizeof *run.mesh));
        assert_ok(ferry_pull(mirror));
        assert_true(run.total == 21 && run.answers[1] == 21 && run.mesh->next == run.mesh + 1);
        assert_linked(mirror, run.mesh);
    }
}

TEST(a_target_is_of_a_link_or_of_owned_memory)
{
    struct run run = make_run(FEW);
    run.particles = NULL;
    ferry_mirror *mirror = SEND(&run, run);
    assert_ptr_equal(ferry_target(mirror, &run.mesh), on_device(mirror, run.mesh));
    assert_ptr_equal(ferry_target(mirror, &run.mesh->next), on_device(mirror, run.mesh + 1));
    const void *const others[] = {&run.particles, &run.count, &mirror, NULL};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refused(ferry_target(mirror, others[i]), FERRY_ERROR_ARGUMENT);
    assert_refused(ferry_target(NULL, &run.mesh), FERRY_ERROR_ARGUMENT);
}

/* ---- Objects that are reached in several ways ------------------------------------------------ */

struct search {
    struct node *candidates, *best;
};

FERRY_TYPE(search, struct search, s)
{
    FERRY_INPUT
    {
        FERRY_ONE(s->candidates, node);
    }
    FERRY_ONE(s->best, node);
}

TEST(an_object_stays_while_an_input_reaches_it)
{
    struct node *list = make_list(4);
    struct search search = {list, &list[2]};
    ferry_mirror *mirror = SEND(&search, search);
    for (int i = 0; i < 4; i++)
        kernel_set_int(mirror, &list[i].value, 10 + i);
    kernel_relink(mirror, &search.best, NULL);
    assert_ok(ferry_pull(mirror));
    assert_true(list[1].value == 1 && list[2].value == 12 && list[3].value == 13);
    assert_ok(ferry_push_values(mirror));
    assert_int_equal(kernel_int(mirror, &list[3].value), 13);
}

TEST(a_kernel_may_link_to_an_input_that_the_host_is_changing)
{
    struct node *list = make_list(4);
    struct search search = {list, &list[3]};
    ferry_mirror *mirror = SEND(&search, search);
    kernel_relink(mirror, &search.best, &list[1]);
    list[1].next = make_list(1);
    assert_ok(ferry_pull(mirror));
    assert_ptr_equal(search.best, &list[1]);
}

struct packet {
    struct vector settings, table;
    int sums[3], count;
    int tail[];
};

FERRY_TYPE(packet, struct packet, p)
{
    FERRY_INPUT
    {
        FERRY_INCLUDE(&p->settings, vector, 1);
        FERRY_CONSTANT
        {
            FERRY_INCLUDE(&p->table, vector, 1);
        }
    }
    FERRY_RESULT
    {
        FERRY_VALUE(p->sums);
        FERRY_INCLUDE_BYTES(p->tail, (size_t)p->count * sizeof(int));
    }
}

TEST(a_block_covers_what_it_includes)
{
    FOR_FEW_AND_MANY (count) {
        struct packet *packet = test_pages(sizeof *packet + count * sizeof(int));
        *packet =
            (struct packet){{make_ints(2, 1), 2}, {make_ints(2, 2), 2}, {7, 7, 7}, (int)count};
        packet->tail[0] = 7;
        ferry_mirror *mirror = SEND(packet, packet);
        kernel_set_int(mirror, &packet->sums[2], 5);
        kernel_set_int(mirror, &packet->tail[count - 1], 6);
        packet->settings.items[0] = packet->table.items[0] = 9;
        packet->settings.count = 1;
        assert_ok(ferry_pull(mirror));
        assert_memory_equal(packet->sums, ((int[]){0, 0, 5}), sizeof packet->sums);
        assert_true(packet->tail[0] == 0 && packet->tail[count - 1] == 6);
        assert_ok(ferry_push(mirror));
        assert_int_equal(read_target(mirror, &packet->settings.items, 0), 9);
        assert_int_equal(read_target(mirror, &packet->table.items, 0), 2);
        assert_int_equal(kernel_int(mirror, &packet->tail[count - 1]), 6);
    }
}

/* ---- Contradictions -------------------------------------------------------------------------- */

FERRY_TYPE(result_vector, struct vector, v)
{
    CULPRIT(FERRY_RESULT { FERRY_ARRAY(v->items, v->count); });
}

struct holder {
    struct vector *vector;
    int kind;
};

FERRY_TYPE(holder, struct holder, h)
{
    if (h->kind == 0)
        FERRY_CONSTANT
        {
            FERRY_ONE(h->vector, result_vector);
        }
    else if (h->kind == 1)
        FERRY_INPUT
        {
            FERRY_ONE(h->vector, result_vector);
        }
    else if (h->kind == 2)
        FERRY_RESULT
        {
            CULPRIT(FERRY_INCLUDE(h->vector, vector, 1));
        }
    else {
        FERRY_RESULT
        {
            FERRY_ARRAY(h->vector, 1);
        }
        CULPRIT(FERRY_ARRAY(h->vector->items, 1));
    }
}

TEST(blocks_that_contradict_the_data_are_refused)
{
    const char *const causes[] = {"contradicts the constant", "contradicts the input",
                                  "plain data only", "plain data only"};
    for (int kind = 0; kind < 4; kind++) {
        struct holder holder = {&(struct vector){make_ints(1, 0), 1}, kind};
        assert_refused(ferry_send(test_device(), &holder, holder), FERRY_ERROR_DESCRIPTION);
        assert_error_mentions(causes[kind]);
        assert_error_blames(in type, FERRY_);
    }
}

struct job {
    int total;
    int *answers;
};

struct queue {
    int count;
    struct job *jobs[2];
    struct node *ballast;
};

FERRY_TYPE(job, struct job, j)
{
    FERRY_RESULT
    {
        FERRY_VALUE(j->total);
        FERRY_ARRAY(j->answers, MANY);
    }
}

FERRY_TYPE(queue, struct queue, q)
{
    for (int i = 0; i < q->count; i++)
        FERRY_ONE(q->jobs[i], job);
    FERRY_ONE(q->ballast, node);
}

/* The host reuses only the results, so no checksum changes. */
TEST(results_that_a_kernel_unlinked_by_a_count_are_not_written_again)
{
    for (int way = 0; way < 4; way++) {
        struct job jobs[] = {{0, make_ints(0, 0)}, {0, make_ints(0, 0)}};
        struct queue queue = {2, {jobs, jobs + 1}, make_list(way % 2 ? MESH_NODES : 1)};
        ferry_mirror *mirror = SEND_WITH(&queue, queue, 1, .track_changes = 1);
        write_target(mirror, &jobs[1].answers, 0, 5);
        kernel_set_int(mirror, &queue.count, 1);
        assert_ok((way / 2 ? ferry_pull_changes : ferry_pull)(mirror));
        assert_int_equal(jobs[1].answers[0], 5);

        jobs[1].total = jobs[1].answers[0] = 77;
        write_target(mirror, &jobs[0].answers, 0, 6);
        assert_ok(ferry_pull(mirror));
        assert_true(jobs[0].answers[0] == 6 && jobs[1].answers[0] == 77 && jobs[1].total == 77);
    }
}

TOPIC(directions, CASE(results_that_a_kernel_unlinked_by_a_count_are_not_written_again),
      CASE(a_send_gives_each_direction_its_start),
      CASE(a_pull_writes_only_results_and_two_way_data), CASE(a_push_sends_inputs_and_two_way_data),
      CASE(the_host_may_replace_its_inputs_before_a_pull),
      CASE(the_hosts_results_are_not_read_and_its_link_to_them_is_guarded),
      CASE(each_transfer_moves_only_its_directions), CASE(ranges_move_whatever_the_direction),
      CASE(a_target_is_of_a_link_or_of_owned_memory),
      CASE(an_object_stays_while_an_input_reaches_it),
      CASE(a_kernel_may_link_to_an_input_that_the_host_is_changing),
      CASE(a_block_covers_what_it_includes), CASE(blocks_that_contradict_the_data_are_refused))
