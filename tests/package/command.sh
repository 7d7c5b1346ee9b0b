#!/usr/bin/env bash
# The installed command in a moved prefix, with its man page and completions.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_and_move
use_command "$prefix"
PATH=$prefix/bin:$PATH

# shellcheck source=packaging/ferry.bash
source "$prefix/share/bash-completion/completions/ferry"

bash_offers() {
    COMP_WORDS=(ferry "$@")
    COMP_CWORD=$#
    _ferry ferry "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

zsh_offers() {
    zsh -f "$here/offers.zsh" "$prefix"/share/zsh/* "ferry $*"
}

expect 0 '^layout lint$' bash_offers l
expect 0 '^--log-file$' bash_offers check --l
expect 0 '^$' bash_offers check -- ./solver --l
expect 0 '^--help --json$' bash_offers info --

page=$prefix/share/man/man1/ferry.1
expect 0 '^$' groff -man -ww -z "$page"
manual=$(groff -man -Tascii -P-cbou "$page")

# Whatever the help names, the other two must know.
for command in $(bash_offers ''); do
    [[ $manual == *"$command"* ]] || fail "the man page lacks $command"
    [[ $command != -* ]] || continue
    expect 0 "ferry $command" zsh_offers "${command%?}"
    offered=$(zsh_offers "$command" --)
    for option in $(bash_offers "$command" --); do
        [[ $manual == *"$option"* ]] || fail "the man page lacks $command $option"
        [[ $offered == *"$option"* ]] || fail "zsh does not offer $command $option: $offered"
    done
done
