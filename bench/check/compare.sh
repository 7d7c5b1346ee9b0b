#!/bin/sh
# Prints how much ferry check and compute-sanitizer slow four kinds of CUDA program, and whether
# ferry check's memory grows. Fails if a program does, or if ferry check finds an error.
set -eu

if [ $# -ne 1 ] && [ "$#,${2-}" != 2,--targets ]; then
    echo "usage: compare.sh BUILD_FOLDER [--targets]" >&2
    exit 2
fi
ferry=$1/bin/ferry workloads=$1/bench/check/ferry_bench_check

times=$(mktemp)
trap 'rm -f "$times"' EXIT
trap 'cat "$times"; exit 1' INT TERM

# within SECONDS COMMAND...
within() {
    timeout --kill-after 2 "$@" && return
    echo "failed with status $?, where 124 or 137 means over $1 s: $*" >&2
    return 1
}

if ! { within 15 "$workloads" && within 15 "$ferry" check -- "$workloads"; } >>"$times"; then
    cat "$times"
    exit 1
fi
within 15 compute-sanitizer "$workloads" >>"$times" || :

awk -v targets=$(($# == 2)) '
    $1 == "time" {
        if (!runs[$2]++) names[++count] = $2
        limit[$2] = $3
        seconds[$2, runs[$2]] = $4
    }
    END {
        printf "%-14s %9s %12s %18s\n", "program", "alone", "ferry check", "compute-sanitizer"
        for (i = 1; i <= count; i++) {
            name = names[i]
            alone = seconds[name, 1]
            ours = seconds[name, 2] / alone
            theirs = runs[name] == 3 ? sprintf("%.2fx", seconds[name, 3] / alone) : "-"
            printf "%-14s %6.2f ms %11.2fx %18s", name, alone * 1000, ours, theirs
            if (targets) printf "  at most %gx: %s", limit[name], ours <= limit[name] ? "met" : "MISSED"
            print ""
        }
    }' "$times"
within 40 "$ferry" check -- "$workloads" memory
