/* ferry_bench first: a process's first send. The driver has started, but nobody has a buffer or a
 * thread yet. The hand-written copies are told the size that they need. */
#include "children.h"
#include "kernel.h"
#include "raw.h"
#include "session.h"

typedef enum route { BY_FERRY, BY_PINNED, BY_PAGEABLE, ROUTES } route;

enum { REPEATS = 3 };

static const shape *sent;
static double (*seconds)[REPEATS]; /* by route; each comes from another process */

static size_t repeats(void)
{
    return options.quick ? 1 : REPEATS;
}

static double send_by_ferry(session *s)
{
    const double start = now();
    send_mirror(s, 0);
    const double taken = now() - start;
    check_mirror(s);
    return taken;
}

static double send_by_hand(session *s, bool pinned)
{
    const double start = now();
    image_allocate(&s->work.image, s->device, s->work.bytes, pinned);
    void *root = sent->sends[0].run(&s->work);
    raw_wait(s->device); /* a pageable copy may return early */
    const double taken = now() - start;
    check_hand_send(s, root);
    return taken;
}

static void report_all(const session *s)
{
    double medians[ROUTES];
    for (size_t i = 0; i < ROUTES; i++)
        medians[i] = median_of(seconds[i], repeats());
    const route best = medians[BY_PINNED] < medians[BY_PAGEABLE] ? BY_PINNED : BY_PAGEABLE;
    const char *staging = best == BY_PINNED ? "pinned" : "pageable";
    const phrase against =
        phrase_of("best by hand (%s)", raw_is_cpu(s->device) ? "flatten" : staging);
    report(&(result){.operation = "first send",
                     .size = s->work.objects,
                     .threads = options.cores,
                     .ferry = medians[BY_FERRY],
                     .baseline = medians[best],
                     .against = against.text,
                     .wanted = is_gpu(s->device) ? (target){2, 4} : (target){0}});
}

static void send_once(size_t index)
{
    const route by = (route)(index % ROUTES);
    session s = session_build(sent, unless_quick(USUAL_JSON_OBJECTS));
    s.device = take_turn();
    seconds[by][index / ROUTES] =
        by == BY_FERRY ? send_by_ferry(&s) : send_by_hand(&s, by == BY_PINNED);
    if (index + 1 == ROUTES * repeats())
        report_all(&s);
}

static void measure(const void *data)
{
    sent = data;
    seconds = shared_with_children(ROUTES * sizeof *seconds);
    await_turn();
    const int status = run_in_children(ROUTES * repeats(), send_once);
    if (status != EXIT_SUCCESS)
        exit(status);
}

static const bench_case cases[] = {
    {"json", "cJSON document, 1M nodes and their strings", measure, &json_document}, {0}};

const command first_command = {
    "first", "a process's first send, beside a copy by hand that must get its buffers", cases};
