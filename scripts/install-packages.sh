#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing, and says which.
# usage: install-packages.sh make|library|programs|lint...
set -eu

missing=

# need PACKAGE PROBE...: the probe looks for the thing itself, which need not have come from apt.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_libc_headers() {
    echo '#include <stdio.h>' | "${CC:-cc}" -E -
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
    programs)
        need g++ command -v "${CXX:-c++}"
        need pkg-config command -v pkg-config
        need libcmocka-dev pkg-config --exists cmocka
        need libjansson-dev pkg-config --exists jansson
        need libcjson-dev pkg-config --exists libcjson
        ;;
    lint)
        need clang-format command -v clang-format
        need clang-tidy command -v clang-tidy
        need jq command -v jq
        need shellcheck command -v shellcheck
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

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@"
    [ "$(id -u)" -eq 0 ] || set -- sudo "$@"
    "$@"
}

command -v apt-get >/dev/null || give_up "packages are missing, and there is no apt-get"
[ "$(id -u)" -eq 0 ] || command -v sudo >/dev/null ||
    give_up "packages are missing, and there is no sudo"

echo "Installing missing packages:$missing"
# One broken source fails the update, though the others may have all that is needed.
apt_get update || true
# shellcheck disable=SC2086 # a list of words
apt_get install -y --no-install-recommends $missing >/dev/null || give_up "apt-get failed"
