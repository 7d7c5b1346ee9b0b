// The tests of ferry.hpp run on the cpu device, whose memory they read and write as a kernel would.
#ifndef TESTS_CPP_TEST_HPP
#define TESTS_CPP_TEST_HPP

#include <ferry.hpp>

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

#define TEST(name) static void name(void ** /*state*/)
#define CASE(name) cmocka_unit_test(name)

#define TOPIC(name, ...)                                                    \
    int topic_##name()                                                      \
    {                                                                       \
        const CMUnitTest cases[] = {__VA_ARGS__};                           \
        return cmocka_run_group_tests_name(#name, cases, nullptr, nullptr); \
    }

int topic_aggregates();
int topic_containers();
int topic_derived();
int topic_describe();
int topic_nestings();

const ferry::device &cpu();

// A host pointer would work on the cpu device too, so each one is tested for being translated.
#define assert_sent(mirror, pointer) assert_non_null(ferry_on_host((mirror).get(), pointer))

// The statement throws a ferry::error with this status, whose message has each of these texts.
#define assert_throws(statement, expected, ...)                            \
    do {                                                                   \
        ferry::error caught(FERRY_OK, "nothing was thrown");               \
        try {                                                              \
            (void)(statement);                                             \
        } catch (const ferry::error &thrown) {                             \
            caught = thrown;                                               \
        }                                                                  \
        expect_error(caught, expected, {__VA_ARGS__}, __FILE__, __LINE__); \
    } while (false)

void expect_error(const ferry::error &caught, ferry_status expected,
                  std::initializer_list<std::string> texts, const char *file, int line);

template <class String> String text_of(const String &on_device)
{
    const auto characters = ferry::view(on_device);
    return {characters.begin(), characters.end()};
}

// What a kernel does when it assigns a container.
template <class T> void copy_bytes(T &to, const T &from)
{
    memcpy(static_cast<void *>(&to), static_cast<const void *>(&from), sizeof(T));
}

constexpr const char *long_text = "a text that is too long to be kept inside its string";

#endif
