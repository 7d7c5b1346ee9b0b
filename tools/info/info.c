#include "info/info.h"

#include "common/finding.h"
#include "common/terminal.h"
#include "info/facts.h"

#include <stdlib.h>

static const char help[] =
    "usage: ferry info [--json]\n\n"
    "Lists each device with its name for ferry_open, its pointer width, what ferry will put in a\n"
    "link, its limits, and the nvcc flag for it. For a kind of device that is not there, it says\n"
    "what is missing.\n\n"
    "Examples:\n"
    "  ferry info\n"
    "  nvcc $(ferry info --json | jq -r '.devices[0].nvcc_flag') solver.cu\n";

#ifdef _WIN32
#define OPENCL_CURE "it needs the GPU maker's driver, which brings OpenCL.dll"
#else
#define OPENCL_CURE \
    "it needs a loader (ocl-icd-libopencl1) and a driver: the GPU maker's, or pocl-opencl-icd"
#endif

static const struct kind {
    const char *name, *cure;
    void (*add_facts)(json_t *facts, const ferry_device_entry *entry, int index);
} kinds[] = {
    {"cuda", "it needs an NVIDIA GPU and its driver, but no toolkit", add_cuda_facts},
    {"opencl", OPENCL_CURE, add_opencl_facts},
    {"cpu", "", add_cpu_facts},
};

static void survey_kind(json_t *report, const struct kind *kind, const ferry_device_entry *entries,
                        size_t count)
{
    int found = 0;
    for (const ferry_device_entry *entry = entries; entry < entries + count; entry++) {
        if (strncmp(entry->name, kind->name, strlen(kind->name)) != 0)
            continue;
        json_t *facts =
            must(json_pack("{ss so sI}", "name", entry->name, "model", json_text(entry->model),
                           "memory", (json_int_t)entry->memory_bytes));
        kind->add_facts(facts, entry, found++);
        json_array_append_new(json_object_get(report, "devices"), facts);
    }
    if (found > 0)
        return;
    ferry_close(ferry_open(kind->name)); /* for its error */
    json_array_append_new(json_object_get(report, "missing"),
                          json_pack("{ss so ss}", "kind", kind->name, "reason",
                                    json_text(ferry_last_error()), "cure", kind->cure));
}

static json_t *survey(void)
{
    const size_t count = ferry_list_devices(NULL, 0);
    ferry_device_entry *entries = must(calloc(count, sizeof *entries));
    ferry_list_devices(entries, count);
    json_t *report = must(
        json_pack("{si s[] s[]}", "host_pointer_bytes", (int)sizeof(void *), "devices", "missing"));
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        survey_kind(report, &kinds[i], entries, count);
    free(entries);
    return report;
}

static int number_of(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static void print_text(const char *label, const char *text)
{
    if (!text)
        return;
    printf("  %-20s", label);
    print_styled(stdout, STYLE_PLAIN, text);
    putchar('\n');
}

static void print_size(const char *label, const json_t *bytes)
{
    const double mebibytes = json_number_value(bytes) / (1 << 20);
    printf("  %-20s%.1f %s\n", label, mebibytes < 1024 ? mebibytes : mebibytes / 1024,
           mebibytes < 1024 ? "MiB" : "GiB");
}

static void print_choice(const char *label, const json_t *choice, const char *yes, const char *no)
{
    if (json_is_null(choice))
        print_text(label, "the driver does not say");
    else if (choice)
        print_text(label, json_is_true(choice) ? yes : no);
}

static void print_pointers(const json_t *device)
{
    const json_t *measured = json_object_get(device, "measured_pointer_bytes");
    const int claimed = number_of(device, "claimed_pointer_bytes");
    printf("  %-20s", "pointers");
    if (measured)
        printf("measured: global %d, constant %d, local %d, private %d bytes; ",
               number_of(measured, "global"), number_of(measured, "constant"),
               number_of(measured, "local"), number_of(measured, "private"));
    if (claimed)
        printf("the driver claims %d\n", claimed);
    else
        printf("%d bytes\n", number_of(device, "pointer_bytes"));
    if (measured && number_of(measured, "global") != (int)sizeof(void *))
        print_text("", "not the host's width: declare shared structs with 'ferry gen --opencl'");
}

static void print_heading(const char *name, const char *text)
{
    putchar('\n');
    print_styled(stdout, STYLE_BOLD, name);
    fputs("  ", stdout);
    print_styled(stdout, STYLE_PLAIN, text);
    putchar('\n');
}

static void print_device(const json_t *device)
{
    print_heading(json_text_of(device, "name"), json_text_of(device, "model"));
    print_text("version", json_text_of(device, "version"));
    print_pointers(device);
    print_choice("unified addressing", json_object_get(device, "unified_addressing"), "yes", "no");
    print_text("SVM", json_text_of(device, "svm"));
    print_text("ferry's links", json_text_of(device, "links"));
    print_size("memory", json_object_get(device, "memory"));
    print_size("largest allocation", json_object_get(device, "largest_allocation"));
    printf("  %-20s%d bytes\n", "alignment", number_of(device, "alignment"));
    print_choice("watchdog", json_object_get(device, "watchdog"), "on: long kernels are killed",
                 "off");
    print_text("nvcc flag", json_text_of(device, "nvcc_flag"));
    print_text("problem", json_text_of(device, "problem"));
}

static void print_report(const json_t *report)
{
    printf("The host's pointers are %d bytes.\n", number_of(report, "host_pointer_bytes"));
    const json_t *devices = json_object_get(report, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        print_device(json_array_get(devices, i));
    const json_t *missing = json_object_get(report, "missing");
    for (size_t i = 0; i < json_array_size(missing); i++) {
        const json_t *kind = json_array_get(missing, i);
        print_heading(json_text_of(kind, "kind"), "no device");
        print_text("why", json_text_of(kind, "reason"));
        print_text("to have one", json_text_of(kind, "cure"));
    }
}

int info_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_CLEAN;
        }
        as_json = true;
    }
    if (optind < argc)
        bad_usage("info", "it takes no operand, but was given '%s'", argv[optind]);

    json_t *report = survey();
    if (as_json) {
        json_report(stdout, report);
    } else {
        print_report(report);
        json_decref(report);
    }
    return EXIT_CLEAN;
}
