#include "suspicions.h"

#include "describe.h"
#include "engine.h"
#include "outside.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SUSPICIONS = 1024, MAX_BLAMED = 4, NAME_SIZE = 200, TEXT_SIZE = 400 };

/* The latest about one argument of one kernel. With no kernel, it is about a global block. */
typedef struct suspicion {
    fy_node node;
    fy_suspect suspect;
    fy_work work;
    stack_id launched_at;
    bool is_captured;
    bool by_framework; /* cuBLAS and its like pass pointers that their kernels ignore */
    size_t index;
    char kernel[NAME_SIZE];
} suspicion;

static struct {
    fy_tree all;
    bool has_faulted;
} suspicions;

/* ---- Words ----------------------------------------------------------------------------------- */

typedef struct wording {
    const char *kind, *noun, *cure;
} wording;

static bool is_vtable_pointer(const fy_suspect *suspect)
{
    const char *symbol = suspect->target.kind == HOST_STATIC ? symbol_at(suspect->value) : NULL;
    return symbol && strncmp(symbol, "_ZTV", 4) == 0;
}

/* A plain host pointer has no noun here. */
static wording wording_of(const fy_suspect *suspect)
{
    static const char on_device[] = "host-pointer-on-device";
    if (suspect->sort == SORT_FREED)
        return (wording){"use-after-free", "a pointer to freed memory",
                         "keep that memory until its last kernel is done, or replace the pointer"};
    if (suspect->sort == SORT_HANDLE)
        return (wording){"handle-in-struct", "the handle of a memory object",
                         "a handle is no address: make the object an argument of its own"};
    if (suspect->sort == SORT_CONTAINER)
        return (wording){on_device, "a std::vector or std::string that points to host memory",
                         "a container cannot be copied by bytes: ferry::send, in ferry.hpp, "
                         "copies an object and all that it owns"};
    if (is_vtable_pointer(suspect))
        return (wording){on_device, "the host's vtable pointer",
                         "an object with virtual functions cannot be copied by bytes: ferry::send, "
                         "in ferry.hpp, gives it the device's vtable"};
    return (wording){on_device, NULL,
                     "give the kernel a device copy: ferry_send, or ferry::send in C++, copies a "
                     "struct and all that it points to"};
}

static wording put_in_words(char text[TEXT_SIZE], const suspicion *raised)
{
    const fy_suspect *suspect = &raised->suspect;
    const wording words = wording_of(suspect);
    char holder[NAME_SIZE + 40] = "a device variable", offset[40] = "";
    if (*raised->kernel)
        snprintf(holder, sizeof holder, "argument %zu of %s", raised->index, raised->kernel);
    if (suspect->uploaded_by || suspect->offset)
        snprintf(offset, sizeof offset, ", at offset %zu", suspect->offset);
    snprintf(text, TEXT_SIZE, "%s %s %s%s%s%s", holder, suspect->uploaded_by ? "leads to" : "holds",
             words.noun ? words.noun : "a pointer to ",
             words.noun ? "" : fy_host_noun(suspect->target.kind), offset,
             suspect->uploaded_by ? " of an uploaded block" : "");
    return words;
}

static void describe_origin(report *finding, const fy_suspect *suspect)
{
    if (suspect->uploaded_at)
        report_note(finding, suspect->uploaded_at, "the pointer was uploaded by %s",
                    suspect->uploaded_by);
    fy_describe_host(finding, suspect->target);
    const fy_block *block = fy_block_recorded(
        suspect->sort == SORT_HANDLE ? (place){suspect->value, 0} : fy_address(suspect->value));
    if (block)
        fy_describe_block(finding, block);
}

/* ---- At a launch ----------------------------------------------------------------------------- */

static void warn(const char *call, const suspicion *raised)
{
    char text[TEXT_SIZE];
    const wording words = put_in_words(text, raised);
    report *finding =
        report_begin(AS_WARNING, words.kind, raised->launched_at, "%s: %s", call, text);
    describe_origin(finding, &raised->suspect);
    fy_conclude(finding, NULL, words.cure);
}

/* The address may have been pinned or given out again, perhaps in a way that no adapter saw. The
 * driver is asked only about a likely one. */
static bool still_stands(fy_suspect *suspect)
{
    const place where = fy_address(suspect->value);
    const bool is_likely = suspect->odds >= ODDS_LIKELY;
    if (suspect->sort != SORT_FREED)
        return !fy_block_live(where) && !(is_likely && fy_driver_knows(suspect->value));
    const fy_block *block = is_likely ? fy_block_at(where) : fy_block_recorded(where);
    if (block && fy_block_is_gap(block))
        suspect->odds = ODDS_FAINT;
    return block && block->is_gone;
}

