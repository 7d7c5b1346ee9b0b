# shellcheck shell=sh
# FERRY is the command, CC the host's compiler, and TOP the source tree. Tests run in a new folder.

cases=$TOP/tests/gen/cases
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

compile() {
    "$CC" -std=c11 -I. -I"$cases" -I"$TOP/include" "$@"
}

# Prints the descriptions of a header as a user who accepts every guess would have them.
accepted() {
    "$FERRY" gen "$@" >guessed.h 2>errors || [ $? -eq 1 ]
    sed '/^#error/d' guessed.h
}
