/* What each of the program's OpenCL handles is, and whether it still holds a reference to it. */
#include "check/opencl/adapter.h"
#include "check/tree.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct handle_record {
    fy_node node;
    handle known;
} handle_record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fy_tree handles; /* by start; no two overlap */
static atomic_bool has_unseen_objects;

static handle_record *overlapping(uintptr_t start, size_t size)
{
    handle_record *last = fy_tree_at_or_below(&handles, (fy_key){0, start + size - 1});
    return last && last->known.start + last->known.size > start ? last : NULL;
}

void handle_put(handle made)
{
    made.size = made.size ? made.size : 1;
    made.references = 1;
    pthread_mutex_lock(&lock);
    handle_record *record;
    while ((record = overlapping(made.start, made.size)) && record->known.start != made.start)
        fy_tree_delete(&handles, &record->node);
    if (!record)
        record = fy_tree_obtain(&handles, (fy_key){0, made.start}, sizeof *record);
    record->known = made;
    pthread_mutex_unlock(&lock);
}

typedef enum change { CHANGE_NOTHING, CHANGE_RETAIN, CHANGE_RELEASE, CHANGE_CALLBACK } change;

static handle update(const void *address, change how)
{
    pthread_mutex_lock(&lock);
    handle_record *record = overlapping((uintptr_t)address, 1);
    const handle before = record ? record->known : (handle){0};
    if (record) {
        record->known.references += how == CHANGE_RETAIN;
        record->known.references -= how == CHANGE_RELEASE && before.references > 0;
        record->known.has_callback |= how == CHANGE_CALLBACK;
    }
    pthread_mutex_unlock(&lock);
    return before;
}

handle handle_at(const void *address)
{
    return update(address, CHANGE_NOTHING);
}

handle handle_retain(const void *address)
{
    return update(address, CHANGE_RETAIN);
}

handle handle_release(const void *address)
{
    return update(address, CHANGE_RELEASE);
}

void handle_set_has_callback(const void *address)
{
    update(address, CHANGE_CALLBACK);
}

void expect_unseen_objects(void)
{
    has_unseen_objects = true;
}

bool may_have_unseen_objects(void)
{
    return has_unseen_objects;
}

/* An unseen object may have the address of one that was released. */
bool is_accounted_for(const void *object)
{
    if (!object || !has_unseen_objects)
        return object != NULL;
    const handle known = handle_at(object);
    if (known.references > 0 && (known.type == HANDLE_MEMORY || known.type == HANDLE_EVENT))
        return true;
    note_unchecked(UNCHECKED_OBJECT);
    return false;
}

void object_made(const allocation *made, handle_type type)
{
    handle_put((handle){.start = made->start.object, .type = type});
    note_allocation(made);
}

void object_retain(const char *call, const void *object)
{
    if (!call || !is_accounted_for(object))
        return;
    check_retain(call, (uintptr_t)object);
    handle_retain(object);
}

void object_release(const char *call, const void *object, const family *by)
{
    if (!call || !is_accounted_for(object))
        return;
    const handle_type type = handle_release(object).type;
    const bool is_svm = type == HANDLE_COARSE_SVM || type == HANDLE_FINE_SVM;
    check_free(call, is_svm ? at_address(object) : (place){(uintptr_t)object, 0}, by,
               FREE_AFTER_ALL, 0);
}

void object_use(const char *call, const void *object)
{
    if (call && is_accounted_for(object))
        check_use(call, (place){(uintptr_t)object, 0});
}