static bool may_be_followed(const launch *wanted, size_t index, const fy_suspect *suspect)
{
    const bool is_stored = suspect->uploaded_by || wanted->arguments[index].kind == ARGUMENT_BYTES;
    if (!is_stored || !wanted->may_follow)
        return true;
    fy_engine_leave();
    const bool may_follow = wanted->may_follow(wanted, index);
    fy_engine_enter();
    return may_follow;
}

void fy_suspicion_raise(const launch *wanted, size_t index, fy_suspect suspect, fy_work work)
{
    if (!still_stands(&suspect))
        return;
    /* Freed memory often stays mapped, so there may be no fault to wait for. */
    const bool is_freed = suspect.sort == SORT_FREED, is_likely = suspect.odds >= ODDS_LIKELY;
    const bool warns = is_likely && (is_freed || !wanted->faults_are_seen);
    if (warns && !may_be_followed(wanted, index, &suspect))
        return;

    const char *kernel = fy_kernel_name(wanted);
    const fy_key key = {(uintptr_t)kernel, (2 * index + is_freed) * 2 + is_likely};
    suspicion *raised = fy_tree_obtain(&suspicions.all, key, sizeof *raised);
    raised->suspect = suspect;
    raised->work = work;
    raised->index = index;
    raised->is_captured |= wanted->is_captured;
    /* Correct programs raise faint ones all the time, so those take a stack only once. */
    if ((is_likely && !raised->by_framework) ||
        strncmp(raised->kernel, kernel, NAME_SIZE - 1) != 0) {
        snprintf(raised->kernel, NAME_SIZE, "%s", kernel);
        const stack_id here = stack_here();
        if (warns && here != raised->launched_at)
            raised->by_framework = stack_pool_name(here) != NULL;
        raised->launched_at = here;
    }
    if (warns && !raised->by_framework)
        warn(wanted->call, raised);
    if (suspicions.all.count > MAX_SUSPICIONS)
        fy_tree_delete(&suspicions.all, suspicions.all.oldest);
}

/* ---- At a fault ------------------------------------------------------------------------------ */

typedef struct line_up {
    suspicion blamed[MAX_BLAMED];
    size_t count;
} line_up;

static void add_if(line_up *line, const suspicion *raised, fy_odds odds)
{
    if (raised->suspect.odds == odds && line->count < MAX_BLAMED)
        line->blamed[line->count++] = *raised;
}

/* Those that a kernel which may have been running could reach. */
static void gather(line_up *line, fy_odds odds)
{
    for (const fy_node *node = suspicions.all.oldest; node; node = node->newer) {
        const suspicion *raised = (const suspicion *)node;
        if (raised->is_captured || !fy_work_succeeded(raised->work))
            add_if(line, raised, odds);
    }
    for (fy_block *block = fy_block_next(NULL); block; block = fy_block_next(block)) {
        fy_reach reach = {0};
        if (!block->made.is_global)
            continue;
        fy_slots_search(block, &reach);
        add_if(line, &(suspicion){.suspect = reach.host}, odds);
        add_if(line, &(suspicion){.suspect = reach.freed}, odds);
    }
}

static void blame(const char *call, const char *error, const line_up *line)
{
    char text[TEXT_SIZE];
    const wording words = put_in_words(text, line->blamed);
    report *finding = report_begin(AS_ERROR, words.kind, stack_here(),
                                   "%s: a kernel faulted (%s), and %s", call, error, text);
    for (const suspicion *each = line->blamed; each < line->blamed + line->count; each++) {
        put_in_words(text, each);
        if (each->launched_at)
            report_note(finding, each->launched_at, "launched here: %s", text);
        describe_origin(finding, &each->suspect);
    }
    fy_conclude(finding, NULL, words.cure);
}

static void explain_fault(const char *call, const char *error)
{
    line_up line = {.count = 0};
    gather(&line, ODDS_SURE);
    gather(&line, ODDS_LIKELY);
    if (!line.count)
        gather(&line, ODDS_FAINT);
    if (line.count)
        blame(call, error, &line);
    else
        report_error("kernel-fault", "run it under compute-sanitizer, which looks inside kernels",
                     "%s: a kernel faulted (%s)", call, error);
}

void note_fault(const char *call, const char *error)
{
    if (!fy_engine_enter())
        return;
    /* Every later call fails in the same way. */
    if (!suspicions.has_faulted)
        explain_fault(call, error);
    suspicions.has_faulted = true;
    fy_engine_leave();
}

void fy_suspicions_reset(void)
{
    if (suspicions.has_faulted)
        fy_tree_clear(&suspicions.all);
    suspicions.has_faulted = false;
}

void fy_suspicions_abandon(void)
{
    memset(&suspicions, 0, sizeof suspicions);
}
