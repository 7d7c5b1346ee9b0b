/* Both compiled into the test and parsed by it. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { COLD = -1, HOT = 7 } heat;

typedef struct {
    float x, y;
} point;

#pragma pack(push, 1)
struct tight {
    char tag;
    double value;
};
#pragma pack(pop)

typedef struct sample {
    bool on;
    heat level;
    unsigned low : 3, high : 9;
    const char *name;
    int (*visit)(struct sample *);
    point corners[3];
    union {
        int64_t whole;
        double real;
    };
    struct tight tight;
    struct hidden *opaque;
    uint16_t tail[];
} sample_t;
