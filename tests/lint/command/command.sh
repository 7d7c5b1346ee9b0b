#!/bin/sh
# Runs ferry lint as a user would.
# usage: command.sh FERRY TOPIC
set -eu
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../common.sh"
cd "$scratch"

kind=pointer-truncated
declared='typedef unsigned long long CUdeviceptr;'

# mistake FUNCTION: one line with one finding
mistake() {
    echo "unsigned $1(CUdeviceptr p) { return (unsigned)p; }"
}

faulty() {
    printf '%s\n' "$declared" "$(mistake f)" >"$1"
}

# compiled FILE COMMAND: a database with one entry
compiled() {
    mkdir -p build
    printf '[{"directory": "%s/build", "file": "../%s", "command": "%s"}]\n' \
        "$(pwd -P)" "$1" "$2" >build/compile_commands.json
}

usage() {
    exits 0 --help
    says Examples: $kind
    exits 2
    says 'name a file'
    faulty a.c
    exits 2 a.c --json --sarif
    exits 0 a.c --only sizeof-pointer
    exits 1 a.c --only sizeof-pointer --only $kind
    exits 2 a.c --only misspelt
    exits 2 a.c --timeout 1.5
    says 'whole seconds'
    exits 2 a.c -- -I
    says '-I needs a value'
    exits 2 a.c -- --options-file missing.rsp
    says missing.rsp
    echo '--options-file loop.rsp' >loop.rsp
    exits 2 a.c -- --options-file loop.rsp
    says 'include themselves'
}

database() {
    exits 2 -p build
    says CMAKE_EXPORT_COMPILE_COMMANDS
    mkdir 'my héaders'
    echo "$declared" >'my héaders/types.h'
    printf '#include <types.h>\n#ifdef WANTED\n%s\n#endif\n' "$(mistake f)" >a.c
    compiled a.c "gcc '-I../my héaders' -DWANTED -fipa-pta -Werror -MD -MF a.d -o a.o -c ../a.c"
    exits 1 -p build
    finds a.c:3:$kind
    exits 1 a.c -p build/compile_commands.json
    exits 0 a.c -p build -- -UWANTED
    [ "$(ls build)" = compile_commands.json ] || fail 'it wrote into the build folder'
    cp a.c unlisted.c
    exits 1 unlisted.c -p build
    printf '\357\273\277[{"directory": "..", "file": "a.c", "unknown": [1],\r\n %s}]' \
        '"arguments": ["ccache", "cc", "-Imy héaders", "-Wp,-MD,a.d,-DWANTED"]' \
        >build/compile_commands.json
    exits 1 -p build
    finds a.c:3:$kind
    echo '[{"file": "a.c"}]' >build/compile_commands.json
    exits 2 -p build
    says 'entry 1'
    echo '[]' >build/compile_commands.json
    exits 2 -p build
    echo '[{' >build/compile_commands.json
    exits 2 -p build
}

nvcc() {
    needs_toolkit
    mkdir build one two 'th ree'
    touch one/1.h two/2.h 'th ree/3.h'
    echo '-I"../th ree" -DFROM_FILE' >build/includes.rsp
    cat >a.cpp <<SOURCE
#include <1.h>
#include <2.h>
#include <3.h>
#if A && B && FROM_HOST && FROM_FILE && __cplusplus == 201402L && !defined FOR_PTXAS
$declared
$(mistake f)
#endif
__global__ void kernel() {}
SOURCE
    compiled a.cpp "/opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -ccbin g++ -DA,B \
-I ../one -isystem=../two --options-file includes.rsp -Xcompiler=-fPIC,-DFROM_HOST --std c++14 \
-gencode arch=compute_80,code=sm_80 --generate-code=arch=compute_120,code=[compute_120,sm_120] \
-Xptxas -DFOR_PTXAS --expt-relaxed-constexpr -rdc=true -x cu -c ../a.cpp -o a.o"
    exits 1 -p build
    finds a.cpp:6:$kind
    echo '__global__ void kernel() {}' >b.cu
    exits 0 b.cu -- -arch=sm_90 --extended-lambda -lineinfo
}

compilers() {
    printf '%s\nnamespace n { %s }\n' "$declared" "$(mistake f)" >a.c
    compiled a.c 'g++-12 -c ../a.c'
    exits 1 -p build
    printf '%s\n#ifdef __aarch64__\n%s\n#endif\n' "$declared" "$(mistake f)" >a.c
    compiled a.c '/usr/bin/aarch64-linux-gnu-gcc -c ../a.c'
    exits 1 -p build

    echo "$declared" >first.h
    echo 'of another compiler' | tee first.h.gch >first.h.pch
    mistake f >a.c
    for flags in '-Winvalid-pch -include ../first.h' '-include-pch ../first.h.pch' \
        '-Xclang -include -Xclang ../first.h'; do
        compiled a.c "cc $flags -c ../a.c"
        exits 1 -p build
    done

    printf '%s\n#ifdef _OPENMP\n%s\n#endif\n' "$declared" "$(mistake f)" >a.c
    exits 0 a.c
    exits 1 a.c -- -fopenmp
    if ls /usr/lib/gcc/*-linux*/*/include/omp.h >/dev/null; then
        printf '#include <%s.h>\n' omp openacc >a.cpp
        echo 'int f(void) { return omp_get_max_threads(); }' >>a.cpp
        exits 0 a.cpp -- -Xcompiler -fopenmp
    fi
}

