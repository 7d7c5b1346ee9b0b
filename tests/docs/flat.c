/* The cookbook's recipes for arrays, and for pointers that are not followed. */
#include "recipe.h"

#include "cookbook.a-bare-array-of-pointers.inc"
#include "cookbook.begin-end-and-capacity.inc"
#include "cookbook.csr-matrix.inc"
#include "cookbook.device-pointers.inc"
#include "cookbook.files-and-functions.inc"
#include "cookbook.flexible-array-member.inc"
#include "cookbook.jagged-rows.inc"
#include "cookbook.scratch-and-spare-slots.inc"
#include "cookbook.strings.inc"

KERNEL(respell, struct person, person, i)
{
    person->surname[i] = person->title[0];
    person->initials[1] = person->name[4];
}

static void send_strings(ferry_device *device)
{
    static char name[] = "Ada Byron";
    static struct person person = {name, "Lady", name + 4, "AB"};
    ROUND_TRIP(device, ferry_send(device, &person, person), respell, !strcmp(name, "Ada Lyron"));
    EXPECT(!strcmp(person.initials, "AL"));
}

KERNEL(number_rows, struct matrix, matrix, i)
{
    for (size_t row = i; row < matrix->count; row++)
        for (size_t column = 0; column < matrix->lengths[row]; column++)
            matrix->rows[row][column] = (float)(row + 1);
}

static void send_jagged_rows(ferry_device *device)
{
    static size_t lengths[] = {1, 0, 3};
    static float first[1], last[3], *rows[] = {first, NULL, last};
    static struct matrix matrix = {3, lengths, rows};
    ROUND_TRIP(device, ferry_send(device, &matrix, matrix), number_rows, last[2] == 3);
    EXPECT(first[0] == 1);
}

KERNEL(fill_up, struct vector, vector, i)
{
    while (vector->end != vector->capacity)
        *vector->end++ = vector->begin[i];
}

static void send_vector(ferry_device *device)
{
    static int room[4] = {9};
    static struct vector vector = {room, room + 1, room + 4};
    ROUND_TRIP(device, ferry_send(device, &vector, vector), fill_up, room[3] == 9);
    EXPECT(vector.end == room + 4);
}

KERNEL(forward, struct packet, packet, i)
{
    packet[i].next->bytes[packet->next->length - 1] = packet->bytes[packet->length - 1];
}

static struct packet *make_packet(size_t length, struct packet *next)
{
    struct packet *packet = (struct packet *)require_memory(calloc(1, sizeof *packet + length));
    packet->next = next;
    packet->length = length;
    return packet;
}

static void send_flexible_array(ferry_device *device)
{
    struct packet *second = make_packet(100, NULL);
    struct packet *first = make_packet(3, second);
    first->bytes[2] = 7;
    ROUND_TRIP(device, ferry_send(device, first, packet), forward, second->bytes[99] == 7);
    free(first);
    free(second);
}

KERNEL(scale_second_row, struct csr, matrix, i)
{
    for (int k = matrix->row_starts[i + 1]; k < matrix->row_starts[i + 2]; k++)
        matrix->values[k] *= matrix->columns[k];
}

static void send_sparse_matrix(ferry_device *device)
{
    static int rows = 2, row_starts[] = {0, 1, 3}, columns[] = {0, 2, 5};
    static double values[] = {1, 2, 3};
    static struct csr matrix = {row_starts, columns, values};
    ROUND_TRIP(device, send_csr(device, &matrix, &rows), scale_second_row, values[2] == 15);
    EXPECT(values[0] == 1 && values[1] == 4);
}

KERNEL(add_rows, float *, rows, i)
{
    rows[1][2] += rows[i][2];
}

static void send_bare_rows(ferry_device *device)
{
    static int width = 3;
    static float first[] = {1, 2, 3}, second[] = {4, 5, 6}, *rows[] = {first, second};
    ROUND_TRIP(device, send_rows(device, rows, 2, &width), add_rows, second[2] == 9);
}

SHARED float twice(float level)
{
    return 2 * level;
}

static float host_only(float level)
{
    return -level;
}

KERNEL(locate_twice, curve *, address, i)
{
    address[i] = twice;
}

KERNEL(run_filter, struct filter, filter, i)
{
    if (filter[i].log)
        filter->level = filter->apply(filter->level);
}

static void send_file_and_function(ferry_device *device)
{
    curve **stored = (curve **)require_made(ferry_alloc(device, curve *, 1));
    curve *on_device = NULL;
    LAUNCH(device, locate_twice, stored, 1);
    require_ok(ferry_copy(&on_device, stored, sizeof on_device));
    require_ok(ferry_free(stored));

    static struct filter filter = {NULL, host_only, 21};
    filter.log = stderr;
    const ferry_send_options options = {&on_device, 0, 0};
    ROUND_TRIP(device, ferry_send_with(device, &filter, filter, 1, &options), run_filter,
               filter.level == 42);
    EXPECT(filter.log == stderr && filter.apply == host_only);
}

KERNEL(train, struct layer, layer, i)
{
    layer->weights[i] = 2;
    ((float *)layer->biases)[i] = 3;
    layer->weights++;
}

static void send_device_pointers(ferry_device *device)
{
    float *block = (float *)require_made(ferry_alloc(device, float, 2));
    static struct layer layer;
    layer.weights = block;
    layer.biases = (uintptr_t)(block + 1);
    ROUND_TRIP(device, ferry_send(device, &layer, layer), train, layer.weights == block + 1);

    float trained[2];
    require_ok(ferry_copy(trained, block, sizeof trained));
    EXPECT(trained[0] == 2 && trained[1] == 3);
    require_ok(ferry_free(block));
}

KERNEL(stack_up, struct job, job, i)
{
    for (size_t n = i; n < job->count; n++) {
        job->sums[n] += 1 + (n ? job->sums[n - 1] : 0);
        job->spares[n].value = job->sums[n];
        job->spares[n].next = job->result;
        job->result = &job->spares[n];
    }
}

static void send_scratch_and_spares(ferry_device *device)
{
    static struct cell spares[3], stale;
    static struct job job = {3, NULL, spares, &stale};
    ROUND_TRIP(device, ferry_send(device, &job, job), stack_up, job.result == &spares[2]);
    EXPECT(spares[2].value == 3 && spares[2].next == &spares[1] && !spares[0].next && !job.sums);
}

int main(void)
{
    ferry_device *device = open_example_device();
    send_strings(device);
    send_jagged_rows(device);
    send_vector(device);
    send_flexible_array(device);
    send_sparse_matrix(device);
    send_bare_rows(device);
    send_file_and_function(device);
    send_device_pointers(device);
    send_scratch_and_spares(device);
    require_ok(ferry_close(device));
    return 0;
}
