#include "case.h"
#include "features_types.h"

static item second = {20, NULL}, first = {10, &second}, *items[] = {&first, &second};
static struct link_item impostor = {8};
static struct packet packet = {3, {11, 22, 33}};
static char blob[] = {1, 2, 3, 4};

static struct everything e = {.global = 1,
                              .global_ = 2,
                              .padding_3 = 3,
                              .size = (size_t)1 << 40,
                              .negative = -5,
                              .yes = true,
                              .huge = 1.25L,
                              .real = 0.1,
                              .wave = 2,
                              .point = {1, 2, 3},
                              .grid = {{1, 2, 3}, {4, 5, 6}},
                              .mode = 5,
                              .delta = -7,
                              .wide = WIDE,
                              .kind = KIND_TEXT,
                              .text = "hi",
                              .nested = {&first, 9},
                              .tight = {0, &second, -(1LL << 59)},
                              .pair = {&first},
                              .item_count = 2,
                              .items = items,
                              .impostor = &impostor,
                              .packet = &packet,
                              .blob = blob,
                              .blob_size = sizeof blob,
                              .callback = getchar};

ferry_mirror *send_case(ferry_device *device)
{
    e.log = stderr;
    return ferry_send(device, &e, everything);
}

void check_case(void)
{
    if (e.failed_line)
        fprintf(stderr, "The kernel's check on line %d failed.\n", e.failed_line);
    EXPECT(!e.failed_line && e.checks == 18);
    EXPECT(e.huge_copy == 1.25L && e.real_copy == 0.1);
    EXPECT(e.mode == 5 && e.delta == -16 && e.flag);
    EXPECT(items[0] == &second && e.pair[1] == &second && e.tight.odd == &first);
    EXPECT(!e.nested.inner && e.blob == &first);
    EXPECT(e.log == stderr && e.callback == getchar);
}
