# shellcheck shell=bash
# Completion for ferry. Commands and options are read from its help, so they cannot go stale.

_ferry() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
    elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^(usage: [a-z ]*\[|  )(--?[a-z][a-z-]*).*/\2/p')"
    elif [[ ${COMP_WORDS[1]} == check && $3 == @(check|--|--json) && $word != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    else
        return # bash offers files
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _ferry ferry
