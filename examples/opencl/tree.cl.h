/* Written by `ferry gen --opencl`: the host's structs, byte for byte. Do not edit. */
/* clang-format off */

#if defined(FERRY_ADDRESS_LINKS) == defined(FERRY_OFFSET_LINKS)
#error "ferry: build with ferry_opencl_build_options(), which says what a link holds"
#endif
#ifndef __ENDIAN_LITTLE__
#error "ferry: the host is little-endian, and this device is not"
#endif

#ifndef FERRY_5370E6FC8983C791
#define FERRY_5370E6FC8983C791
/* The two parameters that ferry_opencl_set_mirror sets. Accessors take `name`. */
#define FERRY_MIRROR(name) __global char *name, ulong name##_root
#define FERRY_ROOT(name, type) ((__global type *)ferry_address(name, name##_root))

/* An array of negative size here means that the layout is not the host's. */
#define FERRY_SAME(condition) void ferry_same_layout(char[(condition) ? 1 : -1])
#define FERRY_SIZE(type, size) FERRY_SAME(sizeof(type) == size)
#define FERRY_OFFSET(type, member, at) FERRY_SAME(__builtin_offsetof(type, member) == at)

static inline __global void *ferry_address(__global char *mirror, ulong bits)
{
#ifdef FERRY_ADDRESS_LINKS
    return (__global void *)(uintptr_t)bits;
#else
    return bits ? mirror + bits : (__global char *)0;
#endif
}

static inline ulong ferry_bits(__global char *mirror, __global const void *target)
{
#ifdef FERRY_ADDRESS_LINKS
    return (uintptr_t)target;
#else
    return target ? (uintptr_t)target - (uintptr_t)mirror : 0;
#endif
}

/* A link is as wide as the host's pointer, and has a type for each kind of target. */
#define FERRY_LINK(word, type, link, follow, point_to) \
    typedef struct { word bits; } link; \
    static inline __global type *follow(__global char *ferry_m, link ferry_l) \
    { return (__global type *)ferry_address(ferry_m, ferry_l.bits); } \
    static inline link point_to(__global char *ferry_m, __global const type *ferry_t) \
    { link ferry_l = {(word)ferry_bits(ferry_m, ferry_t)}; return ferry_l; }
#endif

#ifndef FERRY_0732DCCD1BFD506E
#define FERRY_0732DCCD1BFD506E
struct node;
FERRY_LINK(ulong, struct node, ferry_link_node, ferry_follow_node, ferry_point_to_node)
#endif

#ifndef FERRY_FB80B74B4F218B5F
#define FERRY_FB80B74B4F218B5F
struct node {
    uint key;
    uchar padding_4[4];
    ferry_link_node left;
    ferry_link_node right;
};
FERRY_SIZE(struct node, 24);
FERRY_OFFSET(struct node, key, 0);
FERRY_OFFSET(struct node, left, 8);
FERRY_OFFSET(struct node, right, 16);
#endif

#ifndef FERRY_CDC7950D7667FC57
#define FERRY_CDC7950D7667FC57
struct query {
    uint key;
    uchar padding_4[4];
    ferry_link_node found;
};
FERRY_SIZE(struct query, 16);
FERRY_OFFSET(struct query, key, 0);
FERRY_OFFSET(struct query, found, 8);
#endif

#ifndef FERRY_3571ECC9B746A31A
#define FERRY_3571ECC9B746A31A
struct query;
FERRY_LINK(ulong, struct query, ferry_link_query, ferry_follow_query, ferry_point_to_query)
#endif

#ifndef FERRY_71E8A31EC0CC02A6
#define FERRY_71E8A31EC0CC02A6
struct search {
    ferry_link_node tree;
    ferry_link_query queries;
    ulong count;
};
FERRY_SIZE(struct search, 24);
FERRY_OFFSET(struct search, tree, 0);
FERRY_OFFSET(struct search, queries, 8);
FERRY_OFFSET(struct search, count, 16);
#endif
