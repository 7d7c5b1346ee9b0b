#!/bin/sh
# Runs ferry layout as a user would.
# usage: command.sh FERRY TOPIC
set -eu

ferry=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
host=x86_64-linux-gnu

fail() {
    echo "FAILED: $*"
    cat out
    exit 1
}

# exits STATUS ARGUMENT...
exits() {
    wanted=$1 status=0
    shift
    "$ferry" layout "$@" >out 2>&1 || status=$?
    [ "$status" -eq "$wanted" ] || fail "status $status, not $wanted, from: $*"
}

says() {
    for text in "$@"; do
        grep -qF -- "$text" out || fail "it does not say: $text"
    done
}

# pair STATUS HOST_MEMBERS KERNEL_MEMBERS
pair() {
    printf '#include <stdint.h>\nstruct s { %s };\n' "$2" >host.h
    printf 'struct s { %s };\n' "$3" >kernel.cl
    exits "$1" host.h kernel.cl --host $host
}

targets() {
    echo 'struct node { int key; struct node *next; }; struct flat { int a; float b; };' >a.h
    exits 1 a.h --target $host --target spir
    says "'next' at byte 8 on $host, but at byte 4 on spir [layout-mismatch]" \
        'struct node *next  <- first to move' '....     padding' 'ferry gen --opencl' \
        'Compared 2 types' '1 differs'
    exits 0 a.h --target $host --target spir64
    exits 0 a.h --type flat
    says '#### float b' 'the host, spir and spir64'
    cp a.h a.cl
    exits 1 a.cl
    says 'on spir64 and spir'
    echo 'struct s { int a; double d; };' >a.h
    exits 1 a.h --target $host --target i386-linux-gnu
    says 'aligned to 8 bytes' 'to 4 bytes on i386'
    exits 1 a.h --target $host --target s390x-linux-gnu
    says 'big-endian'
    echo 'struct s { long n; };' >a.h
    exits 1 a.h --target $host --target x86_64-windows-msvc
}

pairs() {
    pair 1 'int a; unsigned p; int c;' 'int a; int *p; int c;'
    says "host.h:2:28: error: 'struct s' has 'p' at byte 4" 'kernel.cl:1:24: note:' 'size 24'
    exits 1 kernel.cl host.h --host $host
    says 'host.h:2:28: error:'
    pair 0 'int a; uint64_t p;' 'int a; global int *p;'
    pair 0 'int count; float weight;' 'uint n; float w;'
    pair 0 'char c; int n;' 'char c; uchar pad[3]; int n;'
    pair 0 'float x, y, z, w;' 'float4 v;'
    pair 0 'union { float s[4]; struct { float x, y, z, w; }; } v;' 'float3 v;'
    pair 0 'union { int a; float b; };' 'int a;'
    echo 'typedef struct { int a; } other;' >other.cl
    exits 2 host.h other.cl
    says 'NAME=NAME2'
    exits 0 host.h other.cl --type s=other
}

causes() {
    pair 1 'uint32_t on; int n;' 'bool on; int n;'
    says 'size of bool'
    pair 1 'struct { float s[3]; } v; float r;' 'float3 v; float r;'
    says 'vector of three'
    pair 1 'int32_t a, b;' 'long a, b;'
    says 'one fixed width'
    pair 1 'float x, y;' 'float y, x;'
    says 'another order'
    pair 1 'int x;' 'float x;'
    says 'is read in one way'
    pair 1 'int a[3], b;' 'int a[4], b;'
    says 'one length'
    pair 1 'int a, b;' 'int a, extra, b;'
    says "'extra' is a member on spir64"
    pair 1 'char c; int n __attribute__((packed));' 'char c; int n;'
    says 'packed only on'
    pair 1 'int n;' 'int n __attribute__((aligned(16)));'
    says 'padded at its end'
    pair 1 'struct { int a; short b; } in[2];' 'struct { int a, b; } in[2];'
    says "'in[0].b' is 'short'"
}

nesting() {
    echo 'struct s0 { int n; void *p; };' >a.h
    for level in 1 2 3 4 5 6 7 8 9; do
        echo "struct s$level { struct s$((level - 1)) i; };" >>a.h
    done
    exits 1 a.h --target $host --target spir --type s8
    says 'void *i.i.i.i.i.i.i.i.p  <- first to move'
    exits 1 a.h --target $host --target spir --type s9
    says 'struct s0 i.i.i.i.i.i.i.i.i  <- first to move' "has 'i.i.i.i.i.i.i.i.i.p' at byte 8"
}

