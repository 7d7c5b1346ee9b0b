#ifndef TESTS_GPU_CASES_H
#define TESTS_GPU_CASES_H

// clang-format off
// These provoke no driver error, and run in this order in one process.
#define CALM_CASES(X) \
    X(where) X(ordering) X(per_thread_stream) X(capture) X(context) X(device_pointer) X(overlap) \
    X(reuse) X(pinned_byte) X(copies) X(eight_threads) X(green_context)

// Each of these needs a process to itself, and is named in CMakeLists.txt.
#define LONE_CASES(X) \
    X(implicit_capture) X(too_much) X(full_card) X(reset) X(fault) X(forgotten_pointer) X(soak) \
    X(exit_from_main) X(exit_from_thread) X(close_before_cudart) X(close_after_cudart)
// clang-format on

#define DECLARE_CASE(name) void name();
CALM_CASES(DECLARE_CASE)
LONE_CASES(DECLARE_CASE)

#endif
