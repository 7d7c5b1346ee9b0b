#!/bin/sh
# usage: command.sh TOPIC
set -eu
# shellcheck source=tests/gen/common.sh
. "$TOP/tests/gen/common.sh"

compiles() {
    compile -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -fsyntax-only -xc "$1"
}

# refused WORDS ARGUMENT...
refused() {
    words=$1
    shift
    status=0
    "$FERRY" gen "$@" >out 2>errors || status=$?
    [ $status -eq 2 ] || fail "gen $* gave status $status"
    [ ! -s out ] || fail "gen $* printed code"
    echo "$words" | has errors
}

example() {
    "$FERRY" gen --opencl "$TOP/examples/opencl/tree.h" -- --target=x86_64-linux-gnu -ffreestanding |
        diff "$TOP/examples/opencl/tree.cl.h" - || fail "tree.cl.h is out of date"
}

facts() {
    "$FERRY" gen "$cases/facts.h" >types.h
    grep -q attributes_are_known types.h || exit 77
    has types.h <<'END'
FERRY_ARRAY(self->letters, self->k);
FERRY_BYTES(self->blob, self->k);
FERRY_MANY(self->parts, part, self->later);
FERRY_INCLUDE_BYTES(self->rest, (size_t)self->later * sizeof *self->rest);
END
    ! grep 'likely\|REVIEW\|#error' types.h || fail "a fact was taken for a guess"
    "$FERRY" gen "$cases/facts.h" --type whole >types.h
    compiles types.h
}

