#!/bin/bash
# Usage: scripts/corpus.sh [record|score|dumps|score-dumps] [OPTION...] [PATTERN...]
#
# Runs the services of tests/corpus and scores the verdicts, or does only one of these:
#   record  runs each service to a limit and again stopped early, and saves the traces; needs root
#   score   scores the saved traces. It fails unless 95% of the services are right, no healthy one
#           is called a leak, and no leak is called healthy
#   dumps   runs each service with no agent, and saves two thread dumps and a JFR recording; needs root
#   score-dumps  scores those. It fails if a healthy service is blamed
#
# A PATTERN is a regular expression that chooses services by name, such as "healthy/" or "Tomcat".
#   --folder FOLDER  where the files are saved (build/corpus, or build/corpus-dumps)
#   --build FOLDER   uses the agent and the tool in this folder, and builds neither
#   --jdk VERSION    runs on this JDK, or on the oldest that the service can use, and not on its own
#   --flags FLAGS    more flags for each JVM, such as -XX:ActiveProcessorCount=64
#   --jobs N         JVMs at a time (four for each core)
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
corpus=$root/tests/corpus
. "$root/tests/corpus/scripts/services.sh"
. "$root/tests/corpus/scripts/package.sh"
. "$root/tests/corpus/scripts/record.sh"

# Other users run the services, and may not be able to read the checkout. So they run in $stage.
prepare_services() {
    local libraries
    ((EUID == 0)) || die "running the services needs root, to give each a user of its own"
    mapfile -t libraries < <(libraries_of "${services[@]}")
    install_libraries "${libraries[@]}"
    install_jdks
    [[ -z $jdk || -x $cache/jdk$jdk/bin/java ]] || die "--jdk $jdk: there is no $cache/jdk$jdk"
    compile_services "${services[@]}"
    stage=$(mktemp -d /tmp/threadtrace-corpus-XXXXXX)
    trap 'wait; rm -rf "$stage"' EXIT
    chmod 755 "$stage"
    say "Running ${#services[@]} services (at $SECONDS s), into $folder"
}

record() {
    prepare_services
    cp "$binaries/libthreadtrace.so" "$stage"
    run_services record_run early limit
}

dumps() {
    install_packages build
    prepare_services
    run_services dump_run dumps
}

score() {
    local service run
    for service in "${services[@]}"; do
        [[ -e $folder/$service/answer.json ]] || die "$service is not in $folder; record it first"
    done
    for service in "${services[@]}"; do
        cat "$folder/$service/answer.json"
        for run in early limit; do
            "$binaries/threadtrace" report --json "$folder/$service/$run.ttrace" || echo null
        done
    done | jq -nr --unbuffered -f "$corpus/scripts/score.jq"
}

score-dumps() {
    local service files
    for service in "${services[@]}"; do
        cat "$folder/$service/answer.json"
        for files in first.txt second.txt 'first.txt second.txt' recording.jfr; do
            # shellcheck disable=SC2086 # there may be two files
            (cd "$folder/$service" && JAVA_HOME=$cache/jdk25 "$binaries/threadtrace" report --json $files) || echo null
        done
    done | jq -nr -f "$corpus/scripts/score-dumps.jq"
}

help_if_asked "$@"
steps=(record score) folder='' binaries='' jdk='' extra_flags='' jobs=$((4 * $(nproc))) patterns=()
[[ ! ${1:-} =~ ^(record|score|dumps|score-dumps)$ ]] || { steps=("$1") && shift; }
while (($#)); do
    [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
    case $1 in
    --folder) folder=$(realpath -m "${2:?$1 needs a folder}") ;;
    --build) binaries=$(realpath -e "${2:?$1 needs a folder}") ;;
    --jdk) jdk=${2:?$1 needs a version} ;;
    --flags) extra_flags+=" ${2?$1 needs flags}" ;;
    --jobs) jobs=${2:?$1 needs a number} ;;
    -*) die "no option \"$1\"; see --help" ;;
    *) patterns+=("$1") && shift && continue ;;
    esac
    shift 2
done
[[ $jobs =~ ^[1-9][0-9]*$ ]] || die "--jobs must be a positive number"
[[ ${steps[0]} != *dumps ]] || : "${folder:=$build_folder/corpus-dumps}"
: "${folder:=$build_folder/corpus}"
mapfile -t services < <(select_services "${patterns[@]}")
((${#services[@]})) || die "no service matches \"${patterns[*]}\""

umask 022
install_packages corpus
if [[ -z $binaries && ${steps[0]} != dumps ]]; then
    binaries=$build_folder
    install_packages build
    configure "$binaries"
    build "$binaries" threadtrace agent
fi
for step in "${steps[@]}"; do
    "$step"
done
