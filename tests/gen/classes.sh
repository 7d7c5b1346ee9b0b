#!/bin/sh
# Drafts for C++, against ferry.hpp. CXX is the compiler, and LIBRARY is ferry's shared one.
# usage: classes.sh TOPIC
set -eu
# shellcheck source=tests/gen/common.sh
. "$TOP/tests/gen/common.sh"

cxx() {
    "$CXX" -std=c++17 -Wall -Wextra -Werror -I. -I"$TOP/include" "$@"
}

ready() {
    "$FERRY" gen "$cases/classes.hpp" >draft.hpp
    has draft.hpp <<'END'
// geo::point needs no description.
// geo::owner needs no description.
// geo::box<T> needs no description.
// geo::own has a description already.
// disc has virtual functions
template <class T, int Alignment>
END
    cxx ${SANITIZE:+"-fsanitize=$SANITIZE"} -o send "$cases/classes.cpp" "$LIBRARY" \
        -Wl,-rpath,"$(dirname "$LIBRARY")"
    ./send
    "$FERRY" gen "$cases/classes.hpp" --type index >draft.hpp
    echo 'cell<T> &self' | has draft.hpp
    ! grep mesh draft.hpp || fail "--type did not narrow the output"
}

# The user moves each friend into its class, and accepts the rest.
hard() {
    cp "$cases/hard_classes.hpp" a.hpp
    partly "'bound' is left out" a.hpp
    has out <<'END'
// point needs no description.
#if 0 /* TODO: hidden has members that are not public
w.host_only(self.link); /* REVIEW
w.host_only(self.table); /* REVIEW
w.host_only(self.flags); /* REVIEW
w.many(self.samples, self.sample_count); /* likely
END
    sed '/^#error/d' out >draft.hpp
    sed -n '/^friend .* hidden &/,/^}/p' out >hidden.inc
    sed -n '/^friend .* node &/,/^}/p' out >node.inc
    sed -i -e '1i #include <ferry.hpp>' -e '/int value_count/r hidden.inc' -e '/struct node/r node.inc' a.hpp
    cxx -fsyntax-only -xc++ - <<'END'
#include "draft.hpp"
template <class... T> void send_each(ferry::device &to, T &...each) { (ferry::send(to, each).pull(), ...); }
template void send_each(ferry::device &, hidden &, list<int> &, mixed &);
END
}

# What gen cannot see for itself, the compiler tells it.
rejected() {
    echo 'template <class T> struct box { T value; }; struct holder { box<int *> b; };' >a.hpp
    partly 'does not compile' a.hpp
}

"$1"
