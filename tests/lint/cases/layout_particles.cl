struct particle {
    float mass;
};

kernel void grow(global struct particle *p) { p->mass *= 2; }
