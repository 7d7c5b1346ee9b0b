/* ferry_bench demo: one comparison, in plain words. */
#include "kernel.h"
#include "session.h"

static void tell(const void *data)
{
    session s = session_build(data, unless_quick(USUAL_JSON_OBJECTS));
    session_start(&s, take_turn());
    const double hand = time_hand_sends(&s).ways[0].seconds;
    open_mirror(&s, options.cores);
    const size_t bytes = ferry_mirror_footprint(s.mirror).device_bytes;
    close_mirror(&s);
    const double ferry = time_send(&s, options.cores);

    printf("ferry sent a cJSON document of %zu nodes and strings (%s) to ", s.work.objects,
           in_bytes((double)bytes).text);
    if (is_gpu(s.device))
        printf("the %s.\n", ferry_device_model(s.device));
    else
        printf("the \"%s\" device.\n", ferry_device_name(s.device));
    printf("That took %s, with %d %s to use.\n", in_time(ferry).text, options.cores,
           options.cores == 1 ? "core" : "cores");
    printf("A copy written by hand for cJSON took %s on one core, so ferry %s %.1f times as %s.\n",
           in_time(hand).text, ferry <= hand ? "was" : "took",
           ferry <= hand ? hand / ferry : ferry / hand, ferry <= hand ? "fast" : "long");
    require_ok(ferry_close(s.device));
}

static const bench_case cases[] = {
    {"json", "cJSON document, 1M nodes and their strings", tell, &json_document}, {0}};

const command demo_command = {"demo", "one send beside a copy by hand, in a few sentences", cases};
