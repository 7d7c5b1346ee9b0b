/* The alignment that objects have on the device. */
#include "conformance/types.h"

TEST(a_large_array_that_stands_alone_starts_on_256_bytes)
{
    static const size_t sizes[] = {4 * KIB, 4 * KIB + 1, 16 * KIB - 1, 16 * KIB, 70 * KIB};
    static const size_t skews[] = {0, 1, 4, 8, 16, 255};
    char *pages = test_pages(128 * KIB);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t j = 0; j < COUNT_OF(skews); j++) {
            struct blob blobs[] = {{pages, 3}, {pages + KIB + skews[j], sizes[i]}};
            assert_aligned(kernel_link(SEND_WITH(blobs, blob, 2, 0), &blobs[1].bytes), 256);
        }
    }
}

struct titled {
    char *title;
    struct slice slice;
};

FERRY_TYPE(titled, struct titled, t)
{
    FERRY_STRING(t->title);
    FERRY_INCLUDE(&t->slice, slice, 1);
}

TEST(a_large_array_of_nodes_stands_alone_one_byte_after_a_string)
{
    char *pages = test_pages(32 * KIB);
    for (size_t start = 8 * KIB - 128; start <= 8 * KIB; start += sizeof(void *)) {
        memset(pages, 0, 32 * KIB);
        struct titled titled = {memset(pages + start - 3, 'a', 1), {(void *)(pages + start), 1000}};
        const ferry_mirror *mirror = SEND(&titled, titled);
        assert_aligned(kernel_link(mirror, &titled.slice.nodes), 256);
        assert_reaches(mirror, titled.title, 2);
    }
}

/* Arrays with every length and skew, so that they meet the edges of the side tables in every way.
 */
static size_t strew_vectors(struct vector *vectors, size_t count, char *pages)
{
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        used += sizeof(int) * (1 + i * i % 7);
        vectors[i] = (struct vector){(void *)(pages + used), (int64_t)(1 + i % 23)};
        used += sizeof(int) * (size_t)vectors[i].count;
    }
    return used;
}

static void assert_vectors_stay_aligned(const ferry_mirror *mirror, const struct vector *vectors,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (vectors[i].count >= 4 && (uintptr_t)vectors[i].items % 16 == 0)
            assert_aligned(on_device(mirror, vectors[i].items), 16);
}

struct mixture {
    struct vector *vectors;
    size_t count;
    struct slice nodes;
};

FERRY_TYPE(mixture, struct mixture, m)
{
    FERRY_MANY(m->vectors, vector, m->count);
    FERRY_INCLUDE(&m->nodes, slice, 1);
}

TEST(short_arrays_keep_16_bytes_beside_a_large_one_that_moves_onto_256)
{
    enum { ARRAYS = 3000, NODES = 1500 };
    struct vector *vectors = test_pages(ARRAYS * sizeof *vectors);
    char *pages = test_pages(512 * KIB);
    const size_t half = strew_vectors(vectors, ARRAYS / 2, pages) / 16 * 16 + 32;
    strew_vectors(vectors + ARRAYS / 2, ARRAYS / 2,
                  pages + half + NODES * sizeof(struct node) + 32);
    for (size_t skew = 0; skew < 16; skew += sizeof(void *)) {
        struct mixture mixture = {vectors, ARRAYS, {(void *)(pages + half + skew), NODES}};
        const ferry_mirror *mirror = SEND(&mixture, mixture);
        assert_aligned(on_device(mirror, mixture.nodes.nodes), 256);
        assert_vectors_stay_aligned(mirror, vectors, ARRAYS);
    }
}

struct neighbours {
    struct blob bytes, more_bytes;
    struct vector vector;
};

FERRY_TYPE(neighbours, struct neighbours, n)
{
    FERRY_INCLUDE(&n->bytes, blob, 1);
    FERRY_INCLUDE(&n->more_bytes, blob, 1);
    FERRY_INCLUDE(&n->vector, vector, 1);
}

/* The few bytes within the first array keep the two from standing alone. */
TEST(a_large_array_keeps_its_alignment_behind_one_that_has_less)
{
    char *pages = test_pages(32 * KIB);
    for (size_t skew = 1; skew < 32; skew++) {
        struct neighbours all = {{pages + skew, 8 * KIB - skew},
                                 {pages + KIB, 3},
                                 {(void *)(pages + 8 * KIB), 8 * KIB / sizeof(int)}};
        assert_aligned(kernel_link(SEND(&all, neighbours), &all.vector.items), 16);
    }
}

struct quad {
    _Alignas(16) float values[4];
    struct quad *next;
    struct node *node;
};

FERRY_TYPE(quad, struct quad, q)
{
    FERRY_ONE(q->next, quad);
    FERRY_ONE(q->node, node);
}

