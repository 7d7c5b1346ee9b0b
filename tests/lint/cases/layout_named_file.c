// expect: layout-mismatch
// The kernel is in a file that the host names.
const char *path = "kernels/layout_particles.cl";

struct particle {
#ifdef FIXED
    float mass;
#else
    double mass; // <- here
#endif
};
