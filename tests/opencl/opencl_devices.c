/* Opening and attaching OpenCL devices, copies between them, and their limits. */
#include "opencl/own_queue.h"

TEST(an_attached_device_keeps_the_queue_and_has_the_cards_name)
{
    ferry_device *attached = in_another_context();
    assert_string_equal(ferry_device_name(attached), ferry_device_name(test_device()));
    assert_ptr_equal(ferry_opencl_device(attached), ferry_opencl_device(test_device()));
    assert_ptr_not_equal(ferry_opencl_context(attached), ferry_opencl_context(test_device()));

    struct node *list = make_list(3);
    ferry_mirror *mirror = MADE(ferry_send(attached, list, node));
    list[2].value = -1;
    assert_ok(ferry_pull_overwriting(mirror));
    assert_int_equal(list[2].value, 2);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(attached));
}

TEST(closing_leaves_the_queue_to_its_owner)
{
    assert_ok(ferry_close(MADE(ferry_opencl_attach(ferry_opencl_queue(test_device())))));
    struct node node = {7, NULL};
    assert_int_equal(kernel_int(SEND(&node, node), &node.value), 7);
}

/* Holds the queue up until `open_gate`. A test that waits for the queue meanwhile hangs. */
static fy_cl_event close_gate(void)
{
    fy_cl_event (*create_event)(fy_cl_context, fy_cl_result *) = NULL;
    fy_cl_result (*enqueue_barrier)(fy_cl_queue, FY_CL_EVENTS) = NULL;
    assert_true(opencl_load_function("clCreateUserEvent", (void *)&create_event));
    assert_true(opencl_load_function("clEnqueueBarrierWithWaitList", (void *)&enqueue_barrier));
    fy_cl_event gate = create_event(ferry_opencl_context(test_device()), NULL);
    assert_int_equal(enqueue_barrier(ferry_opencl_queue(test_device()), 1, &gate, NULL),
                     FY_CL_SUCCESS);
    return gate;
}

static void open_gate(fy_cl_event gate)
{
    fy_cl_result (*set_event)(fy_cl_event, fy_cl_result) = NULL;
    assert_true(opencl_load_function("clSetUserEventStatus", (void *)&set_event));
    assert_int_equal(set_event(gate, FY_CL_COMPLETE), FY_CL_SUCCESS);
    cl.ReleaseEvent(gate);
}

/* To give memory back or reuse it takes a clFlush, which in Oclgrind runs the whole queue. */
static void skip_on_oclgrind(void)
{
    if (strstr(ferry_device_model(test_device()), "Oclgrind"))
        skip();
}

TEST(new_memory_does_not_wait_for_a_user_event)
{
    fy_cl_event gate = close_gate();
    char *block = ALLOC(char, 3 * MIB);
    open_gate(gate);
    assert_ok(ferry_fill(block, 1, 3 * MIB));
    assert_ok(ferry_free(block));
}

/* Blocks that keep growing make the pool give segments back, which a queued command still uses. */
TEST(giving_memory_back_does_not_wait_for_a_user_event)
{
    skip_on_oclgrind();
    fy_cl_kernel poke =
        opencl_build(test_device(), "kernel void poke(global char *p) { *p = 1; }", "poke");
    fy_cl_event gate = close_gate();
    size_t sum = 0;
    for (size_t size = 40 * MIB; size < 100 * MIB; sum += size, size += 8 * MIB) {
        char *block = ALLOC(char, size);
        assert_ok(ferry_opencl_set_pointer(poke, 0, block));
        assert_true(opencl_launch(test_device(), poke));
        assert_ok(ferry_free(block));
    }
    assert_true(ferry_device_usage(test_device(), FERRY_MEMORY_DEVICE).held_bytes < sum);
    for (size_t size = 1000; size < 20 * MIB; size *= 4)
        assert_ok(ferry_free(ALLOC(char, size)));
    open_gate(gate);
    assert_ok(ferry_wait(test_device()));
    cl.ReleaseKernel(poke);
}

TEST(pinned_blocks_are_reused_only_once_a_user_event_is_set)
{
    skip_on_oclgrind();
    char *blocks[4];
    fy_cl_event gate = close_gate();
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = MADE(ferry_alloc_pinned(test_device(), char, 2 * MIB));
        for (size_t j = 0; j < i; j++)
            assert_ptr_not_equal(blocks[i], blocks[j]);
        assert_ok(ferry_free(blocks[i]));
    }
    open_gate(gate);
    assert_ok(ferry_wait(test_device()));
    char *again = MADE(ferry_alloc_pinned(test_device(), char, 2 * MIB));
    assert_ptr_equal(again, blocks[0]);
    assert_ok(ferry_free(again));
}

