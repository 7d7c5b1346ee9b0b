/* What the CUDA back end offers to the layers above. */
#ifndef FY_CUDA_H
#define FY_CUDA_H

#include "backend/backend.h"

extern const fy_backend fy_cuda_backend;

struct CUstream_st;
ferry_status fy_cuda_attach(struct CUstream_st *stream, fy_driver **driver);
struct CUstream_st *fy_cuda_stream(fy_driver *driver);

#endif
