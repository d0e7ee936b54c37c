#!/bin/bash
# Usage: scripts/test.sh [STEP[:FILTER]...]
#
# Installs what is missing, builds with warnings as errors and runs the steps, by default all:
#   lint     clang-format, clang-tidy and shellcheck
#   unit     the unit tests; alone, it needs only the build's packages and Criterion
#   viewers  the unit tests that open exports in Chromium, Firefox and promtool
#   asan     both of those under AddressSanitizer and UndefinedBehaviorSanitizer
#   tsan     the stress tests of the ring and the sweeper under ThreadSanitizer
#   soak     a short run of scripts/soak.sh
#   jvm      the tests on real JVMs
#   corpus   a part of scripts/corpus.sh; needs root
# FILTER is a glob on SUITE/TEST, as in 'jvm:attach/*jdk21'. For lint it is a glob on paths, as in
# 'lint:tools/*', for soak it is a step of that script, and for corpus a pattern of services.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"

lint_folder=$build_folder/lint

step_lint() {
    local filter=${1:-*} sources scripts status=0
    mapfile -t sources < <(find agent tools tests -path "$filter" \( -name '*.[ch]' -o -name '*.cc' \))
    mapfile -t scripts < <(find scripts tests .ci -path "$filter" -type f \
        \( -name '*.sh' -o -name '*.bash' -o -name run \))
    ((${#sources[@]} + ${#scripts[@]})) || die "no file to lint matches $filter"
    ((${#sources[@]} == 0)) || clang-format --dry-run --Werror "${sources[@]}" || status=1
    ((${#scripts[@]} == 0)) || shellcheck --external-sources --source-path=SCRIPTDIR "${scripts[@]}" || status=1
    # One file a run: the analyzer misreads va_start in every file after its first.
    printf '%s\n' "${sources[@]}" | sed '/\.h$/d' |
        xargs -r -P "$(nproc)" -n 1 clang-tidy -p "$lint_folder" --quiet 2>&1 |
        sed '/ warnings\? generated\.$/d' || status=1
    ((status == 0)) || die "lint found the faults above"
}

# Lint runs beside the other steps at the lowest priority, so it takes the time that they spend
# waiting. It has its own copy of the compile commands, which a step may write again.
start_lint() {
    install_packages lint
    mkdir -p "$lint_folder"
    cp "$build_folder/compile_commands.json" "$lint_folder"
    set -m # a process group of its own, to be ended as a whole
    (renice -n 19 -p "$BASHPID" >/dev/null && step_lint "$1") </dev/null >"$lint_folder/log" 2>&1 &
    set +m
    lint_job=$!
    trap 'kill -- "-$lint_job" 2>/dev/null || true' EXIT
}

finish_lint() {
    local status=0
    say "lint (at $SECONDS s)"
    wait "$lint_job" || status=$?
    trap - EXIT
    cat "$lint_folder/log"
    return "$status"
}

step_unit() {
    criterion "$build_folder/tests/unit_tests" --filter "${1:-!(viewers/*)}"
}

step_viewers() {
    criterion "$build_folder/tests/unit_tests" --filter "${1:-viewers/*}"
}

# sanitized NAME SANITIZERS [CRITERION OPTION...]
sanitized() {
    local folder=$build_folder/$1 flags="-O1 -fsanitize=$2 -fno-sanitize-recover=all"
    configure_tests "$folder" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS="$flags"
    build "$folder" unit_tests
    # Criterion passes a test whatever happens as its process exits, which is when leaks are
    # found. So the reports go to files, and any report fails the step.
    rm -f "$folder"/finding.*
    local status=0 options=log_path=\"$folder/finding\"
    # The sanitizers' fixed address ranges clash with the randomization of newer kernels.
    ASAN_OPTIONS=$options UBSAN_OPTIONS=$options TSAN_OPTIONS=$options \
        criterion setarch --addr-no-randomize "$folder/tests/unit_tests" "${@:3}" || status=$?
    ! cat "$folder"/finding.* 2>/dev/null || die "the sanitizer found the faults above"
    return "$status"
}

step_asan() {
    sanitized asan address,undefined --filter "${1:-*}"
}

step_tsan() {
    sanitized tsan thread --filter "${1:-@(ring/*|sweeper/threads_that_race*)}"
}

step_soak() {
    (($#)) || set -- threads kills mayhem
    SOAK_THREADS=100000 SOAK_KILLS=10 SOAK_SECONDS=8 scripts/soak.sh "$@"
}

step_jvm() {
    criterion "$build_folder/tests/jvm_tests" --filter "${1:-*}"
}

# Each kind of verdict, and real software that is quick to install. With so few, all must be right.
step_corpus() {
    local services=(ForgetfulCaller SharedCachedPool DrainedNode TomcatTimer EmbeddedTomcat
        WaitingCarriers NettyGroupPerCall SpringDefaultAsync ApacheLeaseQueue OpenMpTeams
        ShardsInUse ClosingCache JettyUnderLoad)
    if ((EUID != 0)) && [[ ${CI:-} != true ]]; then
        say "The corpus is skipped: it needs root, to give each service a user of its own"
        return
    fi
    scripts/corpus.sh --build "$build_folder" --folder "$build_folder/corpus-part" "${@:-${services[@]}}"
}

help_if_asked "$@"
(($#)) || set -- lint unit viewers asan tsan soak jvm corpus
steps=("${@%%:*}")
check_steps "${steps[@]}"

cd "$root"
if [[ $(printf '%s\n' "${steps[@]}" | sort -u) == unit ]]; then
    install_packages build unit
    build_tests unit_tests
else
    prepare_tests
fi
for step; do
    IFS=: read -r name filter <<<"$step"
    if [[ $name == lint ]]; then
        [[ -z ${lint_job:-} ]] || finish_lint
        start_lint "$filter"
    else
        run_step "$name" ${filter:+"$filter"}
    fi
done
[[ -z ${lint_job:-} ]] || finish_lint
say "passed (at $SECONDS s)"
