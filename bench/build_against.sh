#!/bin/sh
# Builds today's ferry_bench against the library of another commit, for compare.py.
# usage: build_against.sh COMMIT FOLDER [CMAKE ARGUMENT]...
set -eu

[ $# -ge 2 ] || {
    echo "usage: build_against.sh COMMIT FOLDER [CMAKE ARGUMENT]..." >&2
    exit 2
}
root=$(cd "$(dirname "$0")/.." && pwd)
commit=$(git -C "$root" rev-parse --verify "$1^{commit}")
folder=$2
source=$folder/$commit # so CMake refuses a folder that has built another commit
shift 2

mkdir -p "$source"
git -C "$root" archive "$commit" | tar -x -C "$source"
tar -c -C "$root" bench examples cmake/Programs.cmake | tar -x -C "$source"
cmake -S "$source" -B "$folder" -G Ninja --log-level=WARNING -DFERRY_BUILD_BENCH=ON \
    -DFERRY_BUILD_TOOLS=OFF -DFERRY_BUILD_TESTS=OFF -DFERRY_BUILD_EXAMPLES=OFF "$@"
cmake --build "$folder" --target ferry_bench
echo "Built $folder/bench/ferry_bench"