guesses() {
    accepted "$cases/guesses.h" >types.h
    has types.h <<'END'
FERRY_ONE(self->parent, tree); /* likely
FERRY_ARRAY(self->children, self->numChildren); /* likely
FERRY_ONE(self->children[i], tree); /* likely
FERRY_STRING(self->name); /* likely
FERRY_ONE(self->tail, tree); /* likely
FERRY_ONE(self->prev, list); /* likely
FERRY_ARRAY(self->begin, self->end - self->begin); /* REVIEW
FERRY_INSIDE(self->cursor); /* REVIEW
FERRY_ARRAY(self->keys, self->nkeys); /* likely
FERRY_STRING(self->keys[i]); /* likely
FERRY_ARRAY(self->values, self->value_count); /* likely
FERRY_ARRAY(self->starts, self->nkeys + 1); /* REVIEW
FERRY_ARRAY(self->flat, (int64_t)self->rows * (int64_t)self->cols); /* REVIEW
FERRY_ARRAY(self->lines[i], self->cols); /* REVIEW
FERRY_ARRAY(self->rows[i], self->lengths[i]); /* REVIEW
FERRY_KEEP(self->file); /* likely
FERRY_KEEP(self->hidden); /* REVIEW
FERRY_KEEP(self->user); /* likely
FERRY_KEEP(self->callback); /* likely
if (FILL_IN) { /* TODO
FERRY_ARRAY(self->either.unnamed[i].first, FILL_IN); /* TODO
FERRY_INCLUDE(self->trees, tree, 2);
FERRY_INCLUDE_BYTES(self->title, (size_t)(strlen(self->title) + 1) * sizeof *self->title); /* REVIEW
FERRY_TYPE(cs, cs, self)
END
    [ "$(grep -c '^#error' guessed.h)" -eq 1 ] || fail "there is not exactly one #error"
    ! compiles types.h 2>/dev/null || fail "a blank compiles"
    sed -i 's/FILL_IN/1/' guessed.h types.h
    ! compiles guessed.h 2>/dev/null || fail "weak guesses compile before review"
    compiles types.h
}

counts() {
    accepted "$cases/counts.h" >types.h
    has types.h <<'END'
FERRY_ARRAY(self->node_ids, self->length_node_ids); /* likely
FERRY_ARRAY(self->edge_ids, self->length_edge_ids); /* likely
FERRY_ARRAY(self->n_rows, self->length_n_rows); /* likely
FERRY_ARRAY(self->rows, self->length_rows); /* likely
FERRY_ARRAY(self->m_indices, self->m_indexCount); /* likely
FERRY_BYTES(self->file_data, self->file_size); /* likely
FERRY_MANY(self->parts, part, self->nparts); /* likely
FERRY_ONE(self->part, part); /* likely
FERRY_ONE(self->chosen, part); /* likely
FERRY_ARRAY(self->part_weights, self->nparts); /* REVIEW
FERRY_MANY(self->facet, part, self->num_facets); /* REVIEW
FERRY_ARRAY(self->orphans, FILL_IN); /* TODO
FERRY_ARRAY(self->items, FILL_IN); /* TODO
FERRY_ARRAY(self->x, self->n); /* REVIEW
FERRY_ARRAY(self->y, self->n); /* REVIEW
FERRY_ARRAY(self->vertices, self->vertex_count); /* REVIEW
FERRY_ARRAY(self->slots, self->max_slots); /* REVIEW
FERRY_BYTES(self->unknown, FILL_IN); /* TODO
END
    "$FERRY" gen "$cases/counts.h" --type graph >types.h
    compiles types.h
    partly '2 marked REVIEW' "$cases/counts.h" --type columns
}

instances() {
    cat >a.h <<'END'
template <class T> struct leaf { T value; };
template <class T> struct cell { leaf<T> *leaves; };
template <class T> struct undefined;
struct index { cell<short> *top; undefined<int> *handle; };
END
    "$FERRY" gen --opencl a.h >a.cl
    echo 'short value;' | has a.cl
}

enums() {
    echo 'enum { INCLUDED = 7 };' >kinds.h
    cat >shape.h <<'END'
#include "kinds.h"
#include <unistd.h>
static inline int f(void) { enum { ROUND = 99, LOCAL }; return LOCAL; }
typedef enum { ROUND = -2, step } kind;
enum { step_ = 5 };
struct shape { int tag; };
struct other { enum { NESTED = 3 } n; };
END
    "$FERRY" gen --opencl shape.h --type shape >shape.cl
    has shape.cl <<'END'
enum { INCLUDED = 7 };
enum { ROUND = -2 };
enum { step__ = -1 };
enum { step_ = 5 };
enum { NESTED = 3 };
typedef int kind;
END
    ! grep 'LOCAL\|_SC_' shape.cl || fail "an enum of a function or of the system was declared"
}

refusals() {
    echo 'struct a { int x; };' >good.h
    echo 'struct a { missing_t x; };' >bad.h
    echo 'int x;' >none.h
    echo 'struct a { int x; }; struct b : a { int *y; };' >derived.hpp
    echo 'struct a { __int128 x : 100; };' >wide.h
    cp good.h 'quo"te.h'
    refused 'name one header'
    refused 'name one header' good.h good.h
    refused 'no option --fast' --fast good.h
    refused 'needs a value' good.h --type
    refused 'absent.h' absent.h
    refused 'missing_t' bad.h
    refused 'missing_t' --opencl bad.h
    refused 'no struct or union named b' good.h --type b
    refused 'defines no struct or union' none.h
    refused 'base class' --opencl derived.hpp --type b
    partly "'b' is left out" --opencl derived.hpp
    echo 'FERRY_SIZE(struct a, 4);' | has out
    echo 'struct s0 { int *p; };' >deep.h
    for level in $(seq 40); do
        echo "struct s$level { struct s$((level - 1)) a, b; };" >>deep.h
    done
    refused 'over 50000 members' deep.h --type s40
    refused 'quotation mark' 'quo"te.h'
    refused 'wider than' --opencl wide.h -- --target=x86_64-linux-gnu
    refused 'big-endian' --opencl good.h -- --target=powerpc64-linux-gnu
    ! "$FERRY" gen good.h >/dev/full 2>errors || fail "a full disk went unnoticed"

    # Any C compiler can show what stops the device's.
    "$FERRY" gen --opencl good.h >good.cl
    ! compile -E -xc -D__ENDIAN_LITTLE__ good.cl >out 2>errors || fail "no mode was needed"
    echo ferry_opencl_build_options | has errors
}

input() {
    printf '\357\273\277struct a { struct b *b; };\r\nstruct b { T x; };\r\nstruct c { int y; };\r\n' \
        >'é b.h'
    accepted 'é b.h' -- -DT=short >types.h
    compile -DT=short -fsyntax-only -xc types.h
    "$FERRY" gen --opencl 'é b.h' --type a -- -DT=short --target=i386-linux-gnu >a.cl
    has a.cl <<'END'
FERRY_LINK(uint, struct b,
FERRY_SIZE(struct a, 4);
    short x;
END
    ! grep 'struct c' a.cl || fail "--type did not narrow the output"
    echo '[{"directory": ".", "file": "a.c", "command": "cc -DT=float -c a.c"}]' >compile_commands.json
    "$FERRY" gen --opencl 'é b.h' -p . | grep -q 'float x;'
    "$FERRY" gen --help | grep -q 'ferry gen --opencl'
}

"$1"
