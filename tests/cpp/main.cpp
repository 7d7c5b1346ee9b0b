#include "test.hpp"

const ferry::device &cpu()
{
    static const ferry::device opened("cpu");
    return opened;
}

void expect_error(const ferry::error &caught, ferry_status expected,
                  std::initializer_list<std::string> texts, const char *file, int line)
{
    bool is_right = caught.status() == expected;
    for (const std::string &text : texts)
        is_right = is_right && strstr(caught.what(), text.c_str());
    if (is_right)
        return;
    print_error("%s: %s\n", ferry_status_name(caught.status()), caught.what());
    _fail(file, line);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = topic_aggregates() + topic_containers() + topic_describe() +
                         topic_derived() + topic_nestings();
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
