#!/bin/bash
# Usage: scripts/test-builds.sh [STEP...]
#
# Checks that --fail-on leftovers never fails a clean build, by default with both tools:
#   maven   Surefire, with two forks and parallel methods
#   gradle  likewise, through a daemon
# Each builds tests/builds/shop BUILD_ROUNDS (50) times, taking JUnit 4, JUnit 5 and TestNG in turn.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"

tool=${THREADTRACE_TEST_TOOL:-$build_folder/threadtrace}
rounds=${BUILD_ROUNDS:-50}
modules=(junit4 junit5 testng)
shop=("$root/tests/builds/build.sh" "$cache")

# repeat TOOL ARGUMENT...: MODULE in an argument stands for each round's module.
repeat() {
    local round passed=0
    for ((round = 0; round < rounds; round++)); do
        mkdir traces
        if quietly "$tool" run --fail-on leftovers --options file=traces/%p-%t -- \
            "${shop[@]}" "${@/MODULE/${modules[round % ${#modules[@]}]}}"; then
            passed=$((passed + 1))
        fi
        rm -r traces
    done
    echo "$1: $passed of $rounds clean builds passed"
    ((passed == rounds)) || die "the others are above"
}

step_maven() {
    quietly "${shop[@]}" maven test-compile
    repeat maven --projects MODULE surefire:test
}

step_gradle() {
    quietly "${shop[@]}" gradle testClasses
    repeat gradle :MODULE:test --rerun
}

help_if_asked "$@"
(($#)) || set -- maven gradle
check_steps "$@"
prepare_tests

work=$(mktemp -d)
trap '[[ ! -e gradle-home ]] || "${shop[@]}" gradle --stop >/dev/null; rm -rf "$work"' EXIT
cd "$work"
for step; do
    run_step "$step"
done
