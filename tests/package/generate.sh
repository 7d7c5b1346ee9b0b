#!/usr/bin/env bash
# ferry_generate_opencl must follow its headers, and run only when one has changed.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
cp -R "$here/generated" "kernel project"
cd "kernel project"
output=out/kernels/shape.cl.h

# The clock of a file system may not have moved since the last build.
rewrite() {
    printf '%s\n' "${@:2}" >"$1"
    while [[ -e $output && ! $1 -nt $output ]]; do touch "$1"; done
}

rewrite point.h 'struct point { float x[AXES]; };'
rewrite shape.h '#include "point.h"' 'struct shape { struct point *at; };' 'struct spare { int i; };'
"$CMAKE" -S . -B out -DCMAKE_PREFIX_PATH="$prefix"
expect 0 Generating "$CMAKE" --build out
expect 0 'x\[3\]' cat $output
expect 1 '^$' grep spare $output
[[ $("$CMAKE" --build out) != *Generating* ]] || fail "it ran though nothing had changed"

rewrite point.h 'struct point { float weight; };'
"$CMAKE" --build out
expect 0 weight cat $output

rewrite shape.h 'struct shape {'
for attempt in first second; do
    if "$CMAKE" --build out; then fail "the $attempt build of a broken header passed"; fi
done

rewrite shape.h 'struct shape { int corners; };'
"$CMAKE" --build out
expect 0 corners cat $output
