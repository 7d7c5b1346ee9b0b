/* The model, against the compiler that builds this test. */
#include "sample.h"
#include "source/model.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static model *must_read(source from)
{
    json_t *errors = json_array();
    model *records = model_read(&from, errors);
    for (size_t i = 0; i < json_array_size(errors); i++)
        finding_print(stderr, json_array_get(errors, i));
    json_decref(errors);
    assert_non_null(records);
    return records;
}

static void offsets_are_the_compilers(void **state)
{
    (void)state;
    model *records = must_read((source){.path = SAMPLE});
    const record *sample = model_find(records, "sample_t");
    assert_ptr_equal(sample, model_find(records, "struct sample"));
    assert_int_equal(sample->size, sizeof(sample_t));
    assert_int_equal(sample->alignment, _Alignof(sample_t));
    assert_int_equal(sample->member_count, 11);
    const size_t from_name[] = {offsetof(sample_t, name),    offsetof(sample_t, visit),
                                offsetof(sample_t, corners), offsetof(sample_t, whole),
                                offsetof(sample_t, tight),   offsetof(sample_t, opaque),
                                offsetof(sample_t, tail)};
    for (size_t i = 0; i < sizeof from_name / sizeof *from_name; i++)
        assert_int_equal(sample->members[4 + i].bit_offset, 8 * from_name[i]);
    assert_int_equal(sample->members[3].bit_offset, sample->members[2].bit_offset + 3);
    assert_int_equal(sample->members[3].bit_width, 9);
    assert_false(sample->is_packed);
    assert_true(model_find(records, "tight")->is_packed);
    assert_true(sample->in_file);
    assert_false(model_find(records, "max_align_t")->is_reached);
    model_free(records);
}

static void types_are_trees(void **state)
{
    (void)state;
    model *records = must_read((source){.path = SAMPLE});
    const member *members = model_find(records, "sample")->members;
    assert_int_equal(members[0].type->kind, TYPE_BOOL);
    const enumeration *levels = members[1].type->enumeration;
    assert_null(levels->tag);
    assert_string_equal(levels->typedef_name, "heat");
    assert_true(levels->count == 2 && levels->enumerators[0].value == COLD);
    assert_true(members[4].type->element->is_const && members[4].type->element->is_char);
    assert_int_equal(members[5].type->element->kind, TYPE_FUNCTION);
    assert_int_equal(members[6].type->length, 3);
    assert_null(members[6].type->element->record->tag);
    assert_string_equal(members[6].type->element->record->name, "point");
    assert_string_equal(members[7].name, "");
    assert_true(members[7].type->record->is_union && !members[7].type->record->name);
    assert_false(members[9].type->element->record->is_complete);
    assert_true(members[10].type->is_flexible);
    assert_string_equal(members[10].type->element->spelling, "uint16_t");
    model_free(records);
}

static void kernels_have_spaces_and_vectors(void **state)
{
    (void)state;
    model *records = must_read(
        (source){.path = "in memory.cl",
                 .text = "struct s { global int *g; local int *l; constant int *c; float3 v; };",
                 .target = "spir"});
    const member *members = model_find(records, "s")->members;
    assert_int_equal(records->pointer_size, 4);
    assert_int_equal(members[0].type->element->space, SPACE_GLOBAL);
    assert_int_equal(members[1].type->element->space, SPACE_LOCAL);
    assert_int_equal(members[2].type->element->space, SPACE_CONSTANT);
    assert_true(members[3].type->kind == TYPE_VECTOR && members[3].type->length == 3);
    assert_int_equal(members[3].type->size, 16);
    model_free(records);
}

static void counts_are_read(void **state)
{
    (void)state;
    if (LIBCLANG_MAJOR < 19)
        skip();
    model *records =
        must_read((source){.path = "counted.h",
                           .text = "struct s { int *items __attribute__((counted_by(n))); int n;"
                                   "void *blob __attribute__((sized_by(n))); "
                                   "char tail[] __attribute__((counted_by(n))); };"});
    const member *members = model_find(records, "s")->members;
    assert_string_equal(members[0].counted_by, "n");
    assert_null(members[0].sized_by);
    assert_string_equal(members[2].sized_by, "n");
    assert_string_equal(members[3].counted_by, "n");
    model_free(records);
}

static void classes_are_noticed(void **state)
{
    (void)state;
    model *records = must_read(
        (source){.path = "classes.hpp",
                 .text = "template <class T> struct base { virtual void f(); T x; };"
                         "struct derived : base<int> { char &r; }; struct plain { int x; };"});
    const record *derived = model_find(records, "derived");
    assert_true(derived->has_bases && derived->has_vtable);
    assert_int_equal(derived->members[0].type->size, sizeof(void *));
    assert_false(model_find(records, "plain")->has_vtable);
    model_free(records);
}

static void *measure_on(void *target)
{
    json_t *errors = json_array();
    model *records = model_read(
        &(source){.path = "t.h", .text = "struct s { void *p; };", .target = target}, errors);
    const uintptr_t size = records ? (uintptr_t)model_find(records, "s")->size : 0;
    model_free(records);
    json_decref(errors);
    return (void *)size;
}

static void threads_parse_at_once(void **state)
{
    (void)state;
    static char targets[2][8] = {"spir", "spir64"};
    pthread_t threads[8];
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, measure_on, targets[i % 2]), 0);
    for (size_t i = 0; i < 8; i++) {
        void *size = NULL;
        pthread_join(threads[i], &size);
        assert_int_equal((uintptr_t)size, i % 2 ? 8 : 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_parse_at_once), cmocka_unit_test(offsets_are_the_compilers),
        cmocka_unit_test(types_are_trees),       cmocka_unit_test(kernels_have_spaces_and_vectors),
        cmocka_unit_test(counts_are_read),       cmocka_unit_test(classes_are_noticed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
