#!/usr/bin/env bash
# With ferry_lint_descriptions, a pointer that is added to a header and not described fails the build.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
cp -R "$here/linted" "a project"
cd "a project"
mkdir include

# The clock of a file system may not have moved since the last build.
members() {
    echo "struct list { $1 };" >include/list.h
    while [[ -e out/program && ! include/list.h -nt out/program ]]; do touch include/list.h; done
}

members 'LINK next;'
printf '%s\n' '#include <ferry.h>' '#include <list.h>' \
    'FERRY_TYPE(list, struct list, l) { FERRY_ONE(l->next, list); }' \
    'int main(void) { return 0; }' >'my main.c'
"$CMAKE" -S . -B out -DCMAKE_PREFIX_PATH="$prefix"
expect 0 '0 findings in 1 file' "$CMAKE" --build out
[[ $("$CMAKE" --build out) != *findings* ]] || fail "it ran though nothing had changed"

members 'LINK next; LINK forgotten;'
for attempt in first second; do
    if output=$("$CMAKE" --build out 2>&1); then fail "the $attempt build passed"; fi
    [[ $output == *forgotten*undescribed-pointer* ]] || fail "it failed otherwise: $output"
done

members 'LINK next; int number;'
"$CMAKE" --build out
out/program
