/* FERRY_AUDIT=1. */
#include "conformance/run.h"

#include <stdlib.h>

struct profile {
    struct profile *next;
    const char *name;
    int *scores;
    size_t count;
    void *forgotten;
};

/* ferry-lint: ignore undescribed-pointer */
FERRY_TYPE(audited_link, struct profile, p)
{
    CULPRIT(FERRY_ONE(p->next, audited_link));
}

/* ferry-lint: ignore undescribed-pointer */
FERRY_TYPE(audited_string, struct profile, p)
{
    CULPRIT(FERRY_STRING(p->name));
}

/* ferry-lint: ignore undescribed-pointer */
FERRY_TYPE(audited_array, struct profile, p)
{
    CULPRIT(FERRY_ARRAY(p->scores, p->count));
}

#define assert_audit_blames(root, type, field)                                    \
    do {                                                                          \
        host_set_variable("FERRY_AUDIT", "1");                                    \
        assert_refused(ferry_send(test_device(), root, type), FERRY_ERROR_AUDIT); \
        assert_error_blames(type, field);                                         \
    } while (0)

TEST(an_uninitialised_link_is_not_followed)
{
    const uintptr_t junk[] = {16, (uintptr_t)test_guarded_page() - 64,
                              (uintptr_t)0xcdcdcdcdcdcdcdc8U};
    for (size_t i = 0; i < COUNT_OF(junk); i++) {
        struct profile second = {.next = (struct profile *)junk[i]};
        struct profile first = {.next = &second};
        assert_audit_blames(&first, audited_link, p->next);
    }
}

TEST(an_array_must_be_readable_to_its_end)
{
    struct profile profile = {.scores = (void *)test_guarded_page(),
                              .count = host_page_size() / sizeof(int) + 1};
    assert_audit_blames(&profile, audited_array, p->scores);
    profile.count--;
    assert_ok(ferry_pull(SEND(&profile, audited_array)));
}

TEST(a_string_must_end_in_readable_memory)
{
    char *page = test_guarded_page();
    struct profile profile = {.name = memset(page, 'a', host_page_size())};
    assert_audit_blames(&profile, audited_string, p->name);
    page[host_page_size() - 1] = '\0';
    assert_ok(ferry_pull(SEND(&profile, audited_string)));
}

TEST(a_forgotten_field_is_reported)
{
    static int in_data;
    int on_stack = 0;
    void *on_heap = malloc(1);
    struct profile second = {0};
    struct profile first = {.next = &second};
    void *const targets[] = {&first, on_heap, &on_stack, &in_data};
    host_set_variable("FERRY_AUDIT", "1");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        /* Any number may be an address below 4 GiB, so those are reported only within the mirror.
         */
        if (targets[i] != &first && (uintptr_t)targets[i] <= UINT32_MAX)
            continue;
        second.forgotten = targets[i];
        assert_refused(ferry_send(test_device(), &first, audited_link), FERRY_ERROR_AUDIT);
        assert_error_mentions("audited_link");
    }
    free(on_heap);
}

TEST(the_setting_is_read_at_each_send_and_push)
{
    struct profile profile = {.forgotten = &profile};
    ferry_mirror *mirror = SEND(&profile, audited_link);
    host_set_variable("FERRY_AUDIT", "1");
    assert_status(ferry_push(mirror), FERRY_ERROR_AUDIT);
    assert_status(ferry_pull(mirror), FERRY_ERROR_NEEDS_PUSH);
    host_set_variable("FERRY_AUDIT", "0");
    assert_ok(ferry_push(mirror));
}

struct thorough {
    struct node *list;
    int *empty;
    void *inside, *out, *set, *kept;
    int *scratch;
    size_t number;
};

FERRY_TYPE(thorough, struct thorough, t)
{
    FERRY_ONE(t->list, node);
    FERRY_ARRAY(t->empty, 0);
    FERRY_INSIDE(t->inside);
    FERRY_OUT(t->out);
    FERRY_SET(t->set, NULL);
    FERRY_KEEP(t->kept);
    FERRY_SCRATCH(t->scratch, 4);
}

TEST(described_host_addresses_pass)
{
    int host = 0;
    int *unreadable = (void *)(test_guarded_page() + host_page_size());
    struct node *list = make_list(1000);
    struct thorough thorough = {list, unreadable, list + 1000, &host, &host, &host, &host, 1234};
    host_set_variable("FERRY_AUDIT", "1");
    ferry_mirror *mirror = SEND(&thorough, thorough);
    assert_linked(mirror, list[998].next);
}

static size_t mentions_of(const char *words)
{
    size_t count = 0;
    for (const char *at = ferry_last_error(); (at = strstr(at, words)); at++)
        count++;
    return count;
}

