// expect: use-after-free
// A table grows into a new block, and the device's struct keeps the old one.
#include "../program.h"

struct Table {
    int *cells;
    int count;
};

__global__ void clear(Table *table)
{
    table->cells[table->count - 1] = 0;
}

int main()
{
    open_device();
    Table table = {new_ints(8), 8};
    Table *on_device = upload(table);
    clear<<<1, 1>>>(on_device);
    int *old = table.cells;
    table = {new_ints(16), 16};
    CHECK(cudaFree(old));
#ifdef FIXED
    CHECK(cudaMemcpy(on_device, &table, sizeof table, cudaMemcpyHostToDevice));
#endif
    clear<<<1, 1>>>(on_device); // <- here
    CHECK(cudaFree(on_device));
    CHECK(cudaFree(table.cells));
    return failed;
}
