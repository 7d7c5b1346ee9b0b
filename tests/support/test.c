#include "support/test.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_KEPT = 64, SHORT_DIVISOR = 64 };

static struct fixture {
    ferry_device *device;
    ferry_mirror *mirrors[MOST_KEPT];
    struct {
        void *pages;
        size_t size;
    } maps[MOST_KEPT];
    size_t mirror_count, map_count;
} fixture;

static atomic_int culprit_line;

static bool is_set(const char *variable)
{
    const char *setting = getenv(variable);
    return setting && strcmp(setting, "1") == 0;
}

int test_begin(void **state)
{
    (void)state;
    host_set_variable("FERRY_AUDIT", NULL);
    host_set_variable("FERRY_POOL", NULL);
    host_set_variable("FERRY_SIMD", is_set("FERRY_TEST_PLAIN") ? "0" : NULL);
    fixture = (struct fixture){.device = target_open()};
    assert_ok(fixture.device ? FERRY_OK : ferry_last_status());
    return 0;
}

int test_end(void **state)
{
    (void)state;
    for (size_t i = 0; i < fixture.map_count; i++)
        assert_true(host_unmap(fixture.maps[i].pages, fixture.maps[i].size));
    for (size_t i = 0; i < fixture.mirror_count; i++)
        assert_ok(ferry_release(fixture.mirrors[i]));
    assert_ok(ferry_close(fixture.device)); /* fails if a refused call left anything behind */
    return 0;
}

ferry_device *test_device(void)
{
    return fixture.device;
}

bool test_is_short(void)
{
    return is_set("FERRY_TEST_SHORT");
}

size_t test_scaled(size_t count)
{
    return test_is_short() ? count / SHORT_DIVISOR : count;
}

size_t test_trials(size_t usual)
{
    const char *factor = getenv("FERRY_TEST_SEEDS");
    return (test_is_short() ? usual / 8 + 1 : usual) * (factor ? strtoul(factor, NULL, 10) : 1);
}

void *test_pages(size_t size)
{
    assert_true(fixture.map_count < MOST_KEPT);
    void *pages = host_map(size);
    assert_non_null(pages);
    fixture.maps[fixture.map_count].pages = pages;
    fixture.maps[fixture.map_count++].size = size;
    return pages;
}

char *test_guarded_page(void)
{
    const size_t page = host_page_size();
    char *pages = test_pages(3 * page);
    assert_true(host_protect(pages, page, HOST_NO_ACCESS));
    assert_true(host_protect(pages + 2 * page, page, HOST_NO_ACCESS));
    return pages + page;
}

void *test_made(void *made, const char *file, int line)
{
    test_status(made ? FERRY_OK : ferry_last_status(), FERRY_OK, file, line);
    assert_non_null(made);
    return made;
}

ferry_mirror *test_keep(ferry_mirror *mirror, const char *file, int line)
{
    test_made(mirror, file, line);
    assert_true(fixture.mirror_count < MOST_KEPT);
    fixture.mirrors[fixture.mirror_count++] = mirror;
    return mirror;
}

void test_status(ferry_status got, ferry_status wanted, const char *file, int line)
{
    if (got != wanted) {
        print_error("wanted %s, got %s; the last error is \"%s\"\n", ferry_status_name(wanted),
                    ferry_status_name(got), ferry_last_error());
        _fail(file, line);
    }
    if (got != FERRY_OK)
        _assert_int_equal(ferry_last_status(), got, file, line);
}

void test_error_mentions(const char *text, const char *file, int line)
{
    if (!strstr(ferry_last_error(), text)) {
        print_error("\"%s\" does not mention \"%s\"\n", ferry_last_error(), text);
        _fail(file, line);
    }
}

void test_note_culprit(int line)
{
    atomic_store_explicit(&culprit_line, line, memory_order_relaxed);
}

void test_error_blames(const char *type, const char *field, const char *file, int line)
{
    char place[FILENAME_MAX];
    (void)snprintf(place, sizeof place, "%s:%d", file, atomic_load(&culprit_line));
    test_error_mentions(type, file, line);
    test_error_mentions(field, file, line);
    test_error_mentions(place, file, line);
}
