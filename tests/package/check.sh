#!/usr/bin/env bash
# Installs a build, moves the prefix, and links a program to it in every way.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

lib=$prefix/$LIBDIR
install_and_move
consume -DCMAKE_PREFIX_PATH="$prefix"

# Through a relative link, since versions of pkg-config disagree on how to print a space.
ln -s "$prefix" link
export PKG_CONFIG_PATH=link/$LIBDIR/pkgconfig
read -ra shared < <(pkg-config --cflags --libs ferry)
read -ra static < <(pkg-config --cflags --libs --static ferry)
"$CC" consumer/consumer.c "${shared[@]}" -o consumed/pkg_shared
"$CC" consumer/consumer.c "${static[@]/#-lferry/-l:libferry.a}" -o consumed/pkg_static

version=$(pkg-config --modversion ferry)
for program in {cmake,pkg}_{shared,static}; do
    output=$(LD_LIBRARY_PATH=$lib "consumed/$program")
    [[ $output == "$version 0 42" ]] || fail "$program printed '$output'"

    wanted=
    [[ $program == *_static ]] || wanted=libferry.so.${version%.*}
    needed=$(objdump -p "consumed/$program" | awk '$1 == "NEEDED" && /ferry/ { print $2 }')
    [[ $needed == "$wanted" ]] || fail "$program needs '$needed', not '$wanted'"
done

declared=$(sed -n 's/^FERRY_API [^(]*[ *]\(ferry_[a-z0-9_]*\)(.*/\1/p' "$prefix"/include/*.h | sort)
exported=$(nm -D --defined-only "$lib/libferry.so" | awk '{ print $3 }' | sort)
diff <(echo "$declared") <(echo "$exported") ||
    fail "the headers (<) and the shared library's exports (>) differ"

# An archive hides nothing from the linker, so even its internal names must be ferry's own.
strays=$(nm --extern-only --defined-only "$lib/libferry.a" | awk 'NF == 3 && $3 !~ /^(ferry_|fy_|__)/')
[[ -z $strays ]] || fail "the static library defines names without a prefix: $strays"
