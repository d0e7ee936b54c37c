#!/bin/bash
# Usage: scripts/test-package.sh [STEP[:FILTER]...]
#
# Builds the packages and runs the steps, by default all. It needs root. These diagnose a real leak
# outside the checkout:
#   tarball   with the unpacked tarball, which also attaches with its own jattach
#   deb       with the .deb, installed in a folder
#   clone     with a clone of the last commit, through scripts/run.sh and cmake --install
#   glibc     in a root folder that has only a JDK and glibc 2.17, and attaches there
#   musl      the same with musl, for which scripts/musl-jdk.sh first builds a JDK
#   aarch64   on Debian's arm64 kernel and two JDKs under QEMU, where it verifies the stack cache
# These run the tests against the packaged agent and tool. FILTER is a glob on SUITE/TEST.
#   unit      the unit tests, many of which run the tool
#   jvm       the JVM tests
#   musl-jvm  the JVM tests that apply on the JDK for musl
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"
. "$root/scripts/lib/demo.sh"
. "$root/scripts/lib/unstable.sh"
. "$root/scripts/package/aarch64.sh"
. "$root/scripts/package/musl.sh"

# unpack ARCHITECTURE FOLDER
unpack() {
    mkdir -p "$2"
    tar -xzf "$root/dist/threadtrace-$version-linux-$1.tar.gz" -C "$2" --strip-components=1
}

# expect_leak LIMIT: checks the JSON report that comes in.
expect_leak() {
    local report
    report=$(cat)
    jq --exit-status --arg limit "$1" '
        .verdict.limit == $limit and .verdict.cause == "leak" and .lost_events == 0 and
        .sites[0].pools > 100 and any(.sites[0].frames[]; test("ReportService.export")) and
        any(.sites[0].frames[]; test("JVM_StartThread"))' <<<"${report:-null}" >/dev/null ||
        die "wrong report: $report"
}

# diagnose_with PREFIX: the tool under PREFIX has to find its agent by itself.
diagnose_with() {
    mkdir -m 777 traces
    quietly "$1/bin/threadtrace" run --options "file=$PWD/traces/shop.ttrace" -- \
        "${limited[@]}" java -cp "$work/demo" com.shop.Shop
    "$1/bin/threadtrace" report --json traces/shop.ttrace | expect_leak rlimit-nproc
}

jni_include() {
    echo "$(dirname "$(realpath "$(command -v javac)")")/../include"
}

# expect_attach PID TRACE TOOL...: twice, as the second finds the agent loaded.
expect_attach() {
    local round
    for round in 1 2; do
        quietly "${@:3}" attach "$1" "file=$2.$round"
        quietly "${@:3}" detach "$1"
        "${@:3}" threads --json "$2.$round" |
            jq --exit-status --slurp 'any(.name == "main" and .stack_size > 0)' >/dev/null ||
            die "attach saw no main thread"
    done
    kill "$1"
}

# start_echo COMMAND...: starts a JVM that waits, and sets echo_pid.
start_echo() {
    coproc jvm { exec "$@" Echo; }
    # shellcheck disable=SC2154 # coproc sets it
    echo_pid=$jvm_PID
    read -r -u "${jvm[0]}"
}

step_tarball() {
    diagnose_with "$packaged"
    start_echo java -cp "$work/demo"
    expect_attach "$echo_pid" "$PWD/echo" env PATH=/nowhere "$packaged/bin/threadtrace"
}

step_deb() {
    # The folder's package database is empty, so it does not know of glibc.
    mkdir -p system/var/lib/dpkg
    quietly dpkg --root=system --log=/dev/null --ignore-depends=libc6 \
        --install "$root/dist/threadtrace_${version}_amd64.deb"
    diagnose_with "$PWD/system/usr"
}

step_clone() {
    git clone --quiet "file://$root" clone
    clone/scripts/run.sh >report 2>log || die "run.sh failed: $(cat log)"
    grep -q '^Culprit .*ReportService.export' report || die "wrong report: $(cat report)"
    quietly cmake --install clone/build --prefix "$PWD/installed"
    rm -rf clone
    diagnose_with "$PWD/installed"
}

# diagnose_in_root JDK_HOME: in the folder `system`, which so far has only a C library.
diagnose_in_root() {
    mkdir -p system/{proc,jdk} && mkdir -m 1777 system/tmp
    cp -r "$work/demo" "$packaged" system
    # The mounts exist only in each command's own namespace.
    local inside=(unshare --mount sh -ec "mount -t proc proc system/proc
        mount --bind -o ro '$1' system/jdk
        exec prlimit --nproc=300 chroot --userspec=$demo_user:$demo_user system \"\$@\"" -)
    local tool=("${inside[@]}" /packaged/bin/threadtrace)
    quietly "${tool[@]}" run --options file=/tmp/shop.ttrace -- /jdk/bin/java -cp /demo com.shop.Shop
    "${tool[@]}" report --json /tmp/shop.ttrace | expect_leak rlimit-nproc
    start_echo "${inside[@]}" /jdk/bin/java -cp /demo
    expect_attach "$echo_pid" /tmp/echo "${tool[@]}"
}

step_glibc() {
    local glibc=$cache/compiler-x86_64/x86_64-conda-linux-gnu/sysroot/lib64
    install_jdks
    mkdir -p system/lib64
    cp -a "$glibc"/{ld-*,lib{c,m,dl,rt,pthread}[-.]*so*} system/lib64
    [[ $(chroot system /lib64/libc.so.6) == *'version 2.17'* ]] || die "not glibc 2.17"
    diagnose_in_root "$cache/jdk8"
}

# test_packaged SUITE [CRITERION OPTION...]
test_packaged() {
    CI=true THREADTRACE_TEST_AGENT=$packaged/lib/libthreadtrace.so \
        THREADTRACE_TEST_TOOL=$packaged/bin/threadtrace criterion "$build_folder/tests/$1" "${@:2}"
}

step_unit() {
    prepare_tests
    test_packaged unit_tests --filter "${filter:-*}"
}

step_jvm() {
    prepare_tests
    test_packaged jvm_tests --filter "${filter:-*}"
}

help_if_asked "$@"
(($#)) || set -- tarball deb clone glibc musl aarch64 unit jvm musl-jvm
check_steps "${@%%:*}"
((EUID == 0)) || die "needs root"

architectures=(x86_64)
[[ " $* " != *" aarch64 "* ]] || architectures+=(aarch64)
"$root/scripts/package.sh" "${architectures[@]}"
install_packages package-test
umask 022
work=$(mktemp -d /tmp/threadtrace-package-XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
packaged=$work/packaged
unpack x86_64 "$packaged"
compile_demo "$work/demo"
quietly javac -source 8 -target 8 -d "$work/demo" "$root/tests/jvm/java/Echo.java"
choose_limit

for step; do
    IFS=: read -r name filter <<<"$step"
    mkdir "$work/$name"
    cd "$work/$name"
    run_step "$name"
done
say "Passed: $*"
