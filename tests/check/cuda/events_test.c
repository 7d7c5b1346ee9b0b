#include "events_test.h"

int InitializeInjection(void);

/* Using the legacy stream leaves no other stream ahead of it. */
int settle(void **state)
{
    (void)state;
    cupti_double.context = CONTEXT;
    cupti_double.reaches_pageable = 0;
    PLAY(DRIVER, cuStreamSynchronize, NULL);
    recorded();
    return driver_depth;
}

int main(void)
{
    InitializeInjection();
    TOLD("CUDA attached;");
    return memory_tests() + work_tests() != 0;
}
