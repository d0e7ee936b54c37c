# The documents that are made at package time. Needs lib/common.sh.
# shellcheck shell=bash disable=SC2154

# The reference pages of docs/, with their links reduced to text.
manual_page() {
    {
        printf '# NAME\n\nthreadtrace - %s\n\n' \
            "$(sed -n 's/^Description: //p' "$root/scripts/package/control")"
        printf '# SYNOPSIS\n\n**threadtrace** *VERB* [*OPTIONS*] ...\n\n'
        printf '**java** -agentpath:*PREFIX*/lib/libthreadtrace.so[=*OPTIONS*] ...\n'
        sed -E 's/\[([^]]*)\]\([^)]*\)/\1/g; s/^# .*/\n\U&/' "$root"/docs/{verbs,options}.md
        printf '\n# SEE ALSO\n\nThe whole manual is in share/doc/threadtrace.\n'
    } | lowdown -s -t man --out-no-smarty \
        -M title=THREADTRACE -M section=1 -M "source=threadtrace $version"
}

# notice TITLE FILE
notice() {
    printf '\n======== %s ========\n\n' "$1"
    cat "$2"
}

notices_of_parts() {
    local file folder
    local -A seen=()
    for folder; do
        for file in "$folder"/notices/*; do
            [[ -v seen[${file##*/}] ]] || notice "${file##*/}" "$file"
            seen[${file##*/}]=1
        done
    done
    for folder in /usr/share/doc/{uthash-dev,libxxhash-dev,node-d3*}; do
        notice "${folder##*/}" "$folder/copyright"
    done
}

# third_party_notices LIBRARIES_FOLDER...
third_party_notices() {
    local parts licence
    parts=$(notices_of_parts "$@")
    echo "threadtrace's binaries contain parts of the works below, and parts of GCC's runtime"
    echo "libraries, whose licence exception allows that without conditions."
    echo "$parts"
    for licence in /usr/share/common-licenses/*; do
        ! grep -qE "$licence([^-.0-9]|\.?$)" <<<"$parts" || notice "$licence" "$licence"
    done
}
