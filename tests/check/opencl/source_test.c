#include "check/opencl/source.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void expect_all(const char *const *sources, bool may_follow)
{
    for (; *sources; sources++)
        if (source_may_follow_pointers(*sources) != may_follow)
            fail_msg("wrong about: %s", *sources);
}

static void each_way_to_a_stored_pointer_counts(void **state)
{
    (void)state;
    expect_all(
        (const char *const[]){
            "struct s { global int *const p; }; int f(struct s a) { return *a.p; }",
            "typedef struct { union { int n; global int *p; }; } s; x = a->p;",
            "struct __attribute__((packed)) { global int *p; } a; x = a . p;",
            "typedef global int *link; struct s { link p; };",
            "#define LINK global int *\nstruct s { LINK p; }; x = a.p;",
            "#define MEMBERS global int *p;\nstruct s { MEMBERS }; x = a.p;",
            "kernel void f(global int *global *rows) {}",
            "kernel void f(global ulong *a) { *(global int *)a[0] = 1; }", "# include \"types.h\"",
            NULL},
        true);
}

static void numbers_and_unused_members_do_not(void **state)
{
    (void)state;
    expect_all(
        (const char *const[]){
            "", "/* **", "kernel void f(global int *p) { *p = 2 * p[1]; }",
            "struct s { int n; global char *name; }; x = a->n; // a->name",
            "struct s { int n[2 * 3]; }; void f(struct s *a, int n) { x = a->n[0] * n; }",
            "/** (int *) */ typedef struct { float x; } point; #define N 4", NULL},
        false);
}

static void a_pointer_parameter_is_found_by_its_place(void **state)
{
    (void)state;
    static const char source[] = "kernel void scale2(global int *a) {} /* scale(int *a) */"
                                 "kernel void scale(double by, global int *v, long n) { n *= 2; }";
    for (unsigned index = 0; index < 4; index++) {
        assert_int_equal(source_shows_pointer(source, "scale", index), index == 1);
        assert_false(source_shows_pointer(source, "other", index));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_a_stored_pointer_counts),
        cmocka_unit_test(numbers_and_unused_members_do_not),
        cmocka_unit_test(a_pointer_parameter_is_found_by_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
