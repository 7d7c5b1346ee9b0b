#!/usr/bin/env bash
# Takes the library by FetchContent, from a repository that holds the source as it now stands.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE # a hook sets them, for another repository
export GIT_CONFIG_GLOBAL=/dev/null
git init -q -b main origin
cp -R "$here"/../../{CMakeLists.txt,LICENSE,cmake,docs,include,src} origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.invalid commit -q -m Source

consume -DFERRY_URL="file://$work/origin" -DCMAKE_BUILD_TYPE=Debug
if grep -E '^(CMAKE_(CXX|CUDA)_COMPILER|PKG_CONFIG_EXECUTABLE|MPI)' consumed/CMakeCache.txt; then
    fail "the library alone looked for more than a C compiler"
fi
