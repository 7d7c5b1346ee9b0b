/* One structure, and the times of moving it. Each function checks what it moved. */
#ifndef SESSION_H
#define SESSION_H

#include "bench.h"
#include "shape.h"

typedef struct session {
    const shape *shape;
    ferry_device *device;
    workload work;
    uint64_t host_digest;

    /* What the trial in progress works on. */
    sender *send;
    ferry_send_options options;
    ferry_mirror *mirror;
    const hand_send *hand_send;
    const hand_pull *hand_pull;
    change kernel;
    copy remote;
    uint64_t remote_digest;
} session;

/* Before the driver starts, so that it leaves no holes in the heap. */
session session_build(const shape *of, size_t objects);

/* Gets the buffers of the hand-written copies. */
void session_start(session *s, ferry_device *device);

/* Sends the structure, and checks the mirror. The three below need it open. */
void open_mirror(session *s, int threads);
void close_mirror(session *s);

/* The same in two steps, for a caller that times the first. */
void send_mirror(session *s, int threads);
void check_mirror(session *s);

double time_pull(session *s, change kernel);
double time_push_values(session *s);

/* A send and its release. Open and close a mirror first, to warm the device. */
double time_send(session *s, int threads);

typedef struct timing {
    const char *name;
    double seconds;
} timing;

/* Fastest first, up to one with no name. No mirror may be open: a pull would change its host. */
typedef struct by_hand {
    timing ways[MOST_SENDS + 1];
} by_hand;

by_hand time_hand_sends(session *s);
by_hand time_hand_pulls(session *s, change kernel);

/* Checks the copy that a hand-written send returned. */
void check_hand_send(session *s, void *root);

/* One copy of as many bytes, from or to pinned memory. */
double time_bus(session *s, bool up);

#endif
