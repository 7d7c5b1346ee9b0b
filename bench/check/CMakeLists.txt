# What compare.sh times.
if(FERRY_HAVE_CUDA AND TARGET ferry-check-cuda)
    add_executable(ferry_bench_check workloads.cu ../stopwatch.c)
    target_include_directories(ferry_bench_check PRIVATE ..)
    target_compile_definitions(ferry_bench_check PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
    ferry_strict(ferry_bench_check)
endif()
