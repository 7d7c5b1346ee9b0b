#!/bin/sh
# ferry's own tree has no finding, but for the programs that hold mistakes on purpose.
# usage: own_tree.sh FERRY SOURCE_DIR BUILD_DIR
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

root=$2 build=$3
[ -f "$build/compile_commands.json" ] || skip 'it needs -DCMAKE_EXPORT_COMPILE_COMMANDS=ON'
sed -n 's/^ *"file": "\(.*\)".*/\1/p' "$build/compile_commands.json" | sort -u >"$scratch/files"
set --
while IFS= read -r file; do
    case $file in
    "$build"/* | "$root"/tests/*/faults/*) ;;
    "$root"/*) set -- "$@" "$file" ;;
    esac
done <"$scratch/files"
[ $# -gt 0 ] || skip 'the build folder is the source folder'
exits 0 -p "$build" "$@"
says "0 findings in $# files"
