# Runs the aarch64 package on Debian's arm64 kernel and JDKs under QEMU. For test-package.sh.
# shellcheck shell=bash disable=SC2154

# The JDK of Debian's stable release, and one from unstable, which is built with return addresses
# that the processor signs.
arm64_jdks=(17 27)

# arm64_apt FOLDER: prepares a private apt that has nothing installed.
arm64_apt() {
    mkdir -p "$1"
    printf '%s;\n' 'APT::Architecture "arm64"' '#clear APT::Architectures' \
        'Dir::State::status "/dev/null"' >>"$1/apt.conf"
}

fetch_arm64_systems() {
    local top=$cache/arm64
    rm -rf "$top"
    arm64_apt "$top/apt"
    unpack_packages "$top/apt" "$top/kernel" linux-image-cloud-arm64
    unpack_packages "$top/apt" "$top/jdk17" busybox-static openjdk-17-jre-headless
    use_unstable "$top/apt-unstable"
    arm64_apt "$top/apt-unstable"
    unpack_packages "$top/apt-unstable" "$top/jdk27" busybox-static openjdk-27-jre-headless
    ln -s usr/bin usr/lib "$top/jdk27"
    rm -rf "$top"/apt* "$top"/jdk*/usr/share/{doc,locale,man} "$top"/kernel/{lib,usr}
}

# run_guest JDK: leaves the files that guest-init.sh makes in the folder out-JDK.
run_guest() {
    { (cd "$cache/arm64/jdk$1" && find . | cpio --quiet --create --format newc) &&
        (cd guest && find . | cpio --quiet --create --format newc); } >initrd
    timeout 1800 qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on,sve=off -smp 2 -m 2G \
        -accel tcg -nic none -nographic -no-reboot -kernel "$cache"/arm64/kernel/boot/vmlinuz-* \
        -initrd initrd -append 'quiet panic=-1' </dev/null | tr -d '\r' >console
    mkdir "out-$1"
    sed -n 's/.*files: //p' console | base64 --decode | tar -xz -C "out-$1" ||
        die "the guest left no files: $(cat console)"
}

# expect_verified TRACE: no cached stack differed, and nine starts in ten hit the cache.
expect_verified() {
    local notes
    notes=$("$packaged/bin/threadtrace" report --json "$1" | jq --raw-output '.notes[]')
    [[ $notes != *"raw frames"* &&
        $notes =~ verify:\ ([0-9]+)\ cached\ stacks\ checked,\ 0\ differed,\ ([0-9]+) ]] ||
        die "$1: $notes"
    local hits=${BASH_REMATCH[1]} starts=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
    say "$1: $hits of $starts stacks hit the cache, and none differed"
    ((10 * hits >= 9 * starts)) || die "too few hit the cache"
}

# expect_frames FOLDER: what agent.Frames should leave below each of its four kinds of frame.
expect_frames() {
    sed -n '/^starting deoptimised/,$p' "$1/frames.log" | grep -Eq ' 4 .*::outer .*not entrant' ||
        die "no frame of C2's was deoptimised: $(cat "$1/frames.log")"
    expect_verified "$1/frames.ttrace"
    "$packaged/bin/threadtrace" threads --json "$1/frames.ttrace" >threads.json
    jq --exit-status --slurp '
        def each_kind(stack; first): map(stack | select(any(.[]?; test(first))) | .[-1]) |
            unique | map(select(test("^agent.Frames.main.Frames.java:[0-9]+"))) | length == 4;
        each_kind(select(.kind == "java") | .frames; "Frames.leaf") and
        each_kind(select(.kind == "native") | .frames; "Codec.open") and
        each_kind(.built_frames; "Frames.buildPool") and
        any(.[].frames[]; test("^Java_com_vendor_Codec_open"))' threads.json >/dev/null ||
        die "stacks are missing: $(grep -Ev '"name":"(interpreted|c1|c2|deoptimised)"' threads.json)"
}

step_aarch64() {
    local jdk java=$root/tests/jvm/java include
    once "$cache/arm64" "${arm64_jdks[*]}" fetch_arm64_systems
    unpack aarch64 guest/opt
    cp -r "$work/demo" guest/classes
    install "$root/scripts/package/guest-init.sh" guest/init
    quietly javac -g -d guest/classes "$java"/{agent/Frames,com/vendor/Codec}.java
    include=$(jni_include)
    "$(compiler_prefix aarch64)gcc" -O2 -shared -fPIC -pthread -I "$include" -I "$include/linux" \
        -o guest/classes/libcodec.so "$root/tests/jvm/native/libcodec.c"
    for jdk in "${arm64_jdks[@]}"; do
        run_guest "$jdk"
        expect_frames "out-$jdk"
        expect_verified "out-$jdk/shop.ttrace"
        expect_leak cgroup-pids <"out-$jdk/shop.json"
        "$packaged/bin/threadtrace" report --json "out-$jdk/shop.ttrace" | expect_leak cgroup-pids
    done
}
