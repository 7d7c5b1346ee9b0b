#!/bin/sh
# A case must be reported at exactly the lines marked "// <- here", with the kind that follows
# "// expect:", and be clean with -DFIXED. "// flags:" gives its compiler flags.
# A case that says "// only warnings" must leave the exit status 0.
# usage: run_case.sh FERRY CASE
set -euf
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

cd "$(dirname "$2")"
file=$(basename "$2")
if [ "${file##*.}" = cu ] || grep -q '^#include <cuda' "$file"; then
    needs_toolkit
fi
kind=$(sed -n 's|^// expect: *\([a-z-]*\).*|\1|p' "$file")
marked=$(grep -n '// <- here' "$file" | sed "s/:.*/:$kind/; s/^/$file:/")
# shellcheck disable=SC2046 # one word for each flag
set -- $(sed -n 's|^// flags:||p' "$file")

exits "$([ -n "$marked" ] && ! grep -q '^// only warnings' "$file" && echo 1 || echo 0)" "$file" -- "$@"
[ "$(findings | uniq)" = "$marked" ] || fail "the findings are not: $marked"
exits 0 "$file" -- "$@" -DFIXED
says '0 findings'
