/* ferry layout: compares structs across targets, or between two definitions. */
#include "common/command.h"
#include "common/terminal.h"
#include "source/flags/database.h"
#include "source/layout/show.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: ferry layout FILE [FILE2] [OPTION]... [-- COMPILER FLAG...]\n\n"
    "Compares structs across targets, or between two definitions, and draws those that differ.\n\n"
    "With no --target, a header is compared on the host and on 32-bit and 64-bit OpenCL devices\n"
    "(spir and spir64), a .cl file on those two, and a .cu file on the host and the CUDA device.\n"
    "Of two files, one is read for the host, and the other for spir64 if it is a .cl file, or for\n"
    "the CUDA device if it is a .cu file.\n\n"
    "  --target TRIPLE  compare with this target, or 'host'; may be repeated. Given one file,\n"
    "                   several targets are compared with the first of them.\n"
    "  --host TRIPLE    the host, if it is not this machine\n"
    "  --type NAME      only this struct, drawn even if it matches; may be repeated.\n"
    "                   NAME=NAME2 if the second file calls it something else.\n"
    "  -p BUILD_DIR     take flags from its compile_commands.json\n"
    "  --json           report in JSON\n\n"
    "Examples:\n"
    "  ferry layout scene.h\n"
    "  ferry layout host.h kernel.cl -- -I include -D LEVELS=4\n"
    "  ferry layout scene.h --target x86_64-linux-gnu --target spir --type node\n\n"
    "The exit status is 0 if all match, 1 if any differ, and 2 if any could not be compared.\n";

typedef struct job {
    request asked;
    const char *build;
    char **typed_flags;
    words flags[2];
    char **names; /* from --type; ends with NULL */
    size_t name_count;
    bool as_json, wants_help;

    view views[MOST_VIEWS];
    size_t view_count;
    json_t *records, *findings, *unmatched, *refusals;
    size_t compared, differing;
} job;

static const char *triple_argument(void)
{
    if (!*optarg)
        bad_usage("layout", "the target is empty");
    return optarg;
}

static void read_arguments(job *work, int argc, char **argv)
{
    static const struct option options[] = {
        {"target", required_argument, NULL, 't'}, {"host", required_argument, NULL, 'H'},
        {"type", required_argument, NULL, 'n'},   {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},         {0}};
    request *asked = &work->asked;
    work->typed_flags = split_at_dashes(&argc, argv);
    for (int option; (option = next_option(argc, argv, ":hp:", options)) != -1;) {
        if (option == 't' && asked->target_count == MOST_TARGETS)
            bad_usage("layout", "at most %d targets can be compared at once", MOST_TARGETS);
        if (option == 't')
            asked->targets[asked->target_count++] = triple_argument();
        if (option == 'H')
            asked->host = triple_argument();
        if (option == 'p')
            work->build = optarg;
        if (option == 'n')
            work->names[work->name_count++] = optarg;
        work->as_json |= option == 'j';
        work->wants_help |= option == 'h';
    }
    if (!work->wants_help && (optind == argc || argc - optind > 2))
        bad_usage("layout", "name one file or two; compiler flags go after '--'");
    asked->files[0] = argv[optind];
    asked->files[1] = optind + 1 < argc ? argv[optind + 1] : NULL;
}

static void settle_files(job *work)
{
    request *asked = &work->asked;
    database build = database_read(work->build);
    for (int i = 0; i < 2 && asked->files[i]; i++) {
        work->flags[i] = flags_of_file(&build, asked->files[i], work->typed_flags);
        asked->flags[i] = work->flags[i].items;
        asked->languages[i] =
            language_that_fits((source){.path = asked->files[i], .flags = asked->flags[i]});
    }
    database_free(&build);
}

static bool read_views(job *work)
{
    settle_files(work);
    work->view_count = choose_views(&work->asked, work->views);
    view *each = work->views;
    while ((each->model = model_read(&each->from, work->findings)))
        if (++each == work->views + work->view_count)
            return true;
    return false;
}

