# The CUDA back end on a real GPU.

add_executable(cuda_gpu_test
    main.cu workload.cu
    capture.cu exit.cu full_card.cu loss.cu memory.cu ordering.cu soak.cu threads.cu)
target_link_libraries(cuda_gpu_test PRIVATE ferry::ferry Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(cuda_gpu_test PRIVATE ..)
ferry_strict(cuda_gpu_test)

# Any further arguments are test properties.
function(ferry_gpu_case case labels)
    add_test(NAME cuda_gpu_${case} COMMAND cuda_gpu_test ${case})
    set_tests_properties(cuda_gpu_${case} PROPERTIES
        LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 60 ${ARGN})
endfunction()

add_test(NAME cuda_gpu COMMAND cuda_gpu_test)
set_tests_properties(cuda_gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)

ferry_gpu_case(soak "gpu;long" RUN_SERIAL ON)

# Destructive cases provoke driver errors. A fault or a full card can stall other processes.
ferry_gpu_case(implicit_capture "gpu;destructive")
foreach(case too_much full_card reset fault forgotten_pointer)
    ferry_gpu_case(${case} "gpu;destructive" RUN_SERIAL ON)
endforeach()

set(left "22 bytes on cuda:0 was never freed.*")
foreach(case exit_from_main exit_from_thread)
    ferry_gpu_case(${case} "gpu;destructive" ENVIRONMENT FERRY_LEAKS=1
        PASS_REGULAR_EXPRESSION "${left}${left}" FAIL_REGULAR_EXPRESSION ": failed: ")
endforeach()
foreach(case close_before_cudart close_after_cudart)
    ferry_gpu_case(${case} "gpu;destructive" PASS_REGULAR_EXPRESSION "closed at exit")
endforeach()
