#!/bin/sh
# A very deep or very long function is still followed to the mistake at its end.
# usage: large.sh FERRY
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

needs_toolkit
cd "$scratch"
count=${COUNT:-5000}

# follows NAME FIRST EACH LAST: EACH is repeated, with its number in place of each &, as sed has it.
follows() {
    {
        echo '#include <cuda_runtime_api.h>'
        echo 'static int next(int n) { return n + 1; }'
        echo 'int f(int n, void **all) { int sum = 0;'
        echo "$2"
        seq "$count" | sed "s/.*/$3/"
        echo "$4"
        echo 'void *last; cudaMalloc(&last, 4); cudaFree(last); cudaFree(last); return sum; }'
    } >"$1.c"
    exits 1 "$1.c"
    finds "$1.c:$((count + 6)):double-free"
}

follows arms 'if (!n) sum = 1;' 'else if (n == &) cudaMalloc(all + &, 4);' ''
follows cases 'switch (n) {' 'case &: cudaFree(all[&]); break;' '}'
follows labels 'switch (n) {' 'case &:' 'sum = 1; }'
follows terms 'sum = n' '+ next(&)' ';'
follows tests 'if (n' '|| n == &' ') sum = 1;'
follows returns '' 'void *p&; cudaMalloc(\&p&, 4); all[&] = p&; if (n == &) return 0;' ''
follows jumps '' 'int v& = n; if (v& == &) goto end;' 'end:;'
follows loops '' 'for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) sum += next(j);' ''
count=200
follows nests '' 'for (int i& = 0; i& < n; i&++)' 'sum++;'
