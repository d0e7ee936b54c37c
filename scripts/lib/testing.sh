# Installs what the tests need and builds them. Needs common.sh, debian.sh and conda.sh.
# shellcheck shell=bash disable=SC2154
. "$root/scripts/lib/guest.sh"
. "$root/scripts/lib/unstable.sh"

install_node_packages() {
    local wanted
    mapfile -t wanted < <(packages_of npm)
    # Some builds of Node.js bring their own npm, and conflict with Debian's.
    have npm || install_packages npm-client
    once "$cache/node" "${wanted[*]}" \
        quietly npm install --prefix "$cache/node" --ignore-scripts --no-audit "${wanted[@]}"
}

# The schema by which Jenkins reads JUnit XML. Debian has it among the tests of pytest.
unpack_junit_schema() {
    local folder=$cache/junit-schema
    fetch_sources "$folder/work" pytest
    tar -xf "$folder"/work/pytest_*.orig.tar.gz -O --wildcards '*/junit-10.xsd' >"$folder/junit-10.xsd"
    rm -r "$folder/work"
}

# Debian's Gradle is too old for JUnit 5. Without micromamba, the tests that need it skip.
install_gradle() {
    ! have micromamba || conda_install "$cache/gradle" --no-deps gradle=9
}

# configure_tests FOLDER [CMAKE OPTION...]
configure_tests() {
    configure "$@" -DTHREADTRACE_TESTS=ON -DTHREADTRACE_WERROR=ON -DTHREADTRACE_CACHE="$cache"
}

# build_tests TARGET
build_tests() {
    umask 022 # tests share files with other users
    say "Building in $build_folder (at $SECONDS s)"
    configure_tests "$build_folder"
    build "$build_folder" "$1"
}

prepare_tests() {
    local jdks_job
    umask 022
    {
        install_jdks
        install_gradle
    } &
    jdks_job=$!
    install_packages build unit test
    install_node_packages
    install_guest_kernel
    install_unstable_jdks 26 27
    once "$cache/junit-schema" pytest unpack_junit_schema
    wait "$jdks_job"
    build_tests all
}

# A test script's steps are its functions step_NAME.
check_steps() {
    local step
    for step; do
        have "step_$step" || die "no step \"$step\"; see --help"
    done
}

# run_step NAME [ARGUMENT...]
run_step() {
    say "$* (at $SECONDS s)"
    "step_$1" "${@:2}"
}

# Runs a Criterion binary, for which finding no test at all would be a success.
criterion() {
    "$@" 2>&1 | tee "$build_folder/criterion.log" || return
    grep -q 'Synthesis: Tested: [1-9]' "$build_folder/criterion.log" || die "no test ran: $*"
}
