# Holds the packaged binaries to what docs/install.md promises. Needs lib/common.sh.
# shellcheck shell=bash

# refuse FILE PROBLEM: fails if any line comes in.
refuse() {
    local found
    found=$(paste -sd ' ')
    [[ -z $found ]] || die "${1##*/} $2: $found"
}

# musl answers to these names of glibc's, and ignores the versions of symbols.
check_loads_on_both() {
    readelf --dynamic "$1" | awk '/NEEDED|R(UN)?PATH/ &&
        !/\[lib(c|m|dl|rt|pthread)\.so\.[0-9]+\]/ { print $NF }' |
        refuse "$1" "needs more than the C library"
    readelf --version-info "$1" | grep -o 'GLIBC_[0-9A-Z_.]*' | sort -u |
        awk -F '[_.]' '$2 != 2 || $3 > 17' | refuse "$1" "needs a newer glibc than 2.17"
    comm -23 <(nm --dynamic "$1" | awk '$1 == "U" { sub(/@.*/, ""); print $2 }' | sort -u) \
        <(readelf --syms --wide "$2" |
            awk '$5 != "LOCAL" && $6 == "DEFAULT" && $7 != "UND" { print $8 }' | sort -u) |
        refuse "$1" "needs what musl lacks"
    nm --dynamic "$1" | awk '/ (strerror_r|basename|reg(comp|exec)|(send|recv)msg)@/ { print $2 }' |
        refuse "$1" "calls what musl declares differently"
}

check_is_static() {
    readelf --dynamic --program-headers "$1" | awk '/NEEDED|R(UN)?PATH|interpreter/ { print $NF }' |
        refuse "$1" "is not static"
}

# check_tree FOLDER MUSL_ARCHIVE
check_tree() {
    local agent=$1/lib/libthreadtrace.so
    check_loads_on_both "$agent" "$2"
    check_is_static "$1/bin/threadtrace"
    check_is_static "$1/libexec/threadtrace/jattach"
    nm --dynamic --defined-only "$agent" | awk '$3 !~ /^Agent_On/ { print $3 }' |
        refuse "$agent" "exports more than its entry points"
    stat --format %s "$agent" | awk '$1 >= 1.5 * 2^20 { print $1, "bytes" }' |
        refuse "$agent" "is not under 1.5 MiB"
}
