/* ferry lint: finds pointer mistakes in source. */
#include "common/command.h"
#include "source/lint/inspect.h"
#include "source/lint/jobs.h"
#include "source/lint/report.h"
#include "source/parse_errors.h"

#include <string.h>

command_main lint_main;

typedef enum form { AS_TEXT, AS_JSON, AS_SARIF } form;

static void print_help(void)
{
    fputs(
        "usage: ferry lint [FILE]... [-p BUILD_DIR] [-- compiler flags]\n\n"
        "Finds pointer mistakes in C, C++, CUDA and OpenCL source. It needs no GPU.\n\n"
        "  -p BUILD_DIR  take flags from its compile_commands.json; with no FILE, lint all of it\n"
        "  --json        report as JSON\n"
        "  --sarif       report as SARIF 2.1.0, for code review tools\n"
        "  -h, --help    show this\n\n"
        "Rules:\n",
        stdout);
    for (const rule *const *each = lint_rules; *each; each++)
        printf("  %s\n      %s\n", (*each)->kind, (*each)->summary);
    fputs("\nA comment 'ferry-lint: ignore KIND' on or above a line silences a finding there.\n\n"
          "Examples:\n"
          "  ferry lint solver.cu\n"
          "  ferry lint host.c -- -Iinclude -DNDEBUG\n"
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
    for (size_t i = 0; i < count; i++)
        finding_print(stdout, json_array_get(findings, i));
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

static int lint(const jobs *list, form wanted)
{
    json_t *findings = findings_in_order(jobs_run(list));
    const int status = status_of(findings);
    const bool complete = status != EXIT_COULD_NOT;
    if (wanted == AS_SARIF)
        json_report(stdout, sarif_log(findings, complete));
    else if (wanted == AS_JSON)
        json_report(stdout, must(json_pack("{sIsbsO}", "files", (json_int_t)count_files(list),
                                           "complete", complete, "findings", findings)));
    else
        print_text(findings, count_files(list), complete);
    json_decref(findings);
    return status;
}

int lint_main(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, AS_JSON},
                                            {"sarif", no_argument, NULL, AS_SARIF},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    char *const *flags = split_at_dashes(&argc, argv);
    const char *build = NULL;
    form wanted = AS_TEXT;
    for (int option; (option = next_option(argc, argv, ":hp:", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return EXIT_CLEAN;
        }
        if (option == 'p')
            build = optarg;
        else if (wanted != AS_TEXT && wanted != (form)option)
            bad_usage(argv[0], "choose --json or --sarif, not both");
        else
            wanted = (form)option;
    }
    if (optind == argc && !build)
        bad_usage(argv[0], "name a file, or a build folder with -p");
    argv[argc] = NULL;
    jobs list = jobs_plan(argv + optind, build, flags);
    const int status = lint(&list, wanted);
    jobs_free(&list);
    return status;
}
