/* What a phase found wrong with the data. The phases keep no names, so diagnose/ words it. */
#ifndef FY_FAULT_H
#define FY_FAULT_H

#include "os/lock.h"

#include <ferry.h>

/* If there are several, the first of these is told. */
typedef enum fy_fault_kind {
    FY_NO_FAULT,
    FY_FIELD_OUTSIDE, /* a slot lies in no sent memory */
    FY_TWO_WAYS,      /* a slot is described in two ways */
    FY_LINK_IN_RESULT,
    FY_ENTANGLED,     /* two layers cannot be kept apart, so a push joins them */
    FY_DANGLING,      /* a FERRY_INSIDE points at nothing sent */
    FY_UNSENT_TARGET, /* the host pointed a link at something new, with no walk */
    FY_UNREADABLE,    /* the host has given memory of the mirror back to the system */
    FY_HOST_RELINKED,
    FY_HOST_EDITED,
    FY_CONTAINER, /* a kernel changed a fixed word */
    FY_OVERRUN,   /* the new values lead a description out of the mirror */
    FY_AMBIGUOUS, /* a cursor lies where one object ends and the next begins */
    FY_STRAY,     /* a kernel pointed a link outside the mirror */
    FY_INTO_SCRATCH
} fy_fault_kind;

typedef struct fy_fault {
    fy_fault_kind kind;
    uintptr_t address;      /* on the host */
    bool is_near;           /* the byte is not known, and this is one that may be it */
    bool undone;            /* nothing was brought back */
    const ferry_site *site; /* if it is known */
    fy_spinlock lock;
} fy_fault;

static inline bool fy_comes_before(const fy_fault *found, const fy_fault *first)
{
    return !first->kind || found->kind < first->kind ||
           (found->kind == first->kind &&
            (found->is_near != first->is_near ? first->is_near : found->address < first->address));
}

/* Whether a report of `found` would change nothing. */
static inline bool fy_outranks(fy_fault *first, fy_fault found)
{
    fy_spin_lock(&first->lock);
    const bool outranks = !fy_comes_before(&found, first);
    fy_spin_unlock(&first->lock);
    return outranks;
}

/* Any thread may report. The same fault wins however many there are. */
static inline void fy_report(fy_fault *first, fy_fault found)
{
    fy_spin_lock(&first->lock);
    if (fy_comes_before(&found, first)) {
        first->kind = found.kind;
        first->address = found.address;
        first->is_near = found.is_near;
        first->site = found.site;
    }
    fy_spin_unlock(&first->lock);
}

#endif
