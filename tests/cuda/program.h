/* A program that uses the double beside ferry, as one on the runtime API would. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "double.h"
#include "parcel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Makes device 0's primary context current. The end checks that ferry left nothing behind. */
int start_program(void **state);
int end_program(void **state);
#define PROGRAM_TEST(test) cmocka_unit_test_setup_teardown(test, start_program, end_program)

/* The same without unified addressing. */
int start_split_program(void **state);
#define SPLIT_TEST(test)                                                     \
    {                                                                        \
#test " (not unified)", test, start_split_program, end_program, NULL \
    }

#define assert_ok(call) assert_int_equal(call, 0)

/* That the last failure has this status, and these words in its sentence. */
#define assert_failure(status, words)                                          \
    do {                                                                       \
        assert_string_equal(ferry_status_name(ferry_last_status()), #status);  \
        if (!strstr(ferry_last_error(), words))                                \
            fail_msg("\"%s\" does not say \"%s\"", ferry_last_error(), words); \
    } while (0)

ferry_device *open_device(const char *name);
ferry_device *attach_device(fy_cu_stream stream);
fy_cu_stream make_stream(unsigned flags);

char *alloc_block(ferry_device *device, ferry_memory_kind kind, size_t size);
void *in_kernels(const void *address);

/* The program's own memory. */
char *driver_alloc(size_t size);
char *driver_alloc_managed(size_t size);
void driver_free(void *address);

/* A kernel that writes one byte, at an address that is the driver's. */
typedef struct poke {
    void *target;
    char value;
    bool ran;
} poke;

void launch_poke(fy_cu_stream stream, poke *kernel, void *target, char value);

/* Item i holds i. The caller frees the items. */
struct parcel make_parcel(size_t count);
void assert_as_made(const struct parcel *parcel, size_t count);

ferry_mirror *try_send(ferry_device *device, struct parcel *root);
ferry_mirror *send_parcel(ferry_device *device, struct parcel *parcel);

/* A kernel that stores `value` in a mirrored parcel, and in each of its items. With no mirror it
 * faults. */
typedef struct store {
    struct parcel *root;
    int value;
    bool ran;
} store;

void launch_store(fy_cu_stream stream, store *kernel, const ferry_mirror *mirror, int value);
void assert_stored(const struct parcel *parcel, int value);
int value_on_device(const ferry_mirror *mirror);

#endif
