#!/bin/sh
# The DLL exports the headers' functions and no others, and needs only Windows's own libraries. The
# static library exports nothing.
# usage: exports.sh OBJDUMP DLL STATIC_LIBRARY INCLUDE_FOLDER
set -eu

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

tables=$("$1" -p "$2")
exported=$(echo "$tables" | sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/^\t\[.* //p' | sort)
declared=$(sed -n 's/^FERRY_API [^(]*[ *]\(ferry_[a-z_]*\)(.*/\1/p' "$4"/*.h | sort)
[ -n "$declared" ] || fail "the headers declare nothing"
[ "$exported" = "$declared" ] || fail "exported:" "$exported" "declared:" "$declared"

if echo "$tables" | grep 'DLL Name:' | grep -viE 'kernel32|msvcrt|api-ms-win'; then
    fail "the DLL needs these"
fi
if "$1" -h "$3" | grep -q '\.drectve'; then
    fail "the static library has directions for the linker"
fi
