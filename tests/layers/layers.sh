#!/bin/bash
# Usage: layers.sh SRC
# Fails if a file includes one from a higher folder, or if files include each other in a circle.
# A source file and its header count as one file, unless they are for one system only.
set -euo pipefail
cd "$1"

# Lowest first. Folders on one line may not use each other.
layers='os
backend
backend/cpu backend/cuda backend/opencl
backend/registry
memory
memory/pools memory/copies
memory/devices
mirror/loops
mirror/trace
mirror/map
mirror/transfer
mirror/diagnose
mirror
interop'

# Prints "includer included", without suffixes.
includes() {
    grep -rE --include='*.[ch]' '^#\s*include "' . |
        sed -E -e 's/_(posix|windows)\.c:/-\1.c:/' -e 's|^\./([^:]*)\.[ch]:[^"]*"([^"]*)\.[a-z]+".*|\1 \2|'
}

includes | LAYERS=$layers awk '
    function folder(file) { sub("/[^/]*$", "", file); return file }
    function fail(why) { print why; failed = 1 }
    BEGIN {
        for (n = split(ENVIRON["LAYERS"], lines, "\n"); n > 0; n--)
            for (i = split(lines[n], names, " "); i > 0; i--)
                height[names[i]] = n
    }
    { from = folder($1); to = folder($2) }
    !(from in height) || !(to in height) { fail($1 " includes " $2 ": a folder has no layer"); next }
    from != to && height[to] >= height[from] { fail($1 " includes " $2 ", which is not below it") }
    from ~ /^(memory|mirror)/ && to ~ /^backend\/(cpu|cuda|opencl)/ { fail($1 " names " to) }
    END { exit failed || NR == 0 }'

# tsort names the files of any circle.
includes | tsort >/dev/null
