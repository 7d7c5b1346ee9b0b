/* What a push leaves on the device: constants, results and resident memory. */
#include "conformance/run.h"

static void protect_constants(const struct run *run, host_access access)
{
    assert_true(host_protect(run->mesh, MESH_NODES * sizeof *run->mesh, access));
    assert_true(host_protect(run->table - 4, ROOM * sizeof(int), access));
}

static void assert_has_constants(const ferry_mirror *mirror, const struct run *run)
{
    assert_linked(mirror, run->mesh);
    assert_int_equal(read_target(mirror, &run->table, run->table_count - 1), 2);
    assert_ptr_equal(kernel_link(mirror, &run->mesh[9].next), on_device(mirror, &run->mesh[10]));
    assert_null(kernel_link(mirror, &run->mesh[MESH_NODES - 1].next));
}

TEST(a_batch_grows_and_shrinks_beside_constants_that_are_never_read)
{
    struct run run = make_run(FEW);
    run.table_count = ROOM;
    run.table[ROOM - 1] = 2;
    ferry_mirror *mirror = SEND(&run, run);
    protect_constants(&run, HOST_NO_ACCESS);
    size_t resent = 0;
    for (size_t step = 0; step < 24; step++) {
        run.count = step % 2 ? step : 4000 * step;
        assert_ok(ferry_push(mirror));
        resent += moved_by(mirror) > ROOM * sizeof(int);
        assert_has_constants(mirror, &run);
        assert_ok(ferry_pull(mirror));
    }
    assert_in_range(resent, 1, 3);
}

TEST(a_constant_goes_up_again_with_a_new_link_or_count)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        run.table[0] = 5;
        run.table_count--;
        assert_ok(ferry_push(mirror));
        assert_int_equal(read_target(mirror, &run.table, 0), 5);
        run.table = make_ints(count, 2);
        assert_ok(ferry_push(mirror));
        assert_has_constants(mirror, &run);
        run.table = NULL;
        run.mesh = NULL;
        assert_ok(ferry_push(mirror));
        assert_null(kernel_link(mirror, &run.table));
    }
}

struct jagged {
    int **rows, **own_rows;
    size_t count;
};

FERRY_TYPE(jagged, struct jagged, j)
{
    FERRY_ARRAY(j->own_rows, 2);
    FERRY_CONSTANT
    {
        FERRY_ARRAY(j->rows, j->count);
        for (size_t i = 0; i < j->count; i++)
            FERRY_ARRAY(j->rows[i], i % 7 * 10);
        for (size_t i = 0; i < 2; i++)
            FERRY_ARRAY(j->own_rows[i], i);
    }
}

TEST(constants_that_a_loop_names_stay_too)
{
    enum { ROWS = 1000, PITCH = 100 };
    int *cells = make_ints((size_t)ROWS * PITCH, 2);
    int *own_rows[] = {cells + 80, cells + 90};
    struct jagged jagged = {test_pages(ROWS * sizeof(int *)), own_rows, ROWS};
    for (size_t i = 0; i < ROWS; i++)
        jagged.rows[i] = i % 5 == 4 ? NULL : cells + i * PITCH;
    ferry_mirror *mirror = SEND(&jagged, jagged);
    assert_ok(ferry_push(mirror));
    assert_in_range(moved_by(mirror), 1, KIB);
    assert_reaches(mirror, jagged.rows[ROWS - 2], 10 * sizeof(int));
    assert_reaches(mirror, own_rows[1], sizeof(int));
    assert_linked(mirror, jagged.rows[7]);
    assert_null(kernel_link(mirror, &jagged.rows[4]));
    assert_ok(ferry_pull(mirror));
}

struct mesh {
    struct world *owner;
    struct node *cells;
    int *cache;
};

struct world {
    int step, follows;
    struct mesh *mesh;
    struct node *cursor, *shared;
};

FERRY_DECLARE(world, struct world);

FERRY_TYPE(mesh, struct mesh, m)
{
    if (m->owner && m->owner->follows)
        FERRY_ONE(m->owner, world);
    else
        FERRY_INSIDE(m->owner);
    FERRY_ONE(m->cells, node);
    FERRY_RESIDENT(m->cache, 4);
}

