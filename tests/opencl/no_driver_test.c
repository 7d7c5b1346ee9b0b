/* With no usable OpenCL. The argument is what the error must mention. */
#include <ferry_opencl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const ferry_device *device = ferry_open("opencl");
    puts(ferry_last_error());
    return argc != 2 || device || ferry_last_status() != FERRY_ERROR_NO_DRIVER ||
           !strstr(ferry_last_error(), argv[1]);
}
