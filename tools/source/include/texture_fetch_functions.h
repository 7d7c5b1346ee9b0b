/* clang's CUDA wrapper includes this, which a toolkit may lack. Nothing of it is needed. */
