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

# has FILE < LINES
has() {
    while IFS= read -r line; do
        grep -qF -- "$line" "$1" || { cat "$1" && fail "$1 lacks $line"; }
    done
}

# partly WORDS ARGUMENT...: there is output, which is not ready
partly() {
    words=$1
    shift
    status=0
    "$FERRY" gen "$@" >out 2>errors || status=$?
    [ $status -eq 1 ] || fail "gen $* gave status $status"
    echo "$words" | has errors
}