/* Returns whether a side defines it, but cannot lay it out. */
static bool is_refused(job *work, const char *name)
{
    for (const view *each = work->views; each < work->views + work->view_count; each++) {
        const record *r = model_find_refused(each->model, name);
        if (r) {
            json_array_append_new(work->refusals,
                                  finding_new(SEVERITY_ERROR, "not-compared", r->where,
                                              "'%s' has no layout on %s: %s", r->spelling,
                                              each->label, r->refusal));
            return true;
        }
    }
    return false;
}

/* `records` has an entry for each view, NULL where there is no such record. */
static void compare_views(job *work, const record *const *records)
{
    column columns[MOST_VIEWS];
    size_t count = 0;
    for (size_t i = 0; i < work->view_count; i++) {
        const view *each = &work->views[i];
        if (records[i])
            columns[count++] = (column){.is = {each->model, records[i], each->label}, .view = each};
    }
    if (count < work->view_count)
        json_array_append_new(work->unmatched, json_text(columns[0].is.record->spelling));
    if (count < 2)
        return;

    const size_t earlier = json_array_size(work->findings);
    for (size_t i = 1; i < count; i++) {
        const definition sides[] = {columns[0].is, columns[i].is};
        columns[i].from_first = compare_definitions(sides);
        if (columns[i].from_first.kind)
            json_array_append_new(work->findings,
                                  difference_finding(sides, &columns[i].from_first));
    }
    const bool same = json_array_size(work->findings) == earlier;
    work->differing += !same;
    work->compared++;
    if (work->as_json) {
        json_array_append_new(work->records, columns_as_json(columns, count, same));
    } else if (!same || work->name_count) {
        draw_columns(stdout, columns, count);
        for (size_t i = earlier; i < json_array_size(work->findings); i++)
            finding_print(stdout, json_array_get(work->findings, i));
        fputs(same ? "" : "\n", stdout);
    }
    for (size_t i = 1; i < count; i++)
        difference_free(&columns[i].from_first);
}

static void fail(job *work, const char *file, char *message)
{
    json_array_append_new(work->findings, finding_new(SEVERITY_ERROR, "nothing-to-compare",
                                                      (location){.file = file}, "%s", message));
    free(message);
}

static bool find_named(job *work, const char *names, const record **records)
{
    const char *second = strchr(names, '=');
    char *first = must(strndup(names, strcspn(names, "=")));
    bool found = true;
    for (size_t i = 0; found && i < work->view_count; i++) {
        const view *each = &work->views[i];
        const bool is_second = second && each->from.path == work->asked.files[1];
        const char *name = is_second ? second + 1 : first;
        records[i] = model_find(each->model, name);
        if (!records[i] && i && !second)
            records[i] = counterpart_in(each->model, records[0]);
        if (!(found = records[i]) && !is_refused(work, name))
            fail(work, each->from.path,
                 format_text("it defines no struct, union or class '%s' on %s", name, each->label));
    }
    free(first);
    return found;
}

static bool compare_named(job *work)
{
    const record *records[MOST_VIEWS] = {0};
    for (char **name = work->names; *name; name++)
        if (!find_named(work, *name, records))
            return false;
    for (char **name = work->names; *name; name++)
        if (find_named(work, *name, records))
            compare_views(work, records);
    return true;
}

/* A lone header is about its own records. Programs and kernels get theirs from headers too. */
static bool only_reached_matter(const job *work)
{
    const view *first = &work->views[0];
    const char *ending = strrchr(work->asked.files[0], '.');
    if (work->asked.files[1] || !ending || strncasecmp(ending, ".h", 2) != 0)
        return false;
    for (size_t i = 0; i < first->model->count; i++)
        if (first->model->records[i]->in_file)
            return true;
    return false;
}

