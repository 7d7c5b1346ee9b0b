#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

int check_main(int argc, char **argv);

#endif
