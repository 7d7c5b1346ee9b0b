/* FERRY_INCLUDE, and addresses that are reached in more than one way. */
#include "conformance/types.h"

#include <stdlib.h>

struct record {
    struct label name;
    struct node nodes[2];
    struct label *nothing;
};

/* ferry-lint: ignore undescribed-pointer */
FERRY_TYPE(record, struct record, r)
{
    FERRY_INCLUDE(r->nothing, label, 1);
    FERRY_INCLUDE(&r->name, label, 1);
    FERRY_INCLUDE(r->nodes, node, 2);
}

TEST(include_describes_embedded_structs)
{
    struct node outside = {3, NULL};
    struct record record = {{"name"}, {{1, &record.nodes[1]}, {2, &outside}}, NULL};
    ferry_mirror *mirror = SEND(&record, record);
    assert_reaches(mirror, record.name.text, sizeof "name");
    assert_linked(mirror, record.nodes[0].next);
    assert_linked(mirror, record.nodes[1].next);
}

/* An intrusive list: each hook sits in the middle of an entry. */
struct hook {
    struct hook *next;
};
struct entry {
    const char *key;
    struct hook hook;
    int value;
};

FERRY_TYPE(entry, struct entry, e)
{
    FERRY_STRING(e->key);
    FERRY_INSIDE(e->hook.next);
    if (e->hook.next)
        FERRY_INCLUDE((char *)e->hook.next - offsetof(struct entry, hook), entry, 1);
}

TEST(include_reaches_the_container_of_a_member)
{
    struct entry first = {"first", {NULL}, 1};
    struct entry second = {"second", {&first.hook}, 2};
    first.hook.next = &second.hook;
    ferry_mirror *mirror = SEND(&first, entry);
    assert_linked(mirror, first.hook.next);
    assert_linked(mirror, second.hook.next);
    assert_reaches(mirror, second.key, sizeof "second");
    assert_int_equal(kernel_int(mirror, &second.value), 2);
}

struct packet {
    size_t size;
    char payload[];
};

FERRY_TYPE(packet, struct packet, p)
{
    FERRY_INCLUDE_BYTES(p->payload, p->size);
}

TEST(include_bytes_sends_a_flexible_array_member)
{
    struct packet *packet = malloc(sizeof *packet + sizeof "payload!");
    assert_non_null(packet);
    packet->size = sizeof "payload!";
    memcpy(packet->payload, "payload!", packet->size);
    ferry_mirror *mirror = SEND(packet, packet);
    assert_true(device_bytes_equal(ferry_root(mirror), packet, sizeof *packet + packet->size));
    kernel_write(mirror, packet->payload, "replaced", packet->size);
    assert_ok(ferry_pull(mirror));
    assert_string_equal(packet->payload, "replaced");
    free(packet);
}

struct base {
    bool is_derived;
};
struct derived {
    struct base base;
    const char *extra;
};

FERRY_DECLARE(derived, struct derived);

FERRY_TYPE(base, struct base, b)
{
    if (b->is_derived)
        FERRY_INCLUDE(b, derived, 1);
}

FERRY_TYPE(derived, struct derived, d)
{
    FERRY_INCLUDE(&d->base, base, 1);
    FERRY_STRING(d->extra);
}

TEST(a_base_and_its_derived_type_may_include_each_other)
{
    struct derived derived = {{true}, "extra"};
    ferry_mirror *mirror = SEND(&derived.base, base);
    assert_reaches(mirror, derived.extra, sizeof "extra");
}

struct views {
    struct label *part_first;
    struct record *whole;
    struct label *part_last;
    void *raw;
};

FERRY_TYPE(views, struct views, v)
{
    FERRY_BYTES(v->raw, sizeof(struct record));
    FERRY_ONE(v->part_first, label);
    FERRY_ONE(v->whole, record);
    FERRY_ONE(v->part_last, label);
}

TEST(a_struct_is_walked_though_its_bytes_or_first_member_were_seen)
{
    struct node outside = {3, NULL};
    struct record record = {{"name"}, {{1, NULL}, {2, &outside}}, NULL};
    const struct views cases[] = {{&record.name, &record, NULL, NULL},
                                  {NULL, &record, &record.name, NULL},
                                  {NULL, &record, NULL, &record}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ferry_mirror *mirror = SEND(&cases[i], views);
        assert_linked(mirror, record.name.text);
        assert_linked(mirror, record.nodes[1].next);
    }
}

TEST(the_longer_of_two_lengths_is_walked)
{
    struct node outside = {9, NULL};
    for (size_t length = 2; length < 5000; length *= 7) {
        struct node *nodes = test_pages(length * sizeof *nodes);
        nodes[length - 1].next = &outside;
        const struct slice slices[] = {{nodes, length - 1}, {nodes, length}, {nodes, length - 1}};
        for (size_t first = 0; first < 2; first++) {
            ferry_mirror *mirror = SEND_WITH(&slices[first], slice, 2, 0);
            assert_linked(mirror, slices[first].nodes);
            assert_linked(mirror, nodes[length - 1].next);
        }
    }
}

/* A one-byte index into the labels of the context. */
FERRY_TYPE(token, const unsigned char, t)
{
    FERRY_INCLUDE((struct label *)FERRY_CONTEXT + *t, label, 1);
}

FERRY_TYPE(tokens, struct blob, b)
{
    FERRY_MANY(b->bytes, token, b->size);
}

TEST(objects_smaller_than_a_word_are_each_walked)
{
    struct label labels[] = {{"zero"}, {"one"}, {"two"}, {"three"}};
    _Alignas(8) unsigned char indices[] = {3, 1, 0, 2};
    struct blob blob = {indices, sizeof indices};
    ferry_mirror *mirror = SEND_WITH(&blob, tokens, 1, .context = labels);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_linked(mirror, labels[i].text);
}

struct mixed {
    void *head, *rest;
    const char *text;
};

FERRY_TYPE(mixed, struct mixed, m)
{
    FERRY_BYTES(m->head, 4);
    FERRY_STRING(m->text);
    FERRY_BYTES(m->rest, 4);
}

TEST(a_string_is_measured_though_parts_of_it_were_seen)
{
    char text[] = "longer than the parts that were seen";
    struct mixed mixed = {text, text + 8, text};
    assert_true(device_bytes_equal(on_device(SEND(&mixed, mixed), text), text, sizeof text));
}

TOPIC(includes, CASE(include_describes_embedded_structs),
      CASE(include_reaches_the_container_of_a_member),
      CASE(include_bytes_sends_a_flexible_array_member),
      CASE(a_base_and_its_derived_type_may_include_each_other),
      CASE(a_struct_is_walked_though_its_bytes_or_first_member_were_seen),
      CASE(the_longer_of_two_lengths_is_walked), CASE(objects_smaller_than_a_word_are_each_walked),
      CASE(a_string_is_measured_though_parts_of_it_were_seen))
