ferry_program(ferry_bench
    KERNELS digest.c raw.c
    SOURCES main.c measure.c report.c workload.c hash_table.c jagged.c json.c nodes.c scene.c)
target_compile_definitions(ferry_bench PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
ferry_program_test(bench.quick ferry_bench --quick)
