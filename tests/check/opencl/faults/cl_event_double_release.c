// expect: double-free
// An event has two owners and one reference.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
    CHECK(clFinish(queue));
#ifdef FIXED
    CHECK(clRetainEvent(done));
#endif
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseEvent(done)); // <- here
    return close_device();
}
