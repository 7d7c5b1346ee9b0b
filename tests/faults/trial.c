#include "faults/trial.h"

#include "faults/ledger.h"
#include "faults/steps.h"
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

static trial *current;
static ledger at_start;

/* ---- The driver's part ----------------------------------------------------------------------- */

/* Under the double's lock. */
static struct {
    bool broken;
    size_t failed_waits; /* in a row */
    size_t failed_frees;
} driver;

static bool is_among(const char *call, const char *const *parts)
{
    while (*parts && !strstr(call, *parts))
        parts++;
    return *parts != NULL;
}

static driver_error passing_error(void)
{
    const rig_driver *chosen = current->rig->driver;
    return current->fault->how == SHORTAGE ? chosen->shortage : chosen->failure;
}

static void break_driver(void)
{
    driver.broken = true;
    current->rig->driver->break_down();
}

static int refuse_driver_call(const char *call)
{
    /* These only restore the thread's own state, and cuda.h gives them no error that passes. */
    static const char *const infallible[] = {"cuCtxPopCurrent", "CaptureMode", NULL};
    static const char *const waits[] = {"clFinish", "cuStreamSynchronize", NULL};
    /* Nothing can be freed in CUDA without the last two. */
    static const char *const frees[] = {"elease",     "Destroy",          "Unload",
                                        "cuCtxGetId", "cuCtxPushCurrent", NULL};
    const bool breaks = current->fault->how == BREAKDOWN;
    if (!breaks && is_among(call, infallible))
        return 0;
    const bool refused = injector_refuses(DRIVER_CALL, call);
    if (is_among(call, waits))
        driver.failed_waits = refused ? driver.failed_waits + 1 : 0;
    if (!refused)
        return 0;
    /* Nobody could tell what a queue that cannot be waited for is still writing to. */
    if (breaks || driver.failed_waits > 1)
        break_driver();
    if (breaks)
        return 0;
    driver.failed_frees += is_among(call, frees);
    return passing_error().code;
}

/* ---- Judging a step -------------------------------------------------------------------------- */

static bool says(const char *words)
{
    return strstr(ferry_last_error(), words) != NULL;
}

static bool is_rightly_lost(ferry_status status)
{
    return status == FERRY_ERROR_DEVICE_LOST && driver.broken && says(" is lost: ");
}

static bool names_the_cause(ferry_status status)
{
    REQUIRE(status == ferry_last_status() && injector_victim());
    const bool no_host_memory =
        status == FERRY_ERROR_HOST_MEMORY && (says("host memory") || says("pinned memory"));
    const bool no_device_memory = status == FERRY_ERROR_DEVICE_MEMORY && says("device memory");
    if (current->fault->kind == HOST_MEMORY) /* which is the cpu device's memory too */
        return no_host_memory || (no_device_memory && !current->rig->driver) ||
               (status == FERRY_ERROR_HOST_MEMORY && says("CL_OUT_OF_HOST_MEMORY"));
    REQUIRE(current->fault->kind == DRIVER_CALL); /* without threads, ferry works alone */
    if (is_rightly_lost(status))
        return true;
    REQUIRE(status != FERRY_ERROR_DEVICE_LOST);
    if (current->fault->how == BREAKDOWN) /* before there is a queue, nothing shows it for one */
        return strcmp(current->step, "open") == 0 && says(passing_error().name);
    return says(passing_error().name) || no_host_memory || no_device_memory;
}

static ferry_status attempt(const step *taken, program *p)
{
    ferry_open(NULL); /* so that an older error cannot pass for this call's */
    injector_begin_call();
    const ferry_status status = taken->call(p);
    injector_end_call();
    current->victim = injector_victim();
    return status;
}

static bool left_all_in_order(const program *p, ferry_status status)
{
    REQUIRE(rig_count(p->rig).pending_copies == 0);
    if (status == FERRY_OK)
        return true;
    REQUIRE(names_the_cause(status));
    return scene_is_sound(p->scene, p->stamp, p->device_stamp);
}

/* Clears `*goes_on` if the program has to give up. */
static bool take_step(const step *taken, program *p, bool *goes_on)
{
    current->step = taken->name;
    ferry_status status = taken->prepare ? taken->prepare(p) : FERRY_OK;
    if (status == FERRY_OK) {
        status = attempt(taken, p);
        REQUIRE(left_all_in_order(p, status));
        if (status != FERRY_OK) {
            status = attempt(taken, p);
            REQUIRE(left_all_in_order(p, status));
            *goes_on = status == FERRY_OK;
            REQUIRE(*goes_on || driver.broken || current->fault->lasting == FOR_GOOD);
        }
    }
    if (*goes_on && status == FERRY_OK && taken->check)
        status = taken->check(p);
    REQUIRE(!*goes_on || status == FERRY_OK || is_rightly_lost(status));
    *goes_on = status == FERRY_OK;
    return true;
}

/* ---- Judging the whole ----------------------------------------------------------------------- */

static bool works_then_closes(void)
{
    program p = {.rig = current->rig, .scene = current->scene};
    bool goes_on = true;
    for (const step *each = working_steps; each->name && goes_on; each++)
        REQUIRE(take_step(each, &p, &goes_on));
    for (const step *each = closing_steps; each->name; each++) {
        goes_on = true;
        REQUIRE(take_step(each, &p, &goes_on) && goes_on);
    }
    return true;
}

static bool starts_afresh(void)
{
    rig_start(current->rig);
    ferry_device *device = current->rig->open();
    REQUIRE(device && ferry_wait(device) == FERRY_OK && ferry_close(device) == FERRY_OK);
    rig_stop(current->rig);
    return true;
}

static bool passes(void)
{
    const rig *chosen = current->rig;
    rig_start(chosen);
    if (chosen->driver)
        chosen->driver->intercept(refuse_driver_call);
    REQUIRE(works_then_closes());
    current->step = "the end";
    rig_stop(chosen);
    if (chosen->driver && driver.broken)
        chosen->driver->recover();
    /* One failure to enter a context can strand a stream, an event and a module. */
    REQUIRE(rig_count(chosen).objects <= 3 * driver.failed_frees);
    /* A reference that could not be released may keep a broken context. */
    REQUIRE(driver.failed_frees > 0 || starts_afresh());
    REQUIRE(rig_count(chosen).misuses == 0);
    return true;
}

/* After the library's own destructors, which free its caches. */
__attribute__((destructor(101))) static void require_no_host_memory(void)
{
    if (!current)
        return;
    const ledger now = ledger_read();
    const bool clean = now.blocks == at_start.blocks && now.mapped_bytes == at_start.mapped_bytes;
    if (!clean)
        fprintf(stderr, "%zu blocks and %zu mapped bytes leaked\n", now.blocks - at_start.blocks,
                now.mapped_bytes - at_start.mapped_bytes);
    _exit(clean ? EXIT_SUCCESS : EXIT_FAILURE);
}

void trial_run(trial *planned)
{
    current = planned;
    at_start = ledger_read();
    injector_plan(planned->fault->kind, planned->first, planned->fault->lasting);
    if (!passes())
        _exit(EXIT_FAILURE);
    exit(EXIT_SUCCESS);
}
