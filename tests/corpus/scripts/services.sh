# Reads a service's header and marks. A service is named KIND/NAME; see ../README.md.
# shellcheck shell=bash disable=SC2154

# select_services PATTERN...: those whose name matches any of these regular expressions, or all.
select_services() {
    local IFS='|'
    (cd "$corpus" && printf '%s\n' {leak,growth,sizing,healthy}/*.*) | sed 's/\.[a-z]*$//' | grep -iE "$*"
}

main_source() {
    echo "$corpus/$1".*
}

# The main source, then the files in the folder of the same name.
sources_of() {
    main_source "$1"
    [[ ! -d $corpus/$1 ]] || printf '%s\n' "$corpus/$1"/*
}

# header SERVICE KEY [DEFAULT]: the values of the lines "// KEY: VALUE".
header() {
    local values
    values=$(sed -n "s|^// $2: ||p" "$(main_source "$1")")
    echo "${values:-${3:-}}"
}

# The qualified name of the class that a source file is named for.
class_of() {
    local file=${1##*/}
    echo "$(sed -n 's/^package \([a-z0-9.]*\).*/\1/p' "$1").${file%.*}"
}

# marked SERVICE MARK: "FILE:LINE" of each line whose closing comment has the mark.
marked() {
    sources_of "$1" | xargs -d '\n' grep -HnE "[^ ] +// ([A-Z]+ )*$2( [A-Z]+)*\$" |
        sed -E 's|^[^:]*/([^/:]*:[0-9]+):.*|\1|' || true
}

# Prints a service's right answer as JSON.
answer_of() {
    jq -n --arg service "$1" --arg cause "$(header "$1" cause)" --arg uses "$(header "$1" uses)" \
        --arg says "$(header "$1" says)" --arg culprits "$(marked "$1" CULPRIT)" \
        --arg named "$(marked "$1" NAMED)" \
        '$ARGS.named | (.says, .culprits, .named) |= split("\n")'
}