static bool compare_all(job *work)
{
    const model *first = work->views[0].model;
    const bool only_reached = only_reached_matter(work);
    for (size_t i = 0; i < first->count; i++) {
        const record *records[MOST_VIEWS] = {first->records[i]};
        if (!(records[0]->is_complete || records[0]->refusal) || !records[0]->name ||
            (records[0]->in_system_header && !records[0]->in_file) ||
            (only_reached && !records[0]->is_reached) || is_refused(work, records[0]->spelling))
            continue;
        for (size_t j = 1; j < work->view_count; j++)
            records[j] = counterpart_in(work->views[j].model, records[0]);
        compare_views(work, records);
    }
    if (work->compared || json_array_size(work->refusals))
        return work->compared;
    fail(work, work->views[0].from.path,
         json_array_size(work->unmatched)
             ? format_text("none of its structs is defined in %s on %s; --type NAME=NAME2 pairs "
                           "two of different names",
                           work->views[1].from.path, work->views[1].label)
             : format_text("it defines no struct, union or class that has a name"));
    return false;
}

static void print_summary(const job *work)
{
    const size_t total = work->compared;
    char *text = NULL;
    size_t size = 0;
    FILE *summary = must(open_memstream(&text, &size));
    for (size_t i = 0; i < json_array_size(work->unmatched); i++)
        fprintf(summary, "%s%s%s", i ? ", " : "Not defined on every side: ",
                json_string_value(json_array_get(work->unmatched, i)),
                i + 1 == json_array_size(work->unmatched) ? ".\n" : "");
    fprintf(summary, "Compared %zu type%s on ", total, total == 1 ? "" : "s");
    for (size_t i = 0; i < work->view_count; i++)
        fprintf(summary, "%s%s",
                i == 0                     ? ""
                : i + 1 < work->view_count ? ", "
                                           : " and ",
                work->views[i].label);
    if (work->differing)
        fprintf(summary, ": %zu differ%s.\n", work->differing, work->differing == 1 ? "s" : "");
    else
        fputs(": no difference.\n", summary);
    fclose(summary);
    print_styled(stdout, STYLE_PLAIN, text);
    free(text);
}

static int run(job *work)
{
    const bool compared =
        read_views(work) && (work->name_count ? compare_named(work) : compare_all(work));
    const size_t refusals = json_array_size(work->refusals);
    if (refusals && !work->name_count)
        finding_note(json_array_get(work->refusals, refusals - 1), NOWHERE,
                     "name the structs that a device shares with --type");
    if (work->as_json) {
        json_array_extend(work->findings, work->refusals);
        json_report(stdout, must(json_pack("{sOsOsO}", "records", work->records, "unmatched",
                                           work->unmatched, "findings", work->findings)));
    } else {
        if (compared)
            print_summary(work);
        else
            findings_print(stderr, work->findings);
        fflush(stdout);
        findings_print(stderr, work->refusals);
    }
    if (!compared || refusals)
        return EXIT_COULD_NOT;
    return work->differing ? EXIT_FOUND_ERRORS : EXIT_CLEAN;
}

command_main layout_main;

int layout_main(int argc, char **argv)
{
    job work = {.names = must(calloc((size_t)argc, sizeof(char *))),
                .records = json_array(),
                .findings = json_array(),
                .unmatched = json_array(),
                .refusals = json_array()};
    read_arguments(&work, argc, argv);
    if (work.wants_help)
        fputs(help, stdout);
    const int status = work.wants_help ? EXIT_CLEAN : run(&work);
    for (size_t i = 0; i < work.view_count; i++) {
        model_free(work.views[i].model);
        free(work.views[i].label);
    }
    json_decref(work.records);
    json_decref(work.findings);
    json_decref(work.unmatched);
    json_decref(work.refusals);
    words_free(&work.flags[0]);
    words_free(&work.flags[1]);
    free((void *)work.names);
    return status;
}
