/* Rows as a table for people, and as CSV for scripts/chart.py. */
#include "report.h"

#include "bench.h"
#include "children.h"
#include "kernel.h"

#include <errno.h>
#include <stdarg.h>

#define FIGURES "%-10s %9s  %-30s %7s %9s %9s %15s  "
#define TARGETS "%5s %5s %-6s  "

static bool *has_heading; /* shared by the cases' processes */
static ferry_device_entry device;

void report_prepare(void)
{
    has_heading = shared_with_children(sizeof *has_heading);
}

void report_device(const ferry_device *opened)
{
    snprintf(device.name, sizeof device.name, "%s", ferry_device_name(opened));
    snprintf(device.model, sizeof device.model, "%s", ferry_device_model(opened));
}

/* ---- Cells ----------------------------------------------------------------------------------- */

phrase phrase_of(const char *format, ...)
{
    phrase out;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text, sizeof out.text, format, arguments);
    va_end(arguments);
    return out;
}

phrase in_digits(double value)
{
    return phrase_of("%.*f", (value < 100) + (value < 10), value);
}

phrase in_time(double seconds)
{
    if (seconds < 1e-6)
        return phrase_of("%s ns", in_digits(seconds * 1e9).text);
    if (seconds < 1e-3)
        return phrase_of("%s us", in_digits(seconds * 1e6).text);
    return phrase_of("%s ms", in_digits(seconds * 1e3).text);
}

phrase in_bytes(double bytes)
{
    if (bytes < 1 << 10)
        return phrase_of("%.0f B", bytes);
    if (bytes < 1 << 20)
        return phrase_of("%s KiB", in_digits(bytes / (1 << 10)).text);
    return phrase_of("%s MiB", in_digits(bytes / (1 << 20)).text);
}

static phrase unless_zero(double value)
{
    return value > 0 ? phrase_of("%.10g", value) : (phrase){""};
}

/* 0 if there is no baseline. */
static double ratio_of(const result *row)
{
    if (row->baseline <= 0 || row->ferry <= 0)
        return 0;
    return row->compare == AS_FAST ? row->baseline / row->ferry : row->ferry / row->baseline;
}

static bool reaches(const result *row, double goal)
{
    const double figure = row->against ? ratio_of(row) : row->ferry;
    return goal > 0 && (row->compare == AS_FAST ? figure >= goal : figure <= goal);
}

static const char *verdict(const result *row)
{
    if (options.quick || row->wanted.must <= 0)
        return "";
    if (reaches(row, row->wanted.aim))
        return "aim";
    return reaches(row, row->wanted.must) ? "met" : "MISSED";
}

static const char *const comparisons[] = {"as fast", "as long", "as large"};

/* ---- The table ------------------------------------------------------------------------------- */

static void print_heading(void)
{
    printf("ferry %s on %s (%s), with %d cores. Times are medians, and results are checked.\n\n",
           FERRY_VERSION, device.name, device.model, options.cores);
    printf(FIGURES, "case", "size", "operation", "threads", "ferry", "baseline", "ferry is");
    if (options.targets)
        printf(TARGETS, "must", "aim", "");
    puts("the baseline");
}

static void print_row(const result *row)
{
    phrase (*const in_unit)(double) = row->compare == AS_LARGE ? in_bytes : in_time;
    const phrase ratio =
        phrase_of("%sx %-8s", in_digits(ratio_of(row)).text, comparisons[row->compare]);
    printf(FIGURES, options.running_case, unless_zero((double)row->size).text, row->operation,
           unless_zero(row->threads).text, in_unit(row->ferry).text,
           row->against ? in_unit(row->baseline).text : "", row->against ? ratio.text : "");
    if (options.targets)
        printf(TARGETS, unless_zero(row->wanted.must).text, unless_zero(row->wanted.aim).text,
               verdict(row));
    puts(row->against ? row->against : "");
    fflush(stdout);
}

/* ---- CSV ------------------------------------------------------------------------------------- */

static void write_text(FILE *file, const char *text)
{
    fputc('"', file);
    for (; text && *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputs("\",", file);
}

static void write_row(FILE *file, const result *row)
{
    const char *const texts[] = {
        FERRY_VERSION,        device.name,    device.model, options.command,
        options.running_case, row->operation, row->against, comparisons[row->compare]};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        write_text(file, texts[i]);
    fprintf(file, "%d,%zu,%d,%s,%.6g,%.6g,%.4g", options.cores, row->size, row->threads,
            row->compare == AS_LARGE ? "bytes" : "seconds", row->ferry, row->baseline,
            ratio_of(row));
    if (options.targets)
        fprintf(file, ",%g,%g,%s", row->wanted.must, row->wanted.aim, verdict(row));
    fputc('\n', file);
}

/* Opened for each row, so that a run which is stopped keeps its rows. */
static void add_to_csv(const result *row)
{
    FILE *file = fopen(options.csv_path, *has_heading ? "a" : "w");
    if (file && !*has_heading)
        fprintf(file,
                "version,device,model,command,case,operation,against,comparison,cores,size,threads,"
                "unit,ferry,baseline,ratio%s\n",
                options.targets ? ",must,aim,verdict" : "");
    if (file)
        write_row(file, row);
    if (!file || fclose(file) != 0) {
        fprintf(stderr, "error: cannot write %s: %s\n", options.csv_path, strerror(errno));
        exit(EXIT_FAILURE);
    }
}

void report(const result *row)
{
    if (options.csv_path)
        add_to_csv(row);
    if (!*has_heading)
        print_heading();
    *has_heading = true;
    print_row(row);
}