FERRY_TYPE(world, struct world, w)
{
    FERRY_CONSTANT
    {
        FERRY_ONE(w->mesh, mesh);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(w->step);
    }
    FERRY_INSIDE(w->cursor);
    FERRY_ONE(w->shared, node);
}

TEST(a_cursor_moves_through_constants_that_stay)
{
    struct mesh mesh = {.cells = make_list(MESH_NODES)};
    struct world world = {.mesh = &mesh, .cursor = mesh.cells};
    ferry_mirror *mirror = SEND(&world, world);
    write_target(mirror, &mesh.cache, 3, 8);
    for (size_t i = MESH_NODES - 2; i <= MESH_NODES; i++) {
        kernel_relink(mirror, &world.cursor, mesh.cells + i);
        assert_ok(ferry_pull(mirror));
        assert_ptr_equal(world.cursor, mesh.cells + i);
        assert_ok(ferry_push(mirror));
        assert_in_range(moved_by(mirror), 1, KIB);
        assert_linked(mirror, world.cursor);
    }
    assert_int_equal(read_target(mirror, &mesh.cache, 3), 8);
}

TEST(a_constant_may_point_back_or_be_shared)
{
    for (int way = 0; way < 3; way++) {
        struct mesh mesh = {.cells = make_list(4)};
        struct world world = {.follows = way == 1, .mesh = &mesh};
        mesh.owner = way < 2 ? &world : NULL;
        ferry_mirror *mirror = SEND(&world, world);
        write_target(mirror, &mesh.cache, 0, 8);
        world.shared = &mesh.cells[2];
        assert_ok(ferry_push(mirror));
        assert_ptr_equal(kernel_link(mirror, &mesh.owner), way < 2 ? ferry_root(mirror) : NULL);
        assert_int_equal(read_target(mirror, &mesh.cache, 0), 8);
        kernel_set_int(mirror, &mesh.cells[1].value, 11);
        kernel_set_int(mirror, &mesh.cells[3].value, 13);
        assert_ok(ferry_pull(mirror));
        assert_true(mesh.cells[1].value == 1 && mesh.cells[3].value == 13);
    }
}

/* ---- Results and resident memory ------------------------------------------------------------- */

static void stamp(const ferry_mirror *mirror, const struct run *run, int value)
{
    write_target(mirror, &run->cache, run->cache_count - 1, value);
    write_target(mirror, &run->answers, run->count - 1, value);
    kernel_set_int(mirror, &run->total, value);
}

static void assert_stamped(const ferry_mirror *mirror, const struct run *run, int value)
{
    assert_int_equal(read_target(mirror, &run->cache, run->cache_count - 1), value);
    assert_int_equal(read_target(mirror, &run->answers, run->count - 1), value);
    assert_int_equal(read_target(mirror, &run->answers, 0), 0);
    assert_int_equal(kernel_int(mirror, &run->total), value);
}

TEST(results_and_residents_outlast_pushes_and_moves)
{
    for (int way = 0; way < 8; way++) {
        struct run run = make_run(way % 2 ? MANY : FEW);
        if (way / 2 % 2)
            run.table = NULL, run.mesh = NULL;
        ferry_mirror *mirror = SEND_WITH(&run, run, 1, .track_changes = way / 4);
        const size_t sizes[] = {run.state_count, 0, 900, ROOM, 1};
        for (int i = 0; i < (int)COUNT_OF(sizes); i++) {
            stamp(mirror, &run, 10 + i);
            run.state_count = sizes[i];
            run.table_count -= i == 2;
            assert_ok(ferry_push(mirror));
            assert_ok(ferry_push_values(mirror));
            assert_stamped(mirror, &run, 10 + i);
        }
        assert_ok((way / 4 ? ferry_pull_changes : ferry_pull)(mirror));
        assert_true(run.total == 14 && run.answers[run.count - 1] == 14);
    }
}