TEST(each_finding_is_listed_once)
{
    enum { COUNT = 50 };
    struct profile *all = test_pages(COUNT * sizeof *all);
    for (size_t i = 0; i < COUNT; i++)
        all[i] = (struct profile){&all[(i + 1) % COUNT], (char *)all, .forgotten = all};
    all[COUNT - 1].next = (struct profile *)16;
    assert_audit_blames(all, audited_link, p->next);
    assert_int_equal(mentions_of("not readable"), 1);
    assert_int_equal(mentions_of("undescribed"), 2);
    char offset[32];
    (void)snprintf(offset, sizeof offset, "at offset %zu ", offsetof(struct profile, forgotten));
    assert_int_equal(mentions_of(offset), 1);
}

struct town {
    struct label *roads;
    size_t sign_count;
};

FERRY_TYPE(town, struct town, t)
{
    CULPRIT(FERRY_MANY(t->roads, label, t->sign_count));
}

TEST(a_count_that_is_too_large_is_on_the_path)
{
    struct label roads[] = {{"High Street"}, {(char *)33}, {(char *)34}};
    struct town town = {roads, 3};
    assert_audit_blames(&town, town, t->roads);
    assert_error_mentions("element 1 of 3");
}

TEST(a_broken_promise_is_told_once)
{
    host_set_variable("FERRY_AUDIT", "1");
    for (size_t way = 0; way < 10; way++) {
        struct run run = make_run(way % 2 ? MANY : FEW);
        int *const places[] = {&run.table[3], &run.mesh[5].value, &run.queries[3], &run.step};
        const char *const names[] = {"r->table", "the node", "r->queries", "the root", "r->table"};
        ferry_mirror *mirror = SEND(&run, run);
        if (way / 2 < COUNT_OF(places))
            kernel_set_int(mirror, places[way / 2], 9);
        else
            run.table[3] = 9;
        ferry_status (*const call)(ferry_mirror *) = way % 3 ? ferry_pull : ferry_push;
        assert_status(call(mirror), FERRY_ERROR_AUDIT);
        assert_error_mentions(way / 2 < COUNT_OF(places) ? "a kernel has changed"
                                                         : "the host has changed");
        assert_error_mentions(names[way / 2]);
        assert_ok(call(mirror));
    }
}

TEST(steps_that_keep_their_promises_pass)
{
    host_set_variable("FERRY_AUDIT", "1");
    FOR_FEW_AND_MANY (count) {
        struct run run = make_run(count);
        ferry_mirror *mirror = SEND_WITH(&run, run, 1, .track_changes = 1);
        kernel_set_int(mirror, &run.total, 5);
        kernel_set_int(mirror, &run.answers[0], 5);
        kernel_relink(mirror, &run.particles->next, NULL);
        write_target(mirror, &run.cache, 0, 5);
        run.step = run.queries[0] = 6;
        assert_ok(ferry_pull(mirror));
        assert_ok(ferry_pull_changes(mirror));
        assert_ok(ferry_push_values(mirror));
        run.table[0] = 7;
        assert_ok(ferry_push_range(mirror, run.table, sizeof(int)));
        assert_ok(ferry_push(mirror));

        assert_true(host_protect(run.table - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
        run.table = make_ints(count, 8);
        assert_ok(ferry_pull(mirror));
        assert_ok(ferry_push(mirror));
    }
}

TEST(a_pull_of_changes_tests_the_pages_that_it_writes)
{
    host_set_variable("FERRY_AUDIT", "1");
    struct run run = make_run(MANY);
    ferry_mirror *mirror = SEND_WITH(&run, run, 1, .track_changes = 1);
    assert_true(host_protect(run.state - 4, ROOM * sizeof(int), HOST_NO_ACCESS));
    kernel_set_int(mirror, &run.both, 5);
    assert_ok(ferry_pull_changes(mirror));
    kernel_set_int(mirror, &run.both, 6);
    kernel_set_int(mirror, &run.state[3], 6);
    assert_status(ferry_pull_changes(mirror), FERRY_ERROR_LINKS_CHANGED);
    assert_error_mentions("freed");
    assert_int_equal(run.both, 5);
}

TOPIC(audit, CASE(a_pull_of_changes_tests_the_pages_that_it_writes),
      CASE(each_finding_is_listed_once), CASE(a_count_that_is_too_large_is_on_the_path),
      CASE(a_broken_promise_is_told_once), CASE(steps_that_keep_their_promises_pass),
      CASE(an_uninitialised_link_is_not_followed), CASE(an_array_must_be_readable_to_its_end),
      CASE(a_string_must_end_in_readable_memory), CASE(a_forgotten_field_is_reported),
      CASE(the_setting_is_read_at_each_send_and_push), CASE(described_host_addresses_pass))
