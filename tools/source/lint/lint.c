/* ferry lint: finds pointer mistakes in source. */
#include "common/command.h"
#include "source/lint/inspect.h"
#include "source/lint/jobs.h"
#include "source/lint/report.h"
#include "source/parse_errors.h"

#include <stdlib.h>
#include <string.h>

command_main lint_main;

typedef enum form { AS_TEXT, AS_JSON, AS_SARIF } form;

enum { USUAL_SECONDS = 300, MOST_SECONDS = 1000000 };

typedef struct request {
    selection files;
    words excluded, kinds;
    unsigned seconds;
    form wanted;
    bool wants_help;
} request;

static void print_help(void)
{
    fputs("usage: ferry lint [FILE | FOLDER]... [OPTION]... [-- compiler flags]\n\n"
          "Finds pointer mistakes in C, C++, CUDA and OpenCL source. It needs no GPU.\n\n"
          "  -p BUILD_DIR       take flags from its compile_commands.json; with no FILE, lint it "
          "all\n"
          "  --exclude PATTERN  leave out the files and folders that fit; may be repeated\n"
          "  --only KIND        report only this kind of mistake; may be repeated\n"
          "  --timeout SECONDS  give up on a file after this long; 300 by default\n"
          "  --json             report as JSON\n"
          "  --sarif            report as SARIF 2.1.0, for code review tools\n"
          "  -h, --help         show this\n\n"
          "Rules:\n",
          stdout);
    for (const rule *const *each = lint_rules; *each; each++)
        printf("  %s\n      %s\n", (*each)->kind, (*each)->summary);
    fputs("\nA comment 'ferry-lint: ignore KIND' on or above a line silences a finding there.\n\n"
          "Examples:\n"
          "  ferry lint solver.cu\n"
          "  ferry lint src --exclude third_party -- -Iinclude -DNDEBUG\n"
          "  ferry lint -p build --sarif > ferry.sarif\n",
          stdout);
}

static int status_of(const json_t *findings)
{
    int status = EXIT_CLEAN;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(json_text_of(finding, "kind"), PARSE_ERROR) == 0)
            return EXIT_COULD_NOT;
        if (finding_is_error(finding))
            status = EXIT_FOUND_ERRORS;
    }
    return status;
}

static void print_text(const json_t *findings, size_t files, bool complete)
{
    const size_t count = json_array_size(findings);
    findings_print(stdout, findings);
    printf("ferry lint: %zu finding%s in %zu file%s%s\n", count, count == 1 ? "" : "s", files,
           files == 1 ? "" : "s", complete ? "" : "; what does not parse was not checked");
}

static size_t count_files(const jobs *list)
{
    json_t *seen = must(json_object());
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new_nocheck(seen, list->items[i].path, json_null());
    const size_t count = json_object_size(seen);
    json_decref(seen);
    return count;
}

static int lint(const jobs *list, const request *asked)
{
    json_t *findings = findings_in_order(
        jobs_run(list, asked->seconds), (report_filter){asked->excluded.items, asked->kinds.items});
    const int status = status_of(findings);
    const bool complete = status != EXIT_COULD_NOT;
    if (asked->wanted == AS_SARIF)
        json_report(stdout, sarif_log(findings, complete));
    else if (asked->wanted == AS_JSON)
        json_report(stdout, must(json_pack("{sIsbsO}", "files", (json_int_t)count_files(list),
                                           "complete", complete, "findings", findings)));
    else
        print_text(findings, count_files(list), complete);
    json_decref(findings);
    return status;
}

static unsigned seconds_argument(void)
{
    char *end = NULL;
    const long seconds = strtol(optarg, &end, 10);
    if (*end || seconds < 1 || seconds > MOST_SECONDS)
        bad_usage("lint", "--timeout takes whole seconds, from 1 to %d", MOST_SECONDS);
    return (unsigned)seconds;
}

static char *kind_argument(void)
{
    for (const rule *const *each = lint_rules; *each; each++)
        if (strcmp((*each)->kind, optarg) == 0)
            return strdup(optarg);
    bad_usage("lint", "there is no kind of finding '%s'", optarg);
}

static void read_arguments(request *asked, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, AS_JSON},
                                            {"sarif", no_argument, NULL, AS_SARIF},
                                            {"exclude", required_argument, NULL, 'e'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"only", required_argument, NULL, 'k'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    asked->files.flags = split_at_dashes(&argc, argv);
    for (int option; (option = next_option(argc, argv, ":hp:", options)) != -1;) {
        if (option == 'h')
            asked->wants_help = true;
        else if (option == 'p')
            asked->files.build = optarg;
        else if (option == 'e')
            words_take(&asked->excluded, strdup(optarg));
        else if (option == 'k')
            words_take(&asked->kinds, kind_argument());
        else if (option == 't')
            asked->seconds = seconds_argument();
        else if (asked->wanted != AS_TEXT && asked->wanted != (form)option)
            bad_usage("lint", "choose --json or --sarif, not both");
        else
            asked->wanted = (form)option;
    }
    if (optind == argc && !asked->files.build && !asked->wants_help)
        bad_usage("lint", "name a file or a folder, or a build folder with -p");
    argv[argc] = NULL;
    asked->files.paths = argv + optind;
    asked->files.excluded = asked->excluded.items;
}

int lint_main(int argc, char **argv)
{
    request asked = {.seconds = USUAL_SECONDS};
    read_arguments(&asked, argc, argv);
    int status = EXIT_CLEAN;
    if (asked.wants_help) {
        print_help();
    } else {
        jobs list = jobs_plan(&asked.files);
        status = lint(&list, &asked);
        jobs_free(&list);
    }
    words_free(&asked.excluded);
    words_free(&asked.kinds);
    return status;
}
