#!/usr/bin/env bash
# Builds, tests and measures on a machine with a GPU. Installs nothing, and needs no network.
#
# usage: gpu.sh [STEP]...
#
# With no step named, it runs those in `usual`, below. `tenfold` and `huge` take much memory, and
# run only if named. A step that reaches its time limit is stopped, and its log keeps the output so
# far. A benchmark leaves a CSV file beside its log, for scripts/chart.py.
#
#   FERRY_LOGS        folder for each step's log (default: the build folder's logs/)
#   FERRY_DEPS        prefix that holds cmocka, cJSON and pkg-config, where the system lacks them
#   FERRY_BUILD       build folder (default: build/gpu)
#   FERRY_SECONDS     each step's time limit (default: `limits`, below)
#   FERRY_BENCH_ARGS  passed to ferry_bench, such as "--targets" or "--threads 8 tree"
set -uo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=${FERRY_BUILD:-$root/build/gpu}
logs=${FERRY_LOGS:-$build/logs}
jobs=$(nproc)
usual=(build test sanitize shapes first cliffs steps cpp trip calls memory opencl check mpi)
declare -A limits=([build]=200 [test]=200 [sanitize]=180 [shapes]=200 [opencl]=180 [check]=150
    [mpi]=150 [tenfold]=300 [huge]=180)
ctest=(ctest --test-dir "$build" -j "$jobs" --output-on-failure --no-tests=error --timeout 120)

# It would add drivers to those that each test chooses by OCL_ICD_VENDORS.
unset OCL_ICD_FILENAMES

PATH=$PATH:${CUDA_PATH:-/usr/local/cuda}/bin
if [[ -n ${FERRY_DEPS-} ]]; then
    deps=$(cd "$FERRY_DEPS" && pwd) || exit 2
    PATH=$PATH:$deps/bin
    export PKG_CONFIG_PATH=$deps/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$deps/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi

# Runs a command in what is left of the step's time. timeout leads a process group, so that it can
# stop the command's children too, and the terminal's signals have to be passed on to it.
limited() {
    local status=124
    if ((SECONDS < limit)); then
        timeout --kill-after 3 $((limit - SECONDS)) "$@" &
        trap 'kill $!; exit 130' INT TERM
        wait $!
        status=$?
    fi
    ((status == 0 || SECONDS < limit)) || echo "STOPPED at the limit of $limit s: $*"
    return $status
}

# usage: measure NAME COMMAND [ARGUMENT]...
measure() {
    local arguments
    read -ra arguments <<<"${FERRY_BENCH_ARGS-}"
    limited "$build/bench/ferry_bench" --device cuda --csv "$logs/$1.csv" "${@:2}" "${arguments[@]}"
}

# Keeps going after an error, so that one run shows them all.
step_build() {
    limited nvidia-smi --list-gpus && nvcc --version &&
        limited cmake -S "$root" -B "$build" -G Ninja \
            -DFERRY_BUILD_TOOLS=ON -DFERRY_BUILD_TESTS=ON -DFERRY_BUILD_EXAMPLES=ON -DFERRY_BUILD_BENCH=ON &&
        limited cmake --build "$build" -j "$jobs" -- -k 0
}

# Here a GPU test that skips itself has failed. Inputs are short, since processes that share a GPU
# take turns of milliseconds at each wait.
run_gpu_tests() {
    FERRY_TEST_SHORT=1 limited "${ctest[@]}" "$@" | tee "$build/gpu-tests.txt" &&
        ! grep -q '(Skipped)' "$build/gpu-tests.txt"
}

step_test() {
    local status=0
    run_gpu_tests --label-regex gpu --label-exclude 'check|opencl' --exclude-regex '^mpi' || status=1
    FERRY_TEST_SHORT=1 limited "${ctest[@]}" --label-exclude 'check|gpu|opencl|package' && ((status == 0))
}

# Tests labelled destructive provoke driver errors on purpose. The benchmarks' many waits would
# hold up all the others.
step_sanitize() {
    FERRY_TEST_SHORT=1 limited compute-sanitizer --target-processes all --error-exitcode 1 \
        "${ctest[@]}" --label-regex gpu --label-exclude 'check|destructive|long|opencl' \
        --exclude-regex '^(mpi|bench)'
}

