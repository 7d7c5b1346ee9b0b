#include "info/info.h"
int info_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    give_up("not written yet");
}
