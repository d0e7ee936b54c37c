# Sourced first by every script: where things are, messages, and building.
# shellcheck shell=bash
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
version=$(sed -n 's/^project(threadtrace VERSION \([^ ]*\).*/\1/p' "$root/CMakeLists.txt")

# A script's help is the comment that it opens with.
help_if_asked() {
    [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit
}

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

default_cache() {
    local spare=${TMPDIR:-/tmp}/threadtrace-cache-$EUID
    if ((EUID == 0)); then
        echo /var/cache/threadtrace
    elif [[ -O ${HOME:-} ]]; then
        echo "${XDG_CACHE_HOME:-$HOME/.cache}/threadtrace"
    else
        mkdir -m 700 "$spare" 2>/dev/null || true
        [[ -O $spare && ! -L $spare ]] || die "no home, and $spare is not yours; set THREADTRACE_CACHE"
        echo "$spare"
    fi
}
cache=${THREADTRACE_CACHE:-$(default_cache)}

# In the checkout, unless that or an earlier build belongs to someone else.
build_folder=$root/build
if [[ ! -O $build_folder && (-e $build_folder || ! -w $root) ]]; then
    build_folder=$cache/build-$(cksum <<<"$root" | cut -d ' ' -f 1)
fi

have() {
    command -v "$1" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1 </dev/null) || status=$?
    ((status == 0)) || printf '%s\nfailed: %s\n' "$output" "$*" >&2
    return "$status"
}

# once FOLDER KEY COMMAND...: fills FOLDER by running COMMAND, unless it was filled with this KEY.
once() {
    [[ $(cat "$1/.filled" 2>/dev/null) != "$2" ]] || return 0
    say "Preparing $1"
    "${@:3}"
    echo "$2" >"$1/.filled"
}

# The packages of the given groups of packages.txt, one a line.
packages_of() {
    local group
    for group; do
        awk -v group="$group" '$1 == group { for (i = 2; i <= NF; i++) print $i }' \
            "$root/scripts/packages.txt"
    done
}

# configure FOLDER [CMAKE OPTION...]. A folder that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=Ninja quietly cmake -S "$root" -B "$@"
}

# build FOLDER [TARGET...]
build() {
    quietly cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"} 2>&1 |
        sed '/^\[[0-9 /%]*\] /d' >&2
}
