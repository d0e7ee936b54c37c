# Holds the packaged binaries to what docs/install.md promises. Needs lib/common.sh.
# shellcheck shell=bash

# refuse FILE PROBLEM: fails if any line comes in.
refuse() {
    local found
    found=$(paste -sd ' ')
    [[ -z $found ]] || die "${1##*/} $2: $found"
}

check_needs_only_old_glibc() {
    readelf --dynamic "$1" | awk '/NEEDED|R(UN)?PATH/ &&
        !/\[(lib(c|m|dl|rt|pthread)|ld-linux-[a-z0-9-]+)\.so\.[0-9]+\]/ { print $NF }' |
        refuse "$1" "needs more than glibc"
    readelf --version-info "$1" | grep -o 'GLIBC_[0-9A-Z_.]*' | sort -u |
        awk -F '[_.]' '$2 != 2 || $3 > 17' | refuse "$1" "needs a newer glibc than 2.17"
}

check_tree() {
    local agent=$1/lib/libthreadtrace.so file
    for file in "$agent" "$1/bin/threadtrace" "$1/libexec/threadtrace/jattach"; do
        check_needs_only_old_glibc "$file"
    done
    nm --dynamic --defined-only "$agent" | awk '$3 !~ /^Agent_On/ { print $3 }' |
        refuse "$agent" "exports more than its entry points"
    stat --format %s "$agent" | awk '$1 >= 1.5 * 2^20 { print $1, "bytes" }' |
        refuse "$agent" "is not under 1.5 MiB"
}
