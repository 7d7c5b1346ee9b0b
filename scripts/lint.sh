#!/bin/sh
# Runs from the top of the source tree.
# usage: lint.sh format
#        lint.sh check BUILD JOBS    BUILD holds a compile_commands.json made without nvcc
set -eu

clang_format() {
    find include src tools tests examples bench \
        \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' \) \
        -exec clang-format "$@" {} +
}

# Only findings are shown: clang-tidy counts aloud what it ignored in system headers.
clang_tidy() {
    # shellcheck disable=SC2016 # for the inner shell
    jq -r '[.[].file] | unique | .[]' "$1/compile_commands.json" |
        xargs -d '\n' -n 1 -P "$2" sh -c \
            'found=$(clang-tidy --quiet -p "$0" "$1" 2>&1) || { printf "%s\n" "$found"; exit 1; }' "$1"
}

# The tests' programs import libraries that only a GPU machine has, so mypy leaves them out.
python_lint() {
    find bench scripts tests -name '*.py' -exec flake8 --max-line-length 100 {} + &&
        find bench scripts -name '*.py' \
            -exec mypy --strict --no-error-summary --cache-dir "$1/mypy" {} +
}

case ${1-} in
format)
    clang_format -i
    ;;
check)
    status=0
    clang_format --dry-run --Werror || status=1
    find .ci bench examples packaging scripts tests -type f \
        \( -name '*.sh' -o -name '*.bash' -o -name run \) -exec shellcheck {} + || status=1
    python_lint "$2" || status=1
    clang_tidy "$2" "$3" || status=1
    exit $status
    ;;
*)
    echo "usage: lint.sh format | check BUILD JOBS" >&2
    exit 2
    ;;
esac