# What nvcc compiles, and clang by itself does not.
dialect() {
    needs_toolkit
    cat >a.cu <<'SOURCE'
#include <cooperative_groups.h>
#if !defined __NVCC__ || !defined __CUDACC_RDC__ || __CUDACC_VER_MAJOR__ < 11
#error
#endif
static_assert(__CUDA_ARCH_LIST__ == 900, "");
struct shape { __host__ __device__ int corners(); };
int shape::corners() { return max(1, min(N, 4)); }
__device__ float rounded(float x) {
    extern __shared__ float last;
#pragma unroll
    asm("cvt.rni.f32.f32 %0, %1;" : "=f"(last) : "f"(x));
    __syncthreads();
    return last;
}
__global__ void copy(float *to, const float *from);
__global__ void __cluster_dims__(2, 1, 1) copy(float *to, const float *from) {
    __stcs(to, __ldcs(from));
    cooperative_groups::this_cluster().sync();
    new (to) float(rsqrtf(2));
}
SOURCE
    exits 0 a.cu -- -DN=1024 -rdc true -arch=sm_90 -O3 --threads 4 -Werror all-warnings -ftz=true \
        --diag-suppress 177 -lcublas -L lib --default-stream per-thread -Xcompiler -fipa-pta -MD

    cat >b.cu <<SOURCE
$declared
template <class T> __global__ void fill(T) {}
template <class T> struct box; template <class T> int operator<<(box<T>, int);
template <class T> struct box { friend int operator<< <T>(box, int); };
void launch() { fill<int> << <1, 8 >> 1 >> > (0); fill<<<1, 1>>>(0); }
$(mistake f)
SOURCE
    exits 1 b.cu
    finds b.cu:6:$kind
    echo '#include "b.cu"' >includer.cu
    exits 1 includer.cu
    finds b.cu:6:$kind

    printf '__host__ int side();\n__device__ long side();\n' >c.cu
    compiled c.cu 'clang++ -c ../c.cu'
    exits 0 -p build
}

# CMake's Makefile generator puts nvcc's include paths in a file.
borrowed() {
    needs_toolkit
    mkdir build include
    echo "$declared" >include/types.h
    echo '-I../include' >build/includes.rsp
    printf '#include <types.h>\n__device__ int x;\n%s\n' "$(mistake f)" | tee b.h >b.cuh
    compiled a.cu 'nvcc --options-file includes.rsp -x cu -c ../a.cu -o a.o'
    exits 1 -p build b.cuh b.h
    finds b.cuh:3:$kind b.h:3:$kind
}

folders() {
    mkdir -p 'src/sub é' src/.git vendor/lib empty
    for file in src/a.c 'src/sub é/b.cpp' src/.git/c.c src/d_test.c src/notes.txt vendor/lib/e.c \
        vendor/f.h; do
        faulty "$file"
    done
    echo '#include "../vendor/f.h"' >src/g.c
    exits 1 src/
    finds src/a.c:2:$kind src/d_test.c:2:$kind "src/sub é/b.cpp:2:$kind" vendor/f.h:2:$kind
    exits 1 . --exclude ./vendor/ --exclude '*_test.c' --exclude 'sub é'
    finds src/a.c:2:$kind
    compiled src/d_test.c 'cc -c ../src/d_test.c'
    exits 1 src -p build
    finds src/d_test.c:2:$kind
    exits 2 -p build --exclude src
    says excluded
    echo '#include "beside_the_link.h"' >vendor/target
    : >src/beside_the_link.h
    ln -s ../vendor/target src/link.c
    compiled src/link.c 'cc -c ../src/link.c'
    exits 0 -p build
    exits 2 empty
    says 'no C, C++'
}

partial() {
    cat >a.cpp <<SOURCE
$declared
$(mistake before)
unsigned broken(CUdeviceptr p) { undeclared(); return (unsigned)p; }
typedef unknown made_up;
unsigned relies(CUdeviceptr p) { made_up x; return (unsigned)p; }
#include "missing.h"
$(mistake after)
SOURCE
    exits 2 a.cpp
    finds a.cpp:2:$kind a.cpp:3:parse-error a.cpp:4:parse-error a.cpp:6:parse-error a.cpp:7:$kind
    exits 2 a.cpp --json
    says '"complete": false'
}