TEST(a_new_count_or_link_starts_at_zero)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        stamp(mirror, &run, 8);
        run.cache_count++;
        assert_ok(ferry_push(mirror));
        assert_int_equal(read_target(mirror, &run.cache, count - 1), 0);
        assert_int_equal(read_target(mirror, &run.answers, count - 1), 8);
        run.count++;
        assert_ok(ferry_push(mirror));
        assert_int_equal(read_target(mirror, &run.answers, count - 1), 0);
        stamp(mirror, &run, 9);
        run.answers = make_ints(count, 1);
        run.cache = run.answers;
        assert_ok(ferry_push(mirror));
        assert_int_equal(read_target(mirror, &run.answers, count), 0);
        assert_int_equal(read_target(mirror, &run.cache, count), 9);
    }
}

struct buffers {
    int *front, *back;
};

FERRY_TYPE(buffers, struct buffers, b)
{
    FERRY_RESULT
    {
        FERRY_ARRAY(b->front, MANY);
        FERRY_ARRAY(b->back, MANY);
    }
}

TEST(results_that_change_places_start_at_zero)
{
    struct buffers buffers = {make_ints(0, 0), make_ints(0, 0)};
    ferry_mirror *mirror = SEND(&buffers, buffers);
    write_target(mirror, &buffers.front, 0, 1);
    buffers = (struct buffers){buffers.back, buffers.front};
    assert_ok(ferry_push(mirror));
    assert_int_equal(read_target(mirror, &buffers.back, 0), 0);
}

TEST(a_refused_push_loses_nothing_that_is_kept)
{
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND(&run, run);
        stamp(mirror, &run, 8);
        protect_constants(&run, HOST_NO_ACCESS);
        run.state_count = SIZE_MAX;
        assert_status(ferry_push(mirror), FERRY_ERROR_DESCRIPTION);
        run.state_count = ROOM;
        run.cache_count = SIZE_MAX / 2 / sizeof(int);
        if (!test_is_short()) /* compute-sanitizer would report the driver's refusal */
            assert_status(ferry_push(mirror), FERRY_ERROR_DEVICE_MEMORY);
        run.cache_count = count;
        assert_ok(ferry_push(mirror));
        assert_stamped(mirror, &run, 8);
        assert_has_constants(mirror, &run);
    }
}

struct layer {
    int *cache, *scratch;
    size_t count;
};

FERRY_TYPE(layer, struct layer, l)
{
    FERRY_RESIDENT(l->cache, l->count);
    FERRY_SCRATCH(l->scratch, l->count);
}

TEST(each_resident_is_kept_or_cleared_by_itself)
{
    struct layer layers[] = {{.count = 3}, {.count = 2000}, {.count = 1}, {.count = 5}};
    ferry_mirror *mirror = SEND_WITH(layers, layer, COUNT_OF(layers), 0);
    for (size_t changed = 0; changed < COUNT_OF(layers); changed++) {
        for (size_t i = 0; i < COUNT_OF(layers); i++) {
            write_target(mirror, &layers[i].cache, 0, (int)i + 1);
            write_target(mirror, &layers[i].scratch, 0, 9);
        }
        layers[changed].count += 100;
        assert_ok(ferry_push(mirror));
        for (size_t i = 0; i < COUNT_OF(layers); i++) {
            assert_int_equal(read_target(mirror, &layers[i].cache, 0), i == changed ? 0 : i + 1);
            assert_int_equal(read_target(mirror, &layers[i].scratch, 0), 0);
        }
    }
}

TOPIC(kept, CASE(a_batch_grows_and_shrinks_beside_constants_that_are_never_read),
      CASE(a_constant_goes_up_again_with_a_new_link_or_count),
      CASE(constants_that_a_loop_names_stay_too), CASE(a_cursor_moves_through_constants_that_stay),
      CASE(a_constant_may_point_back_or_be_shared),
      CASE(results_and_residents_outlast_pushes_and_moves),
      CASE(a_new_count_or_link_starts_at_zero), CASE(results_that_change_places_start_at_zero),
      CASE(a_refused_push_loses_nothing_that_is_kept),
      CASE(each_resident_is_kept_or_cleared_by_itself))
