#!/bin/bash
# Usage: scripts/test-package.sh [STEP...]
#
# Builds the packages and runs the steps, by default all. It needs root. Each step but the last
# diagnoses a real leak outside the checkout:
#   tarball   with the unpacked tarball, which also attaches with its own jattach
#   deb       with the .deb, installed in a folder
#   clone     with a clone of the last commit, through scripts/run.sh and cmake --install
#   glibc     in a root folder that has only a JDK and glibc 2.17
#   aarch64   on Debian's arm64 kernel and JDK under QEMU, read by both architectures' tools
#   jvm       all the JVM tests, against the packaged agent and tool
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"
. "$root/scripts/lib/demo.sh"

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

step_tarball() {
    diagnose_with "$packaged"

    coproc jvm { exec java "$root/tests/jvm/java/Echo.java"; }
    read -r -u "${jvm[0]}"
    # shellcheck disable=SC2154 # coproc sets it
    local pid=$jvm_PID
    quietly env PATH=/nowhere "$packaged/bin/threadtrace" attach "$pid" "file=$PWD/echo.ttrace"
    quietly env PATH=/nowhere "$packaged/bin/threadtrace" detach "$pid"
    kill "$pid"
    "$packaged/bin/threadtrace" threads --json echo.ttrace |
        jq --exit-status --slurp 'any(.name == "main")' >/dev/null || die "attach saw no main thread"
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

step_glibc() {
    local glibc=$cache/compiler-x86_64/x86_64-conda-linux-gnu/sysroot/lib64
    install_jdks
    mkdir -p system/{lib64,proc,jdk} && mkdir -m 1777 system/tmp
    cp -a "$glibc"/{ld-*,lib{c,m,dl,rt,pthread}[-.]*so*} system/lib64
    cp -r "$work/demo" "$packaged"/{lib/libthreadtrace.so,bin/threadtrace} system
    [[ $(chroot system /lib64/libc.so.6) == *'version 2.17'* ]] || die "not glibc 2.17"
    # The mounts exist only in this command's own namespace.
    quietly unshare --mount sh -ec "mount -t proc proc system/proc
        mount --bind -o ro '$cache/jdk8' system/jdk
        exec prlimit --nproc=300 chroot --userspec=$demo_user:$demo_user system /jdk/bin/java \
            -agentpath:/libthreadtrace.so=file=/tmp/shop.ttrace -cp /demo com.shop.Shop"
    chroot system /threadtrace report --json /tmp/shop.ttrace | expect_leak rlimit-nproc
}

fetch_arm64_system() {
    local apt=$cache/arm64/apt
    mkdir -p "$apt"
    printf '%s;\n' 'APT::Architecture "arm64"' '#clear APT::Architectures' \
        'Dir::State::status "/dev/null"' >"$apt/apt.conf"
    unpack_packages "$apt" "$cache/arm64/kernel" linux-image-cloud-arm64
    unpack_packages "$apt" "$cache/arm64/system" busybox-static openjdk-17-jre-headless
}

step_aarch64() {
    once "$cache/arm64" 1 fetch_arm64_system
    cp -a "$cache/arm64/system" "$work/demo" .
    mv demo system
    unpack aarch64 system/opt
    install "$root/scripts/package/guest-init.sh" system/init
    (cd system && find . | cpio --quiet --create --format newc) >initrd
    timeout 900 qemu-system-aarch64 -machine virt -cpu cortex-a72 -smp 2 -m 2G -accel tcg \
        -nic none -nographic -no-reboot -kernel "$cache"/arm64/kernel/boot/vmlinuz-* \
        -initrd initrd -append 'quiet panic=-1' </dev/null | tr -d '\r' >console
    grep -q '^trace: ' console || die "the guest wrote no trace: $(cat console)"
    sed -n 's/^report: //p' console | base64 --decode | expect_leak cgroup-pids
    sed -n 's/^trace: //p' console | base64 --decode >shop.ttrace
    "$packaged/bin/threadtrace" report --json shop.ttrace | expect_leak cgroup-pids
}

step_jvm() {
    prepare_tests
    CI=true THREADTRACE_TEST_AGENT=$packaged/lib/libthreadtrace.so \
        THREADTRACE_TEST_TOOL=$packaged/bin/threadtrace criterion "$build_folder/tests/jvm_tests"
}

help_if_asked "$@"
(($#)) || set -- tarball deb clone glibc aarch64 jvm
check_steps "$@"
((EUID == 0)) || die "needs root"

"$root/scripts/package.sh"
install_packages package-test
umask 022
work=$(mktemp -d /tmp/threadtrace-package-XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
packaged=$work/packaged
unpack x86_64 "$packaged"
compile_demo "$work/demo"
choose_limit

for step; do
    mkdir "$work/$step"
    cd "$work/$step"
    run_step "$step"
done
say "Passed: $*"
