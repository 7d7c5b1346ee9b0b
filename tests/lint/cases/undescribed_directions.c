// expect: undescribed-pointer
// A line counts in any block. FERRY_VALUE gives a member a direction, and describes no pointer.
#include <ferry.h>

struct span {
    float *items;
    size_t count;
};

struct run {
    struct span mesh;
    int step;
    float *queries, *answers, *cache;
    size_t count;
};

FERRY_TYPE(whole, struct run, r)
{
    FERRY_CONSTANT { FERRY_ARRAY(r->mesh.items, r->mesh.count); }
    FERRY_INPUT { FERRY_VALUE(r->step); FERRY_ARRAY(r->queries, r->count); }
    FERRY_RESULT { FERRY_ARRAY(r->answers, r->count); }
    FERRY_RESIDENT(r->cache, r->count);
}

FERRY_TYPE(by_value, struct run, r) // <- here
{
    FERRY_INPUT {
#ifdef FIXED
        FERRY_ARRAY(r->mesh.items, r->mesh.count);
#else
        FERRY_VALUE(r->mesh);
#endif
        FERRY_ARRAY(r->queries, r->count);
    }
    FERRY_RESULT { FERRY_ARRAY(r->answers, r->count); }
    FERRY_RESIDENT(r->cache, r->count);
}

struct batch {
    struct span *rows;
};

FERRY_TYPE(batch, struct batch, b)
{
    FERRY_CONSTANT {
        FERRY_ARRAY(b->rows, 2); // <- here
#ifdef FIXED
        for (int i = 0; i < 2; i++)
            FERRY_ARRAY(b->rows[i].items, b->rows[i].count);
#endif
    }
}
