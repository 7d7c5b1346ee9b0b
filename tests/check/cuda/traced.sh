#!/bin/sh
# Runs fault.sh, with the same arguments. If that fails, shows the calls that the adapter saw.
"$(dirname "$0")/../fault.sh" "$@"
status=$?
if [ $status -ne 0 ] && [ $status -ne 77 ]; then
    printf 'The faulty build made these calls:'
    FERRY_CHECK_TRACE_CUDA=1 "$1" check -- "$3" 2>&1 | sed -n 's/^cuda: //p' | tail -n 40 | tr '\n' ';'
    echo
fi
exit $status
