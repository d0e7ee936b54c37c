#!/bin/bash
# Usage: scripts/test.sh [STEP...]
#
# Installs what is missing, builds with warnings as errors and runs the steps, by default all:
#   lint   clang-format, clang-tidy and shellcheck
#   unit   the unit tests
#   asan   the unit tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   tsan   the ring's stress test under ThreadSanitizer
#   jvm    the tests on real JVMs
#   soak   a short run of scripts/soak.sh
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"

step_lint() {
    local sources status=0
    install_packages lint
    mapfile -t sources < <(find agent tools tests -name '*.[ch]' -o -name '*.cc')
    clang-format --dry-run --Werror "${sources[@]}" || status=1
    find scripts tests .ci -type f \( -name '*.sh' -o -name '*.bash' -o -name run \) -print0 |
        xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR || status=1
    # One file a run: the analyzer misreads va_start in every file after its first.
    printf '%s\n' "${sources[@]}" | grep -v '\.h$' |
        xargs -P "$(nproc)" -n 1 clang-tidy -p "$build_folder" --quiet 2>&1 |
        sed '/ warnings\? generated\.$/d' || status=1
    ((status == 0)) || die "lint found the faults above"
}

step_unit() {
    criterion "$build_folder/tests/unit_tests"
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
    sanitized asan address,undefined
}

step_tsan() {
    sanitized tsan thread --filter 'ring/*'
}

# How old a lost event may be depends on the machine's load, so that is not asserted here.
step_soak() {
    SOAK_THREADS=100000 SOAK_KILLS=10 SOAK_MAX_AGE_MS=60000 scripts/soak.sh
}

step_jvm() {
    criterion "$build_folder/tests/jvm_tests"
}

help_if_asked "$@"
(($#)) || set -- lint unit asan tsan soak jvm
check_steps "$@"

cd "$root"
prepare_tests
for step; do
    run_step "$step"
done
