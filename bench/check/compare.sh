#!/bin/sh
# Prints how much ferry check and compute-sanitizer slow four kinds of CUDA program, and whether
# ferry check's memory grows. Fails if a program does, or if ferry check finds an error.
set -eu

if [ $# -ne 1 ]; then
    echo "usage: compare.sh BUILD_FOLDER" >&2
    exit 2
fi
ferry=$1/bin/ferry workloads=$1/bench/check/ferry_bench_check

alone=$("$workloads")
checked=$("$ferry" check -- "$workloads")
sanitized=$(timeout 15 compute-sanitizer "$workloads") || echo "compute-sanitizer failed" >&2

printf '%s\n' "$alone" "$checked" "$sanitized" | awk '
    $1 == "time" {
        if (!runs[$2]++) names[++count] = $2
        limit[$2] = $3
        seconds[$2, runs[$2]] = $4
    }
    END {
        printf "%-14s %9s %12s %6s %-7s %17s\n",
            "program", "alone", "ferry check", "limit", "", "compute-sanitizer"
        for (i = 1; i <= count; i++) {
            name = names[i]
            alone = seconds[name, 1]
            ours = seconds[name, 2] / alone
            theirs = runs[name] == 3 ? sprintf("%.2fx", seconds[name, 3] / alone) : "-"
            printf "%-14s %6.2f ms %11.2fx %5gx %-7s %17s\n", name, alone * 1000, ours,
                limit[name], ours <= limit[name] ? "met" : "MISSED", theirs
        }
    }'
"$ferry" check -- "$workloads" memory
