/* A context and a queue that the program made, on the card under test. */
#ifndef TESTS_OWN_QUEUE_H
#define TESTS_OWN_QUEUE_H

#include "conformance/types.h"
#include "support/opencl.h"

/* NULL if the driver has no such queues. The queue alone keeps the context. */
static inline fy_cl_queue own_queue(fy_cl_flags properties)
{
    fy_cl_device card = ferry_opencl_device(test_device());
    fy_cl_context context = cl.CreateContext(NULL, 1, &card, NULL, NULL, NULL);
    assert_non_null(context);
    fy_cl_queue queue = cl.CreateCommandQueue(context, card, properties, NULL);
    cl.ReleaseContext(context);
    return queue;
}

/* The caller closes it. */
static inline ferry_device *in_another_context(void)
{
    fy_cl_queue queue = own_queue(0);
    ferry_device *device = MADE(ferry_opencl_attach(queue));
    assert_ptr_equal(ferry_opencl_queue(device), queue);
    cl.ReleaseCommandQueue(queue);
    return device;
}

static inline bool has_fine_grained_svm(void)
{
    return opencl_number(test_device(), FY_CL_DEVICE_SVM_CAPABILITIES) &
           FY_CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
}

#endif
