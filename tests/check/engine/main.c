#include "steps.h"

int main(void)
{
    return frees_tests() + transfers_tests() + launches_tests() + order_tests() + scale_tests() !=
           0;
}
