#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing, and says which.
# usage: install-packages.sh make|library|command|examples|programs|tests|deb|cross|fuzz|lint...
set -eu

missing=

# need PACKAGE PROBE...: the probe looks for the thing itself, which need not have come from apt.
need() {
    package=$1
    shift
    case "$missing " in *" $package "*) return ;; esac
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_libc_headers() {
    echo '#include <stdio.h>' | "${CC:-cc}" -E -
}

has_32_bit_gcc() {
    test -e "$(dirname "$(gcc -print-libgcc-file-name)")/32/libstdc++.a"
}

has_libcxx() {
    echo 'int main() {}' | clang++ -stdlib=libc++ -x c++ -include cxxabi.h -o /dev/null -
}

has_libfuzzer() {
    ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*
}

newest_libclang() {
    apt-cache search --names-only '^libclang-[0-9]+-dev$' | cut -d- -f2 | sort -n | tail -n 1
}

# Version 18 or later, or else the newest that apt offers, with clang's own headers.
has_libclang() {
    for headers in /usr/lib/llvm-*/lib/clang/* /usr/lib*/clang/* /usr/local/lib/clang/*; do
        version=${headers##*/}
        version=${version%%.*}
        [ -e "$headers/include/stddef.h" ] || continue
        [ -e "${headers%/lib*/clang/*}/include/clang-c/Index.h" ] || continue
        [ "$version" -lt 18 ] || return 0
        [ "$version" != "$(newest_libclang)" ] || return 0
    done
    return 1
}

need_for_command() {
    need pkg-config command -v pkg-config
    need libjansson-dev pkg-config --exists jansson
    need libclang-dev has_libclang
    need opencl-c-headers test -e /usr/include/CL/cl.h
}

need_for_examples() {
    need pkg-config command -v pkg-config
    need libcjson-dev pkg-config --exists libcjson
    need g++ command -v "${CXX:-c++}"
}

for group in "$@"; do
    case $group in
    make)
        need make command -v make
        ;;
    library)
        need gcc command -v "${CC:-cc}"
        need libc6-dev has_libc_headers
        need cmake command -v cmake
        need ninja-build command -v ninja
        ;;
    command)
        need_for_command
        ;;
    examples)
        need_for_examples
        ;;
    programs)
        need_for_command
        need_for_examples
        need libtinyobjloader-dev pkg-config --exists tinyobjloader
        need libcmocka-dev pkg-config --exists cmocka
        need pocl-opencl-icd test -e /etc/OpenCL/vendors/pocl.icd
        need oclgrind command -v oclgrind
        need ocl-icd-opencl-dev pkg-config --exists OpenCL
        ;;
    tests)
        need libopenmpi-dev pkg-config --exists ompi-c
        need openmpi-bin command -v mpirun
        need clang command -v clang
        need libc++-dev has_libcxx
        need libc++abi-dev has_libcxx
        need git command -v git
        need groff-base command -v groff
        need zsh command -v zsh
        need valgrind command -v valgrind
        ;;
    deb)
        need dpkg-dev command -v dpkg-shlibdeps
        need file command -v file
        ;;
    cross)
        need pkg-config command -v pkg-config
        need pocl-opencl-icd test -e /etc/OpenCL/vendors/pocl.icd
        need ocl-icd-opencl-dev pkg-config --exists OpenCL
        need xz-utils command -v xz
        need g++-N-multilib has_32_bit_gcc
        need g++-aarch64-linux-gnu command -v aarch64-linux-gnu-g++
        need libc6-dev-arm64-cross test -e /usr/aarch64-linux-gnu/include/stdio.h
        need qemu-user command -v qemu-aarch64
        need g++-mingw-w64-i686-win32 command -v i686-w64-mingw32-g++
        need g++-mingw-w64-x86-64-win32 command -v x86_64-w64-mingw32-g++
        need wine command -v wine
        need wine64 test -e /usr/lib/wine/wine64
        need wine32:i386 test -e /usr/lib/wine/wine
        ;;
    fuzz)
        need clang command -v clang
        need libclang-rt-dev has_libfuzzer
        ;;
    lint)
        need clang-format command -v clang-format
        need clang-tidy command -v clang-tidy
        need jq command -v jq
        need shellcheck command -v shellcheck
        need flake8 flake8 --version
        need mypy mypy --version
        ;;
    *)
        echo "error: no such group of packages: $group" >&2
        exit 2
        ;;
    esac
done

[ -n "$missing" ] || exit 0

give_up() {
    echo "error: $1. Install these, or their equivalents, and try again:$missing" >&2
    exit 1
}

as_root() {
    [ "$(id -u)" -eq 0 ] || set -- sudo "$@"
    "$@"
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
}

command -v apt-get >/dev/null || give_up "packages are missing, and there is no apt-get"
[ "$(id -u)" -eq 0 ] || command -v sudo >/dev/null ||
    give_up "packages are missing, and there is no sudo"

echo "Installing missing packages:$missing"
case $missing in *:i386*) as_root dpkg --add-architecture i386 ;; esac
# One broken source fails the update, though the others may have all that is needed.
apt_get update || true
# Plain libclang-dev may be too old to read today's CUDA headers.
case $missing in *libclang-dev*)
    version=$(newest_libclang)
    [ -z "$version" ] || missing=$(echo "$missing" |
        sed "s/libclang-dev/libclang-$version-dev libclang-common-$version-dev/")
    ;;
esac
# Plain g++-multilib conflicts with every cross compiler; the one that it depends on does not.
case $missing in *g++-N-multilib*)
    multilib=$(apt-cache depends g++-multilib | grep -o 'g++-[0-9]*-multilib')
    missing=$(echo "$missing" | sed "s/g++-N-multilib/$multilib/")
    ;;
esac
# shellcheck disable=SC2086 # a list of words
apt_get install -y --no-install-recommends $missing >/dev/null || give_up "apt-get failed"
