#!/bin/sh
# usage: cases.sh CASE FERRY LIBRARY SUBJECT SUBJECT_WITHOUT_DEBUG_INFO
# shellcheck disable=SC2016 # single quotes are for the inner shells
set -eu
case=$1 ferry=$2 library=$3 subject=$4 bare_subject=$5
source=$(cd "$(dirname "$0")" && pwd)/subject.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$subject" >out || exit 77

fail() {
    echo "FAILED: $*"
    cat err
    exit 1
}

# check STATUS ARGUMENT...
check() {
    wanted=$1 status=0
    shift
    "$ferry" check "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "ferry check $* gave $status, not $wanted"
}

# has PATTERN [FILE]
has() { grep -q -e "$1" "${2-err}" || fail "no '$1' in ${2-err}"; }
lacks() { ! grep -q -e "$1" "${2-err}" || fail "'$1' in ${2-err}"; }
place() { echo "subject.c:$(grep -n -F "/* the $1 */" "$source" | cut -d: -f1)"; }

passes_through() {
    check 0 "$subject" keep
    has '^ferry: 0 errors and 0 warnings in [1-9][0-9]* GPU calls$'
    [ "$(cat out)" = running ] || fail "the output changed"
    check 7 -- "$subject" --json fail
    echo words | LD_PRELOAD=libm.so.6 check 0 sh -c 'cat; echo "$LD_PRELOAD"; "$0"' "$subject"
    has '^words$' out
    has ':libm.so.6$' out
}

locates() {
    check 1 "$subject" leak fail
    has "$(place leak): error: .*\[leak\]"
    has 'note: called from main'
    lacks ' -g '
    check 1 "$bare_subject" leak
    has 'error: in leak: .*\[leak\]'
    has ' -g '
}

counts_repeats() {
    check 1 "$subject" threads vanish
    [ "$(grep -c ': error: ' err)" = 1 ] || fail "a repeat was printed"
    has "$(place caller): note: called from overrun_often"
    has "$(place overrun): note: .* 100 times"
}

adds_up_leaks() {
    check 1 sh -c '"$0" leak; "$0" leak leak' "$subject"
    has "$(place leak): error: 3 buffers (192 bytes) from clCreateBuffer were never freed"
    check 1 --json sh -c '"$0" leak; "$0" leak leak' "$subject"
    has '"bytes": 192'
    check 1 "$subject" leak relay
    has "$(place leak): error: 2 buffers (128 bytes)"
    has '^ferry: 1 error'
    echo 'leak relay' >rules
    check 1 --suppressions rules "$subject" leak relay
    has "$(place leak): error: 1 buffer (64 bytes) from clCreateBuffer was never freed"
}

doubts() {
    check 0 "$subject" probe
    has "note: the program went on after .*$(place probe), where clCreateBuffer fails"
    has '^ferry: 0 errors and 0 warnings'
    check 7 "$subject" probe fail
    has "$(place probe): warning: clCreateBuffer fails .*\[call-failed\]"
    check 0 --json "$subject" probe
    has '"findings": \[\]'
}

counts_unchecked() {
    check 0 "$subject" unseen unseen
    has '^ferry: note: not checked (2 times): the bounds of memory'
    check 0 --json "$subject" unseen unseen
    has '"the bounds of memory.*": 2'
}

outlives_main() {
    check 1 "$subject" depart
    has "$(place overrun): error: "
    has "$(place leak): error: "
}

outlasts_a_stall() {
    check 1 "$subject" stall overrun
    has '^ferry: 1 error'
}

suppresses() {
    printf '\357\273\277# known\r\n\r\nleak  le?k\r\n' >by-function
    echo 'copy-* command/subject.c' >by-file
    check 1 --suppressions by-function "$subject" leak overrun
    lacks '\[leak\]'
    has '1 error .* 1 suppressed'
    check 0 --suppressions by-function --suppressions by-file "$subject" leak overrun
    has '2 suppressed'
}

json() {
    check 1 --json --log-file report "$subject" threads
    has '"kind": "copy-out-of-bounds"' report
    has '"count": 100$' report
    has '"errors": 1,' report
    lacks '^ferry' report
    has '1 error .*see report'
}

logs() {
    launch='PMI_RANK=0 "$@"; PMI_RANK=1 "$@" leak'
    check 1 --log-file 'é %r%%' sh -c "$launch" sh "$subject"
    has '0 errors' 'é 0%'
    has '\[leak\]' 'é 1%'
    sh -c "$launch" sh "$ferry" check --log-file shared "$subject" >out 2>err || :
    has '0 errors' shared
    has 'in rank 1' shared.1
    check 0 --log-file 'process-%p' sh -c 'echo $$ >id; exec "$0"' "$subject"
    has '0 errors' "process-$(cat id)"
    check 2 --log-file /dev/full "$subject"
    has 'could not be written'
}

follows() {
    check 1 sh -c 'cd /; "$0" leak & "$0" overrun; wait' "$subject"
    has '^ferry: 2 errors'
}

crashes() {
    check 139 "$subject" crash
    has 'signal 11'
    check 42 "$subject" handle crash
    check 1 "$subject" overrun crash
    has "$(place overrun): error: "
}

cannot_check() {
    check 2 true
    has 'saw no CUDA or OpenCL calls'
    check 2 ./missing
    has 'cannot run ./missing: No such file'
    CUDA_INJECTION64_PATH=profiler.so check 2 "$subject"
    has 'already names profiler.so'
}

bad_usage() {
    check 2
    has 'no program'
    check 2 --log-file 'a%' "$subject"
    has 'followed by p, r or %'
    check 2 --log-file missing/%p "$subject"
    has 'cannot write missing/%p'
    printf '\nleak\n' >rules
    check 2 --suppressions rules "$subject"
    has 'rules:2: '
    lacks running out
    check 0 --help
    has Examples: out
}

moved() {
    root=$(dirname "$(dirname "$ferry")")
    copy="a b:é/${library#"$root"/}"
    mkdir -p 'a b:é/bin' "$(dirname "$copy")" temporary
    cp "$ferry" 'a b:é/bin'
    ferry='a b:é/bin/ferry'
    check 2 "$subject"
    has 'libferry-check.so: No such file'
    cp "$library" "$copy"
    TMPDIR=$scratch/temporary check 1 "$subject" leak
    has '\[leak\]'
    rmdir temporary
}

forwards_signals() {
    check 9 sh -c '"$0"; trap "exit 9" TERM; kill $PPID; while :; do sleep 0.1; done' "$subject"
    has '0 errors'
}

"$case"