TEST(nodes_keep_16_bytes_among_others_that_do_not)
{
    enum { LENGTH = 3000, STRIDE = 112 };
    char *pages = test_pages((size_t)LENGTH * STRIDE);
    for (size_t i = 0; i < LENGTH; i++) {
        struct quad *quad = (void *)(pages + i * STRIDE);
        quad->next = i + 1 < LENGTH ? (void *)((char *)quad + STRIDE) : NULL;
        quad->node = (void *)((char *)(quad + 1) + sizeof(void *) * (i % 3));
    }
    const ferry_mirror *mirror = SEND((struct quad *)(void *)pages, quad);
    for (size_t i = 0; i < LENGTH; i++)
        assert_aligned(on_device(mirror, pages + i * STRIDE), 16);
}

/* Sends an object of this alignment with bytes that touch its front, and others further down. */
#define ALIGNED_TEST(alignment)                                                       \
    struct aligned_##alignment {                                                      \
        _Alignas(alignment) struct blob touching;                                     \
        struct blob apart;                                                            \
    };                                                                                \
    FERRY_TYPE(aligned_##alignment, struct aligned_##alignment, a)                    \
    {                                                                                 \
        FERRY_INCLUDE(&a->touching, blob, 1);                                         \
        FERRY_INCLUDE(&a->apart, blob, 1);                                            \
    }                                                                                 \
    TEST(objects_keep_an_alignment_of_##alignment)                                    \
    {                                                                                 \
        char *pages = test_pages(8 * KIB);                                            \
        struct aligned_##alignment *object = (void *)(pages + 4 * KIB);               \
        for (size_t size = 1; size < 4 * KIB; size *= 3) {                            \
            object->touching = (struct blob){(char *)object - size, size};            \
            object->apart = (struct blob){pages, 5};                                  \
            assert_aligned(ferry_root(SEND(object, aligned_##alignment)), alignment); \
        }                                                                             \
    }

ALIGNED_TEST(16)
ALIGNED_TEST(64)
ALIGNED_TEST(512)
ALIGNED_TEST(4096)

struct tile {
    _Alignas(1024) char bytes[1024];
};
struct tiles {
    struct tile *tiles;
    const char *name;
};

FERRY_TYPE(tiles, struct tiles, t)
{
    FERRY_STRING(t->name);
    FERRY_ARRAY(t->tiles, 5);
}

TEST(plain_elements_keep_their_alignment)
{
    struct tiles tiles = {test_pages(5 * sizeof(struct tile)), "name"};
    for (int round = 0; round < 4; round++) /* each lands elsewhere in device memory */
        assert_aligned(kernel_link(SEND(&tiles, tiles), &tiles.tiles), _Alignof(struct tile));
}

struct verse {
    const char **lines;
    size_t count;
};
struct poem {
    struct verse *verses;
    void *cover;
};

FERRY_TYPE(verse, struct verse, v)
{
    FERRY_ARRAY(v->lines, v->count);
    for (size_t i = 0; i < v->count; i++)
        FERRY_STRING(v->lines[i]);
}

FERRY_TYPE(poem, struct poem, p)
{
    FERRY_BYTES(p->cover, 256);
    FERRY_MANY(p->verses, verse, KIB);
}

/* With several threads, an element whose description runs for long is marked in another way. */
TEST(a_large_array_lies_alike_for_any_number_of_threads)
{
    char *pages = test_pages(32 * KIB);
    struct poem poem = {(struct verse *)(pages + KIB + sizeof(void *)), pages};
    struct verse *longest = &poem.verses[5];
    *longest = (struct verse){test_pages(KIB * sizeof(char *)), KIB};
    for (size_t i = 0; i < longest->count; i++)
        longest->lines[i] = "line";
    for (int threads = 1; threads <= 4; threads *= 2)
        assert_aligned(on_device(SEND_WITH(&poem, poem, 1, .threads = threads), poem.verses), 256);
}

struct overlay {
    struct blob around;
    struct label *first;
    struct aligned_64 *second;
};

FERRY_TYPE(overlay, struct overlay, o)
{
    FERRY_INCLUDE(&o->around, blob, 1);
    FERRY_ONE(o->first, label);
    FERRY_ONE(o->second, aligned_64);
}

TEST(an_object_keeps_its_alignment_where_another_type_came_first)
{
    char *pages = test_pages(16 * KIB);
    for (size_t size = 128; size <= 8 * KIB; size *= 64) {
        struct overlay overlay = {{pages + 8, size}, (void *)(pages + 64), (void *)(pages + 64)};
        assert_aligned(on_device(SEND(&overlay, overlay), overlay.second), 64);
    }
}

TOPIC(alignment, CASE(a_large_array_that_stands_alone_starts_on_256_bytes),
      CASE(a_large_array_of_nodes_stands_alone_one_byte_after_a_string),
      CASE(short_arrays_keep_16_bytes_beside_a_large_one_that_moves_onto_256),
      CASE(a_large_array_keeps_its_alignment_behind_one_that_has_less),
      CASE(nodes_keep_16_bytes_among_others_that_do_not), CASE(plain_elements_keep_their_alignment),
      CASE(a_large_array_lies_alike_for_any_number_of_threads),
      CASE(an_object_keeps_its_alignment_where_another_type_came_first),
      CASE(objects_keep_an_alignment_of_16), CASE(objects_keep_an_alignment_of_64),
      CASE(objects_keep_an_alignment_of_512), CASE(objects_keep_an_alignment_of_4096))
