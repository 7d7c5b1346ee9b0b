#!/bin/sh
# A correct program must succeed under ferry check, with no finding.
# usage: clean.sh FERRY PROGRAM [ARGUMENT...]
ferry=$1
shift
output=$(NO_COLOR=1 "$ferry" check -- "$@" 2>&1)
status=$?
printf '%s\n' "$output"
if [ $status -ne 0 ]; then
    # A program that skips itself makes no GPU call, and then ferry's own status hides its.
    "$@" >/dev/null 2>&1
    alone=$?
    [ $alone -eq 77 ] && exit 77
    echo "FAILED: status $status under ferry check, and $alone without it"
    exit 1
fi
! printf '%s\n' "$output" | grep -Eq ': (error|warning): .*\[[a-z-]+\]$'
