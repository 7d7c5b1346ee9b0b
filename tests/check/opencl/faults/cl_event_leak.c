// expect: leak
// says: 1 event from clEnqueueMarkerWithWaitList
// An event is asked for and never released.
#include "../device.h"

int main(void)
{
    open_device(0);
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done)); // <- here
    CHECK(clWaitForEvents(1, &done));
#ifdef FIXED
    CHECK(clReleaseEvent(done));
#endif
    return close_device();
}
