/* Callbacks for the end of an object's life. One runs only when the work that used the object has
 * ended. Which work that was is not known, so all is let off. */
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include "check/host.h"
#include "check/opencl/adapter.h"

typedef struct destructor {
    any_function function;
    void *data;
} destructor;

static destructor take_destructor(void *kept)
{
    const destructor waiting = *(destructor *)kept;
    own_free(kept);
    note_all_done();
    return waiting;
}

#define DEFINE_SETTER(name, type, check_object)                                      \
    static void CL_CALLBACK on_##type(type object, void *kept)                       \
    {                                                                                \
        BEGIN_CALLBACK;                                                              \
        const destructor waiting = take_destructor(kept);                            \
        ((void(CL_CALLBACK *)(type, void *))waiting.function)(object, waiting.data); \
    }                                                                                \
                                                                                     \
    cl_int name(type object, void(CL_CALLBACK * function)(type, void *), void *data) \
    {                                                                                \
        BEGIN_CALL;                                                                  \
        check_object;                                                                \
        if (!call || !function)                                                      \
            return REAL(name)(object, function, data);                               \
        destructor *waiting = own_alloc(sizeof *waiting);                            \
        *waiting = (destructor){(any_function)function, data};                       \
        const cl_int status = REAL(name)(object, on_##type, waiting);                \
        if (status != CL_SUCCESS)                                                    \
            own_free(waiting);                                                       \
        return status;                                                               \
    }

DEFINE_SETTER(clSetMemObjectDestructorCallback, cl_mem, object_use(call, object))
DEFINE_SETTER(clSetContextDestructorCallback, cl_context, )
DEFINE_SETTER(clSetProgramReleaseCallback, cl_program, )
