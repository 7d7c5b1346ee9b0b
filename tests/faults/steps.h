/* A program's life with ferry, one call to a step. */
#ifndef FAULTS_STEPS_H
#define FAULTS_STEPS_H

#include "faults/rig.h"
#include "faults/scene.h"

typedef struct program {
    const rig *rig;
    struct scene *scene;
    int stamp;        /* that the host's values were last given */
    int device_stamp; /* that they had when they were last sent */
    ferry_device *device, *other_device;
    ferry_mirror *mirror, *loop;
    struct _cl_kernel *kernel;
    int *block, *other_block, *pinned, *far_block;
} program;

/* `prepare` and `check` may be NULL. Nothing is refused while they run. A wrong result is
 * FERRY_ERROR_AUDIT. */
typedef struct step {
    const char *name;
    ferry_status (*prepare)(program *);
    ferry_status (*call)(program *);
    ferry_status (*check)(program *);
} step;

/* Both end with a step that has no name. The second lot works whatever became of the first. */
extern const step working_steps[], closing_steps[];

#endif
