#!/bin/sh
# Runs both builds of a fault program under ferry check.
#
# The source names a kind of finding with "// expect: KIND", and marks a line with "// <- here".
# The faulty build must get a finding of that kind, with that line in it or in one of its notes.
# If the source has "// says: WORDS", the report must have those too.
# The -DFIXED build must get none, and succeed. Exit status 77 means that there is no device.
set -u

if [ $# -ne 4 ]; then
    echo "usage: fault.sh FERRY SOURCE FAULTY_BUILD FIXED_BUILD" >&2
    exit 2
fi
ferry=$1 source=$2 faulty=$3 fixed=$4
output=

fail() {
    printf '%s\nFAILED: %s\n' "$output" "$1"
    exit 1
}

check() {
    output=$(NO_COLOR=1 timeout "$2" "$ferry" check -- "$1" 2>&1)
}

kind=$(sed -n 's|^// expect: *\([a-z-]*\).*|\1|p' "$source")
line=$(sed -n '\|// <- here|=' "$source")
[ -n "$kind" ] || fail "$source expects nothing"
[ -n "$line" ] || fail "$source marks no line"
place="$(basename "$source"):$line:"
finding=': (error|warning): .*\[[a-z-]+\]$'

if ! check "$fixed" 100; then
    # With no device there may be no GPU call, and then ferry's own status hides the program's.
    "$fixed" >/dev/null 2>&1
    [ $? -eq 77 ] && exit 77
    fail "the fixed build did not succeed"
fi
printf '%s\n' "$output" | grep -Eq "$finding" && fail "the fixed build has a finding"

# A mistake may hang the driver, and its finding must come before that.
check "$faulty" 30
status=$?
printf '%s\n' "$output" | finding=$finding kind="[$kind]" place=$place awk '
    $0 ~ ENVIRON["finding"] { expected = index($0, ENVIRON["kind"]) }
    expected && index($0, ENVIRON["place"]) { found = 1 }
    END { exit !found }' || fail "no $kind at $place"
words=$(sed -n 's|^// says: *||p' "$source")
printf '%s\n' "$output" | grep -Fq -e "$words" || fail "the report does not say: $words"
case $status,$output in
0,*": error: "*) fail "ferry check found an error, and yet succeeded" ;;
esac
printf '%s\n' "$output"
