#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it in every way that a program can.
# usage: check.sh BUILD LIBDIR
set -euo pipefail

consumer=$(dirname "$0")/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/moved prefix"
lib=$prefix/$2

fail() {
    echo "error: $*" >&2
    exit 1
}

"$CMAKE" --install "$1" --prefix "$work/installed"
mv "$work/installed" "$prefix"

"$CMAKE" -S "$consumer" -B "$work" -DCMAKE_PREFIX_PATH="$prefix"
"$CMAKE" --build "$work"

# Through a link, since versions of pkg-config disagree on how to print a space.
ln -s "$prefix" "$work/link"
export PKG_CONFIG_PATH=$work/link/$2/pkgconfig
read -ra shared < <(pkg-config --cflags --libs ferry)
read -ra static < <(pkg-config --cflags --libs --static ferry)
"$CC" "$consumer/consumer.c" "${shared[@]}" -o "$work/pkg_shared"
"$CC" "$consumer/consumer.c" "${static[@]/#-lferry/-l:libferry.a}" -o "$work/pkg_static"

version=$(pkg-config --modversion ferry)
for program in {cmake,pkg}_{shared,static}; do
    output=$(LD_LIBRARY_PATH=$lib "$work/$program")
    [[ $output == "$version 0 42" ]] || fail "$program printed '$output'"

    wanted=
    [[ $program == *_static ]] || wanted=libferry.so.${version%.*}
    needed=$(objdump -p "$work/$program" | awk '$1 == "NEEDED" && /ferry/ { print $2 }')
    [[ $needed == "$wanted" ]] || fail "$program needs '$needed', not '$wanted'"
done

declared=$(sed -n 's/^FERRY_API [^(]*[ *]\(ferry_[a-z0-9_]*\)(.*/\1/p' "$prefix"/include/*.h | sort)
exported=$(nm -D --defined-only "$lib/libferry.so" | awk '{ print $3 }' | sort)
diff <(echo "$declared") <(echo "$exported") ||
    fail "the headers (<) and the shared library's exports (>) differ"

# An archive hides nothing from the linker, so even its internal names must be ferry's own.
strays=$(nm --extern-only --defined-only "$lib/libferry.a" | awk 'NF == 3 && $3 !~ /^(ferry_|fy_|__)/')
[[ -z $strays ]] || fail "the static library defines names without a prefix: $strays"
