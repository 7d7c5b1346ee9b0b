// Structs with pointers that their kernels do not follow. ferry check must find nothing.
#include "../program.h"

struct Field {
    const char *name;
    int *twin, *cells, *scratch;
};

__global__ void prepare(const Field *field)
{
    *field->scratch = 1;
}

__global__ void finish(const Field *field)
{
    *field->cells = 2;
}

__global__ void prepare_copy(Field field)
{
    *field.scratch = 3;
}

__global__ void finish_copy(Field field, const char *)
{
    *field.cells = 4;
}

int main()
{
    open_device();
    const Field field = {"pressure", (int *)malloc(sizeof(int)), new_ints(1), new_ints(1)};
    Field *on_device = upload(field);
    prepare<<<1, 1>>>(on_device);
    prepare_copy<<<1, 1>>>(field);
    CHECK(cudaFree(field.scratch));
    finish<<<1, 1>>>(on_device);
    finish_copy<<<1, 1>>>(field, field.name);
    CHECK(cudaMemcpy(field.twin, field.cells, sizeof(int), cudaMemcpyDeviceToHost));
    EXPECT(*field.twin == 4);
    CHECK(cudaFree(on_device));
    CHECK(cudaFree(field.cells));
    free(field.twin);
    return failed;
}
