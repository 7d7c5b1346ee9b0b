# shellcheck shell=sh
# For scripts whose first argument is the ferry command.

ferry=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out

fail() {
    echo "FAILED: $*"
    cat "$out"
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

needs_toolkit() {
    [ -f "${CUDA_PATH:-${CUDA_HOME:-/usr/local/cuda}}/include/cuda_runtime.h" ] ||
        skip 'there is no CUDA toolkit'
}

# exits STATUS ARGUMENT...
exits() {
    wanted=$1 status=0
    shift
    "$ferry" lint "$@" >"$out" 2>&1 || status=$?
    [ "$status" -eq "$wanted" ] || fail "status $status, not $wanted, from: $*"
}

says() {
    for text in "$@"; do
        grep -qF -- "$text" "$out" || fail "it does not say: $text"
    done
}

# Prints FILE:LINE:KIND for each finding.
findings() {
    sed -nE 's/^([^:]*:[0-9]+):[0-9]+: (error|warning): .*\[([a-z-]+)\]$/\1:\3/p' "$out"
}

# finds FILE:LINE:KIND...
finds() {
    [ "$(findings)" = "$(printf '%s\n' "$@")" ] || fail "the findings are not: $*"
}