isolation() {
    faulty a.c
    {
        echo "$declared unsigned f(int n, CUdeviceptr p) { if (!n) return 0;"
        seq 5000 | sed 's/.*/else if (n == &) return 1;/'
        echo 'return (unsigned)p; }'
    } >deep.c
    exits 1 a.c deep.c
    finds a.c:2:$kind deep.c:5002:$kind
    echo '#pragma clang __debug crash' >crash.c
    exits 2 crash.c a.c
    finds a.c:2:$kind
    says 'crash.c: error: reading it'
    mkfifo never.h
    echo '#include "never.h"' >stuck.c
    exits 2 stuck.c --timeout 1
    says 'stuck.c: error: it was not read within 1 s'
}

order() {
    mkdir sub
    faulty shared.h
    printf '#include "../shared.h"\n%s\n' "$(mistake g)" >sub/z.c
    printf '#include "shared.h"\n%s\n' "$(mistake g)" >a.c
    exits 1 sub/z.c a.c a.c
    finds a.c:2:$kind shared.h:2:$kind sub/z.c:2:$kind
    says '3 findings in 2 files'
}

silence() {
    cat >a.c <<SOURCE
$declared
$(mistake a) // ferry-lint: ignore
$(mistake after_a_trailing_comment)
/* ferry-lint: ignore $kind */
$(mistake b)
$(mistake two_below)
$(mistake c) // ferry-lint: ignore sizeof-pointer, $kind because it is a hash
$(mistake other_kind) // ferry-lint: ignore sizeof-pointer
$(mistake misspelt) // ferry-lint: ignore pointer
$(mistake d) /* ferry-lint: ignore */
$(mistake in_a_string) const char *text = "ferry-lint: ignore $kind";
SOURCE
    exits 1 a.c
    finds a.c:3:$kind a.c:6:$kind a.c:8:$kind a.c:9:$kind a.c:11:$kind
    echo 'int a = ; // ferry-lint: ignore' >b.c
    exits 2 b.c
}

reports() {
    faulty 'é "b".c'
    exits 1 --json 'é "b".c'
    says '"file": "é \"b\".c"' '"line": 2' "\"kind\": \"$kind\"" '"complete": true'
    exits 1 --sarif 'é "b".c'
    says '"version": "2.1.0"' '"uri": "%C3%A9%20%22b%22.c"' '"startLine": 2' \
        "\"ruleId\": \"$kind\"" "\"id\": \"$kind\"" '"executionSuccessful": true'
    echo '#error {0}' >braces.c
    exits 2 --sarif braces.c
    says '"text": "{{0}}"'
    exits 2 --sarif missing.c
    says '"ruleId": "parse-error"' '"executionSuccessful": false'
}

unparsed() {
    faulty a.c
    echo '#include "missing.h"' >b.c
    exits 2 a.c b.c
    finds a.c:2:$kind b.c:1:parse-error
    says '-I FOLDER' 'was not checked'
    exits 2 /dev/null
    says 'not a regular file'
    echo 'int a;' >c.cpp
    exits 2 c.cpp -- --no-such-flag
    says no-such-flag
    echo '__global__ void kernel() {}' >c.cu
    export CUDA_PATH="$scratch"
    exits 2 c.cu
    says CUDA_PATH '1 finding in'
}

encodings() {
    printf '\357\273\277%s\r\n%s\r\n// ferry-lint: ignore\r\n%s\r\n' \
        "$declared" "$(mistake f)" "$(mistake g)" >bom.c
    printf '%s // caf\351\r\n%s // \223\r\n' "$declared" "$(mistake f)" >ansi.c
    exits 1 bom.c ansi.c
    finds ansi.c:2:$kind bom.c:2:$kind
    printf '#if A && B\n#include "bom.c"\n#endif\n' >guarded.c
    printf '\357\273\277-DA\r\n-DB\r\n' >options.rsp
    exits 1 guarded.c -- @options.rsp
    printf '\377\376i\0n\0t\0 \0a\0;\0' >wide.c
    exits 2 wide.c
    says UTF-16
}

lone_files() {
    echo 'kernel void fill(global int *a) { a[get_global_id(0)] = 1; }' >a.cl
    echo '#include <ferry.h>' >uses_ferry.c
    exits 0 a.cl uses_ferry.c
    printf '%s\nnamespace n { %s }\n' "$declared" "$(mistake f)" >cxx.h
    exits 1 cxx.h
    finds cxx.h:2:$kind
    cp cxx.h UPPER.CPP
    cp cxx.h UPPER.H
    exits 1 UPPER.CPP UPPER.H
    finds UPPER.CPP:2:$kind UPPER.H:2:$kind
    printf '#include <vector>\n#include "cxx.h"\n' >includer.cpp
    exits 1 includer.cpp
    finds cxx.h:2:$kind
}

"$2"
