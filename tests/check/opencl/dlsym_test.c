/* A program without OpenCL must get the same answers from dlsym under ferry check as without it. */
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    /* The preloaded library has dlsym, and comes next after the program but not after itself. */
    if (dlsym(RTLD_NEXT, "dlsym") != dlsym(RTLD_DEFAULT, "dlsym"))
        return puts("RTLD_NEXT does not start from the caller"), 1;
    if (dlsym(RTLD_DEFAULT, "clCreateBuffer") || !dlerror())
        return puts("RTLD_DEFAULT finds OpenCL, or gives no reason"), 1;
    if (dlsym(dlopen(NULL, RTLD_NOW), "clCreateBuffer") || !dlerror())
        return puts("the program's own handle finds OpenCL, or gives no reason"), 1;
    puts("dlsym is unchanged");
    return 0;
}
