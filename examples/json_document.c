/* A document that the cJSON library parsed and owns goes to the device. A kernel changes its
 * numbers, strings and links, and it comes back into the same nodes.
 *
 *     json_document [FILE]
 */
#include "json_input.h"
#include "json_type.h"
#include "kernel.h"

/* One thread takes each array or object. The document itself is the first. */
struct job {
    cJSON **parents;
    size_t count;
};

FERRY_TYPE(job, struct job, job)
{
    FERRY_ARRAY(job->parents, job->count);
    for (size_t i = 0; i < job->count; i++)
        FERRY_ONE(job->parents[i], json);
}

SHARED void capitalise(char *text)
{
    for (; *text; text++)
        if (*text >= 'a' && *text <= 'z')
            *text = (char)(*text - 'a' + 'A');
}

/* In cJSON the first child's `prev` is the last child. */
SHARED void rotate_children(cJSON *parent)
{
    cJSON *first = parent->child;
    if (first && first->next) {
        parent->child = first->next;
        first->prev->next = first;
        first->next = NULL;
    }
}

KERNEL(edit, struct job, job, i)
{
    cJSON *parent = job->parents[i];
    for (cJSON *item = parent->child; item; item = item->next) {
        item->valuedouble /= 2;
        item->valueint /= 2;
        if (item->valuestring)
            capitalise(item->valuestring);
    }
    if (parent->type == cJSON_Array)
        rotate_children(parent);
}

static struct job plan(cJSON *document)
{
    size_t room = 1;
    struct job job = {(cJSON **)require_memory(malloc(sizeof(cJSON *))), 1};
    job.parents[0] = document;
    for (size_t i = 0; i < job.count; i++) {
        for (cJSON *item = job.parents[i]->child; item; item = item->next) {
            if (job.count == room) {
                room *= 2;
                job.parents = (cJSON **)require_memory(realloc(job.parents, room * sizeof item));
            }
            if (item->child)
                job.parents[job.count++] = item;
        }
    }
    return job;
}

static char *show(const char *label, const cJSON *document)
{
    char *text = (char *)require_memory(cJSON_PrintUnformatted(document));
    printf("%-8s %.80s%s\n", label, text, strlen(text) > 80 ? "..." : "");
    return text;
}

/* What the device should make of the document: the same edit, of a copy on the host. */
static char *expected_text(const cJSON *document)
{
    cJSON *copy = (cJSON *)require_memory(cJSON_Duplicate(document, true));
    struct job job = plan(copy);
    LAUNCH(NULL, edit, &job, job.count);
    char *text = (char *)require_memory(cJSON_PrintUnformatted(copy));
    free(job.parents);
    cJSON_Delete(copy);
    return text;
}

int main(int argc, char **argv)
{
    require(argc <= 2, "usage: json_document [FILE]");
    ferry_device *device = open_example_device();
    cJSON *document = load_json(argv[1], SAMPLE_NODES);
    struct job job = plan(document);
    char *expected = expected_text(document);
    cJSON_free(show("Before:", document));

    ferry_mirror *mirror = require_sent(ferry_send(device, &job, job));
    printf("Sent %zu bytes. A kernel halves numbers, capitalises strings and rotates arrays.\n",
           ferry_mirror_footprint(mirror).device_bytes);
    LAUNCH(device, edit, ferry_root(mirror), job.count);
    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    char *result = show("After:", document);
    require(strcmp(result, expected) == 0, "the document differs from one edited on the host");
    puts("The original nodes now match a copy that was edited on the host.");

    cJSON_free(result);
    cJSON_free(expected);
    free(job.parents);
    cJSON_Delete(document);
    return 0;
}