step_shapes() {
    measure shapes shapes --threads 1,2,4,8,all --sizes 1000,0.01x,0.1x,1x
}

step_tenfold() {
    measure tenfold shapes --threads all --sizes 10x
}

step_first() {
    measure first first
}

step_cliffs() {
    measure cliffs cliffs --threads 1,all
}

step_steps() {
    measure steps steps
}

step_cpp() {
    measure cpp cpp --threads 1,2,4,all
}

step_trip() {
    measure trip trip
}

step_calls() {
    measure calls calls
}

step_memory() {
    measure memory memory
}

# The build has made the folder that offers NVIDIA's driver and no other.
step_opencl() {
    local status=0
    run_gpu_tests --label-regex gpu --label-regex opencl || status=1
    OCL_ICD_VENDORS=$build/vendors/nvidia/ measure opencl opencl || status=1
    OCL_ICD_VENDORS=$build/vendors/nvidia/ measure opencl-calls calls --device opencl &&
        ((status == 0))
}

# Shows only the start and the verdict of each failing test. All of it is in check-tests.log.
step_check() {
    local status=0
    run_gpu_tests --label-regex check --exclude-regex '^mpi' >"$logs/check-tests.log" 2>&1 || status=1
    awk '
        /^ *Start +[0-9]+: / || /^$/ { next }
        / Test +#[0-9]+: / { lines = 0; failed = !/ Passed /; sub(/\.\.+/, "") }
        /^STOPPED|tests passed/ { failed = 0; print }
        !failed { next }
        ++lines <= 5 { print substr($0, 1, 200); next }
        /^(FAILED|The faulty build)/ { print substr($0, 1, 400) }
    ' "$logs/check-tests.log"
    limited "$root/bench/check/compare.sh" "$build" && ((status == 0))
}

step_mpi() {
    local status=0 ranks
    run_gpu_tests --label-regex gpu --tests-regex '^mpi' || status=1
    for ranks in 1 4 8; do
        limited timeout --foreground 30 "$root/scripts/mpirun-here.sh" $ranks \
            "$build/bench/ferry_bench" mpi --device cuda --csv "$logs/mpi-$ranks.csv" || status=1
    done
    ((status == 0))
}

# An image of more than 4 GiB.
step_huge() {
    measure huge shapes --threads all --sizes 18x jagged
}

steps=("$@")
((${#steps[@]})) || steps=("${usual[@]}")
for step in "${steps[@]}"; do
    if ! declare -F "step_$step" >/dev/null; then
        echo "error: no such step: $step. There are: ${usual[*]} tenfold huge" >&2
        exit 2
    fi
done
mkdir -p "$logs" || exit 2

# The tests in a log of ctest's that started and did not end.
unfinished() {
    awk '
        /^ *Start +[0-9]+: / { running[$3] }
        / Test +#[0-9]+: / { delete running[$4] }
        END { for (name in running) print "unfinished: " name }
    ' "$@"
}

# At once, so that a run which is cut short has shown the steps before.
show() {
    local log=$logs/$1.log
    case $1,$2 in
    check,*) cat "$log" && unfinished "$logs/check-tests.log" ;;
    opencl,*) tail -n 140 "$log" ;;
    build,passed | test,passed | sanitize,passed) ;;
    build,* | test,* | sanitize,*)
        grep -E '\*\*\*|: failed: |^  (ferry|CUDA): |^FAILED: ' "$log" | head -n 25 | cut -c 1-200
        tail -n 15 "$log" | cut -c 1-200
        ;;
    *) cat "$log" ;;
    esac
    unfinished "$log"
}

failed=0
summary=
for step in "${steps[@]}"; do
    echo "== $step"
    SECONDS=0
    limit=${FERRY_SECONDS:-${limits[$step]-120}}
    outcome=passed
    "step_$step" >"$logs/$step.log" 2>&1 || outcome=FAILED
    summary+=$(printf '%-9s %s %4d s' "$step" $outcome $SECONDS)$'\n'
    show "$step" $outcome
    [[ $outcome == passed ]] || failed=1
done

printf '\n%sLogs are in %s\n' "$summary" "$logs"
((failed == 0))