headers() {
    printf '#include <%s.h>\n' stdio stdlib string stdint inttypes math time assert >a.h
    echo 'struct s { char c; uint64_t n; }; time_t now(FILE *);' >>a.h
    exits 0 a.h --target spir --target spir64 --type s
    says 'size 16'
    echo 'struct t { time_t when; };' >>a.h
    exits 2 a.h
    says "that target's C library"
    printf '#include <dirent.h>\nstruct s { int n; };\n' >a.h
    exits 2 a.h
    says "that target's C library"

    mkdir 'an include'
    echo 'typedef int id;' >'an include/id.h'
    printf '#include "id.h"\nstruct s { id n[N]; };\n' >a.h
    exits 2 a.h
    says "'id.h' file not found [parse-error]" '-I FOLDER'
    exits 0 a.h -- -I 'an include' -DN=2 -std=c11

    printf '#ifdef __OPENCL_VERSION__\ntypedef ulong id;\n#else\ntypedef int id;\n#endif\n' >id.h
    exits 1 a.h -- -DN=2
    echo 'namespace n { struct s { int i; }; }' >a.h
    exits 0 a.h
    mkdir build
    echo 'struct s { int n[N]; };' >a.h
    echo '[{"directory": "..", "file": "a.c", "command": "gcc -DN=2 -march=native -c a.c"}]' \
        >build/compile_commands.json
    exits 0 a.h -p build
}

library() {
    cat >a.hpp <<'END'
#include <array>
#include <iostream>
#include <vector>
struct plain {
    std::array<float, 3> at;
    std::uint32_t id;
    std::vector<int> list() const;
    void print(std::wostream &to) const;
};
using made_up = std::streamoff;
END
    exits 0 a.hpp
    says 'Compared 1 type'
    cat >>a.hpp <<'END'
struct holds { std::vector<plain> all; };
struct relies { made_up at; };
struct nests { relies r; };
struct points { holds *h; };
END
    exits 2 a.hpp
    says "'holds' has no layout on spir" "'relies' has no" "'nests' has no" 'Compared 2 types' --type
    exits 0 a.hpp --type plain
    exits 2 a.hpp --type nests --json
    says '"kind": "not-compared"'
}

doubling() {
    echo 'struct s0 { int *p; };' >a.h
    for level in $(seq 40); do
        echo "struct s$level { struct s$((level - 1)) a, b; };" >>a.h
    done
    exits 2 a.h --type s40
    says 'over 50000 members'
    exits 0 a.h --type s10 --target $host --target spir64
}

input() {
    printf '\357\273\277/* caf\351 */\r\nstruct s {\r\n int n;\r\n};\r\n' >'é b.h'
    exits 0 'é b.h'
    printf '\377\376i\0n\0t\0' >wide.h
    exits 2 wide.h
    says 'UTF-16'
    exits 2 absent.h
    says 'No such file'
    exits 2 .
    : >empty.h
    exits 2 empty.h
    says 'defines no struct'
    exits 2 'é b.h' --type absent
    exits 2 'é b.h' --target nonsense
    says nonsense
    exits 2
    exits 0 --help
    says 'Examples:'
}

json() {
    echo 'struct s { int a; void *p; };' >a.h
    exits 1 a.h --target $host --target spir --json
    says '"kind": "layout-mismatch"' '"first_moved": "p"' '"same": false' '"bit_offset": 32'
    exits 2 absent.h --json
    says '"kind": "parse-error"'
}

cuda() {
    echo 'struct s { float4 v; };' >a.cu
    "$ferry" layout a.cu >out 2>&1 || exit 77 # no toolkit that this libclang can read
    printf 'struct s { float a;\n#ifndef __CUDA_ARCH__\nint b;\n#endif\nfloat c; };\n' >a.cu
    exits 1 a.cu
    says "'b' is a member on the host, and not on the CUDA device" '<- only here'
    echo 'struct s { float a, c; };' >a.h
    exits 0 a.h a.cu
    printf '#include <thrust/device_ptr.h>\nstruct s { int n;\n#if __CUDA_ARCH__ == 1000\nint b;\n#endif\n};\n' >a.cuh
    exits 0 a.cuh
    exits 1 a.cuh -- -arch=sm_100
}

"$2"
