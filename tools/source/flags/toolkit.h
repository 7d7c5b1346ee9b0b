/* Where the headers are that compilers find without being told. The caller frees each path. */
#ifndef TOOLS_FLAGS_TOOLKIT_H
#define TOOLS_FLAGS_TOOLKIT_H

#include <stdbool.h>

bool is_cuda_toolkit(const char *folder);

/* The first of: `named`, which may be NULL; CUDA_PATH; CUDA_HOME; the toolkit of the nvcc on the
 * PATH; /usr/local/cuda. */
char *cuda_toolkit(const char *named);

/* The toolkit that this nvcc belongs to, or NULL if it has no headers. */
char *cuda_toolkit_of(const char *nvcc);

/* The folder of the newest gcc's own headers, or NULL. */
char *gcc_headers(void);

#endif
