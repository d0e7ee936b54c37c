# Completion for bash. It reads the tool's own help, so it knows every verb and option.
# shellcheck shell=bash

_threadtrace() {
    local tool=$1 word=$2 previous=$3 verb=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$tool" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $word == -* ]]; then
        choices=$("$tool" "$verb" --help 2>/dev/null | sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')
    elif [[ $previous == --format ]]; then
        choices="html folded chrome prometheus"
    elif [[ $previous == --fail-on ]]; then
        choices="failure leak leftovers"
    elif [[ $verb == @(inspect|attach|detach) ]]; then
        choices=$(grep -ls '/libjvm\.so$' /proc/[0-9]*/maps | cut -d / -f 3)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _threadtrace threadtrace
