// expect: host-pointer-on-device
// only warnings
// The kernels are in another file, so it is not known whether they follow the pointer.
struct row {
    int count;
    float *cells;
};

void send(row *device, float *cells)
{
    row host = {4, cells};
#ifndef FIXED
    host.cells = new float[4];
#endif
    cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice); // <- here
}
