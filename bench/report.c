#include "report.h"

#include <stdio.h>

#define ROW "%-15s %6s %7s %6s %4s %4s %-6s %6s %8s %6s %6s %7s %6s  %s\n"

static cell milliseconds(double seconds)
{
    return number(seconds * 1e3, "");
}

static cell megabytes(size_t bytes)
{
    return number((double)bytes / (1 << 20), "");
}

static cell tables(ferry_footprint footprint)
{
    cell out = {""};
    const size_t image_bytes = footprint.device_bytes;
    if (image_bytes)
        snprintf(out.text, sizeof out.text, "%.0f+%.0f%%",
                 100.0 * (double)footprint.table_bytes / (double)image_bytes,
                 100.0 * (double)footprint.walk_bytes / (double)image_bytes);
    return out;
}

void report_heading(const ferry_device *device, int threads)
{
    printf("ferry on %s (%s), ", ferry_device_name(device), ferry_device_model(device));
    if (threads)
        printf("at most %d threads.", threads);
    else
        printf("default threads.");
    puts(" Medians in ms, sizes in MiB.\n"
         "Ratio is ferry's speed over the fastest hand-written copy's (x) or the bare link's (%).\n"
         "Tables are those kept + those of the walk, over the image. Every copy is checked.\n");
    printf(ROW, "case", "ferry", "by hand", "ratio", "must", "aim", "", "first", "1 thread", "link",
           "image", "tables", "pinned", "baselines");
}

void report(const result *row)
{
    char name[32], by_hand[128] = "";
    double best = 0;
    snprintf(name, sizeof name, "%s %s", row->name, row->operation);
    for (size_t i = 0; i < row->by_hand_count; i++) {
        const timing *hand = &row->by_hand[i];
        const size_t used = strlen(by_hand);
        snprintf(by_hand + used, sizeof by_hand - used, "%s%s %s", i ? ", " : "", hand->name,
                 milliseconds(hand->seconds).text);
        if (i == 0 || hand->seconds < best)
            best = hand->seconds;
    }
    const bool of_link = row->target.of_link || row->by_hand_count == 0;
    const double ratio = (of_link ? 100 * row->link : best) / row->ferry;
    const char *unit = of_link ? "%" : "x";
    printf(ROW, name, milliseconds(row->ferry).text, milliseconds(best).text,
           number(ratio, unit).text, goal(row->target.must, unit).text,
           goal(row->target.aim, unit).text, verdict(ratio, row->target),
           milliseconds(row->first).text, milliseconds(row->one_thread).text,
           milliseconds(row->link).text, megabytes(row->footprint.device_bytes).text,
           tables(row->footprint).text, megabytes(row->pinned).text, by_hand);
    fflush(stdout);
}
