#include "steps.h"

int main(void)
{
    const int failures = frees_tests() + transfers_tests() + mappings_tests() + launches_tests() +
                         suspects_tests() + refusals_tests() + order_tests() + scale_tests();
    return failures != 0;
}
