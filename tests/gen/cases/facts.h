#if __has_attribute(counted_by) && __has_attribute(sized_by)
#define COUNTED_BY(count) __attribute__((counted_by(count)))
#define SIZED_BY(size) __attribute__((sized_by(size)))
#define HAS_COUNTED_BY
#else
#define COUNTED_BY(count)
#define SIZED_BY(size)
#endif

#ifdef HAS_COUNTED_BY
struct attributes_are_known {
    int yes;
};
#endif

struct part {
    int count, k;
    char *letters COUNTED_BY(k);
    void *blob SIZED_BY(k);
};

struct whole {
    struct part *parts COUNTED_BY(later);
    int later;
    short rest[] COUNTED_BY(later);
};