TEST(a_queue_that_is_null_or_out_of_order_is_refused)
{
    assert_refused(ferry_opencl_attach(NULL), FERRY_ERROR_ARGUMENT);
    fy_cl_queue queue = own_queue(FY_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!queue)
        skip();
    assert_refused(ferry_opencl_attach(queue), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("out of order");
    cl.ReleaseCommandQueue(queue);
}

TEST(other_kinds_of_device_have_no_handles)
{
    ferry_device *cpu = MADE(ferry_open("cpu"));
    assert_refused(ferry_opencl_context(cpu), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("cpu is not an OpenCL device");
    assert_null(ferry_opencl_device(cpu));
    assert_null(ferry_opencl_queue(NULL));
    assert_null(ferry_opencl_build_options(cpu));
    assert_ok(ferry_close(cpu));
}

/* Leaves the variable as the target set it. */
static ferry_device *open_with_links(const char *setting)
{
    host_set_variable("FERRY_OPENCL_LINKS", setting);
    ferry_device *device = target_open();
    host_set_variable("FERRY_OPENCL_LINKS", target_links_are_offsets() ? "offset" : "address");
    return device;
}

TEST(a_missing_device_or_an_unknown_mode_is_refused)
{
    assert_refused(ferry_open("opencl:999"), FERRY_ERROR_NO_DEVICE);
    assert_error_mentions("opencl:999");
    assert_refused(open_with_links("offsets"), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("FERRY_OPENCL_LINKS");
}

TEST(links_are_addresses_just_where_there_is_svm)
{
    ferry_device *plain = MADE(open_with_links(NULL));
    const bool has_svm = opencl_number(plain, FY_CL_DEVICE_SVM_CAPABILITIES) != 0;
    assert_int_equal(strcmp(ferry_opencl_build_options(plain), "-D FERRY_ADDRESS_LINKS") == 0,
                     has_svm);
    assert_ok(ferry_close(plain));
    if (!has_svm)
        assert_refused(open_with_links("address"), FERRY_ERROR_ARGUMENT);
}

static void copy_through(ferry_device *other, size_t size)
{
    char *sent = test_pages(size), *back = test_pages(size);
    for (size_t i = 0; i < size; i++)
        sent[i] = (char)(i % 251);
    char *stops[] = {sent,
                     ALLOC(char, size),
                     MADE(ferry_alloc(other, char, size)),
                     MADE(ferry_alloc_pinned(test_device(), char, size)),
                     MADE(ferry_alloc(other, char, size)),
                     ALLOC(char, size),
                     back};
    for (size_t i = 1; i < COUNT_OF(stops); i++)
        assert_ok(ferry_copy(stops[i], stops[i - 1], size));
    assert_memory_equal(back, sent, size);
    for (size_t i = 1; i + 1 < COUNT_OF(stops); i++)
        assert_ok(ferry_free(stops[i]));
}

TEST(copies_cross_contexts_and_modes_on_one_card)
{
    ferry_device *others[] = {in_another_context(), MADE(open_with_links("offset")),
                              MADE(open_with_links(NULL))};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        copy_through(others[i], 100);
        copy_through(others[i], MIB + 1);
        assert_ok(ferry_close(others[i]));
    }
}

struct workspace {
    char *bytes;
    uint64_t size;
};

FERRY_TYPE(workspace, struct workspace, w)
{
    FERRY_SCRATCH(w->bytes, w->size);
}

static void assert_error_has_number(uint64_t number)
{
    char text[32];
    (void)snprintf(text, sizeof text, " %llu", (unsigned long long)number);
    assert_error_mentions(text);
}

TEST(what_exceeds_the_largest_buffer_is_refused_with_both_sizes)
{
    const uint64_t largest = opencl_number(test_device(), FY_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    assert_refused(ferry_alloc(test_device(), char, largest + 1), FERRY_ERROR_DEVICE_MEMORY);
    assert_error_has_number(largest + 1);
    assert_error_has_number(largest);

    struct workspace workspace = {NULL, largest};
    assert_refused(ferry_send(test_device(), &workspace, workspace), FERRY_ERROR_DEVICE_MEMORY);
    assert_error_mentions("the mirror from " __FILE__);
    assert_error_has_number(largest);
}

/* Rounded up as usual, it would need a segment that the driver refuses. */
TEST(a_block_as_large_as_the_largest_buffer_can_be_had)
{
    const uint64_t largest = opencl_number(test_device(), FY_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (largest > 512 * MIB || !target_links_are_offsets())
        skip();
    char *block = ALLOC(char, largest);
    assert_true(target_write(block + largest - 4, "end", 4));
    assert_true(device_bytes_equal(block + largest - 4, "end", 4));
    assert_ok(ferry_free(block));
}

TOPIC(opencl_devices, CASE(an_attached_device_keeps_the_queue_and_has_the_cards_name),
      CASE(closing_leaves_the_queue_to_its_owner), CASE(new_memory_does_not_wait_for_a_user_event),
      CASE(giving_memory_back_does_not_wait_for_a_user_event),
      CASE(pinned_blocks_are_reused_only_once_a_user_event_is_set),
      CASE(a_queue_that_is_null_or_out_of_order_is_refused),
      CASE(other_kinds_of_device_have_no_handles),
      CASE(a_missing_device_or_an_unknown_mode_is_refused),
      CASE(links_are_addresses_just_where_there_is_svm),
      CASE(copies_cross_contexts_and_modes_on_one_card),
      CASE(what_exceeds_the_largest_buffer_is_refused_with_both_sizes),
      CASE(a_block_as_large_as_the_largest_buffer_can_be_had))
