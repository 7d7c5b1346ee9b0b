/* Stands in for Microsoft's header, as far as ferry's use it. */
#include <stddef.h>

#ifdef __cplusplus
extern "C"
#endif
    void *
    memcpy(void *to, const void *from, size_t size);
