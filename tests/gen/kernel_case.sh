#!/bin/sh
# Runs a kernel that uses generated declarations, and has the host check what it did.
# usage: kernel_case.sh features | no_double | random SEED...
set -eu
# shellcheck source=tests/gen/common.sh
. "$TOP/tests/gen/common.sh"

# run_case HOST_SOURCE COMPILER_FLAG... < KERNEL
run_case() {
    compile -shared -fPIC -I"$TOP/tests" -I"$TOP/tests/gen" -I"$TOP/examples" -o case.so "$@"
    "$RUN_CASE" ./case.so
}

# The host sends with the descriptions that ferry guessed, so those are tested too.
features() {
    accepted "$cases/everything.h" >features_types.h
    "$FERRY" gen --opencl "$cases/everything.h" >first.cl
    "$FERRY" gen --opencl "$cases/second.h" >second.cl
    cat first.cl second.cl first.cl "$cases/features.cl" | sed "$1" | run_case "$cases/features.c"
}

case $1 in
features)
    features ''
    ;;
no_double)
    features 's/^#ifdef cl_khr_fp64/#if 0/'
    ;;
random)
    shift
    for seed; do
        echo "Seed $seed"
        for ending in h c cl; do
            "$RANDOM_STRUCTS" "$seed" $ending >"random.$ending"
        done
        "$FERRY" gen --opencl random.h >random.cl.h
        sed '/"see.h"/d' random.cl | cat random.cl.h "$cases/see.h" - |
            run_case random.c -include random.h -w -Wno-packed-bitfield-compat -Wno-psabi
    done
    ;;
*)
    fail "there is no case $1"
    ;;
esac
