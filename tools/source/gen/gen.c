#include "source/gen/gen.h"

#include "source/flags/database.h"
#include "source/gen/input.h"
#include "source/gen/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: ferry gen [--opencl] HEADER [OPTION]... [-- compiler flags]\n\n"
    "Drafts descriptions of the header's types: FERRY_TYPE for C, and describe for C++. A guess "
    "is\n"
    "marked 'likely' or 'REVIEW'. With no basis for one, the line is marked 'TODO'.\n\n"
    "  --opencl      print OpenCL C 1.2 declarations with the host's layout, and their accessors\n"
    "  --type NAME   only this type, and those that it leads to; may be repeated\n"
    "  -p BUILD_DIR  take flags from its compile_commands.json\n"
    "  -h, --help    show this\n\n"
    "Examples:\n"
    "  ferry gen tree.h > tree_types.h\n"
    "  ferry gen --opencl tree.h > tree.cl.h\n"
    "  ferry gen --opencl scene.h --type mesh -- -Iinclude -DNDEBUG > scene.cl.h\n\n"
    "The exit status is 0 if the output is ready, 1 if it needs your edits or leaves a type out,\n"
    "and 2 if there is none.\n";

typedef struct request {
    source header;
    const char **names; /* from --type; ends with NULL */
    bool opencl;
} request;

worklist worklist_for(const model *records)
{
    return (worklist){.records = keep(calloc(records->count + 1, sizeof(record *))),
                      .has = keep(calloc(records->count + 1, sizeof(bool)))};
}

void worklist_add(worklist *list, const record *added)
{
    if (!list->has[added->index])
        list->records[list->count++] = added;
    list->has[added->index] = true;
}

bool is_opaque(const record *r)
{
    return !r->is_complete || (r->in_system_header && !r->in_file && r->name &&
                               matches(r->name, "^(_|pthread_)", NULL, 0));
}

bool is_anonymous(const member *m)
{
    return !*m->name && m->type->kind == TYPE_RECORD;
}

bool is_sized(const type *t)
{
    return t->size && t->kind != TYPE_VOID;
}

bool is_ready(outcome left)
{
    return !left.to_review && !left.to_do && !left.left_out && !left.is_rejected;
}

void leave_record_out(const record *r, const char *why, outcome *left)
{
    json_t *finding =
        finding_new(SEVERITY_ERROR, "left-out", r->where, "'%s' is left out: %s", r->spelling, why);
    finding_print(stderr, finding);
    json_decref(finding);
    left->left_out++;
}

static bool is_left_out(const record *r, bool opencl, outcome *left)
{
    const char *obstacle = opencl ? obstacle_to_opencl(r) : r->refusal;
    if (obstacle)
        leave_record_out(r, obstacle, left);
    return obstacle != NULL;
}

static worklist choose(const model *records, const request *asked, outcome *left)
{
    worklist wanted = worklist_for(records);
    for (size_t i = 0; !*asked->names && i < records->count; i++) {
        const record *r = records->records[i];
        if (r->in_file && r->name && !is_left_out(r, asked->opencl, left))
            worklist_add(&wanted, r);
    }
    for (const char **name = asked->names; *name; name++) {
        const record *r = model_find(records, *name);
        if (!r && !(r = model_find_refused(records, *name)))
            give_up("%s defines no struct or union named %s", asked->header.path, *name);
        if (!is_left_out(r, asked->opencl, left))
            worklist_add(&wanted, r);
    }
    if (!wanted.count)
        give_up(left->left_out
                    ? "nothing of %s is left"
                    : "%s defines no struct or union; name one that it includes with --type",
                asked->header.path);
    return wanted;
}

static outcome write_for_records(FILE *to, const request *asked, const unit *parsed)
{
    outcome choice = {0}, left = {0};
    model *records = model_with_instances(&asked->header, parsed);
    worklist wanted = choose(records, asked, &choice);
    if (asked->opencl)
        write_opencl(to, records, &wanted);
    else
        left = write_descriptions(to, records, &wanted, asked->header.path);
    left.left_out = choice.left_out;
    model_free(records);
    return left;
}

static int generate(request *asked)
{
    unit *parsed = read_header(&asked->header);
    draft output;
    draft_open(&output);
    const language written_in = source_language(&asked->header);
    const outcome left =
        !asked->opencl && (written_in == LANGUAGE_CXX || is_cuda(written_in))
            ? write_cxx_descriptions(output.stream, &asked->header, parsed, asked->names)
            : write_for_records(output.stream, asked, parsed);
    unit_free(parsed);
    if (fputs(draft_close(&output), stdout) < 0 || fflush(stdout) != 0)
        give_up("cannot write the output: %s", strerror(errno));
    if (left.to_review || left.to_do)
        fprintf(stderr, "ferry gen: the draft needs you: %zu marked REVIEW, %zu marked TODO\n",
                left.to_review, left.to_do);
    if (left.is_rejected)
        fputs("ferry gen: the draft needs you: it does not compile, as shown above\n", stderr);
    return is_ready(left) ? EXIT_CLEAN : EXIT_FOUND_ERRORS;
}

int gen_main(int argc, char **argv)
{
    static const struct option options[] = {{"opencl", no_argument, NULL, 'o'},
                                            {"type", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    char *const *typed = split_at_dashes(&argc, argv);
    request asked = {.names = keep(calloc((size_t)argc, sizeof(char *)))};
    const char *build_folder = NULL;
    for (int option, count = 0; (option = next_option(argc, argv, ":hp:", options)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_CLEAN;
        }
        if (option == 't')
            asked.names[count++] = optarg;
        if (option == 'p')
            build_folder = optarg;
        asked.opencl |= option == 'o';
    }
    if (argc - optind != 1)
        bad_usage(argv[0], "name one header");
    database build = database_read(build_folder);
    words flags = flags_of_file(&build, argv[optind], typed);
    database_free(&build);
    asked.header = (source){.path = argv[optind], .flags = flags.items};
    const int status = generate(&asked);
    words_free(&flags);
    free_texts();
    return status;
}
