#!/bin/bash
# Usage: scripts/test-containers.sh [STEP...]
#
# Tests the package, its image and the docs' own lines in real containers. By default all steps:
#   manifest    a Kubernetes API server accepts docs/kubernetes.yaml as a restricted workload, and
#               the image's command and the manifest's agent options and exporter work together
# The others share one boot of a virtual machine that has no network:
#   systemd     units, users' units and shells; the runbook's steps; the machine's limits
#   docker      the Dockerfile, `docker run`, the runbook, and memory that is full or runs out
#   podman      the same without root
#   kubernetes  a kubelet runs the manifest's pod into podPidsLimit; the runbook's kubectl lines
#   servers     healthy Tomcat, ZooKeeper and ActiveMQ log nothing and fire no alert; a leak does both
# It needs x86-64 Debian and a core to itself, or the guest's services time out. TARBALL names a
# package to test instead of a new one.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/container_guest.sh"

tests=$root/tests/containers
share=$build_folder/containers

# An image with a shell, the C library and /app.jar. Emulation takes minutes to import a JRE, so
# that is mounted at /jre.
make_app_files() {
    local files=$share/app
    mkdir -p "$files"/{bin,etc,jre,opt} "$share/classes"
    mkdir -m 1777 "$files/tmp"
    javac -d "$share/classes" "$root"/tests/jvm/java/{Fill,com/vendor/Codec}.java
    jar --create --file "$files/app.jar" --main-class Fill -C "$share/classes" .
    jlink --add-modules java.base --output "$share/jre"
    quietly "$share/jre/bin/java" -Xshare:dump
    cp "$guest/busybox" "$files/bin"
    ln -s /jre/bin/java "$files/bin/java"
    for applet in sh mkdir sleep true seq rm tar grep sed test; do ln -s busybox "$files/bin/$applet"; done
    cp --dereference --parents --target-directory "$files" /lib64/ld-linux-x86-64.so.2 \
        /lib/x86_64-linux-gnu/lib{{c,m,stdc++}.so.6,dl.so.2,pthread.so.0,{rt,gcc_s,z}.so.1}
    tar --create --file "$share/app.tar" --owner=0 --group=0 --directory "$files" .
    cp "$files/app.jar" "$share"
    rm -r "$files" "$share/classes"
}

fill_share() {
    [[ -n ${TARBALL:-} ]] || "$root/scripts/package.sh" x86_64
    mkdir -p "$share/dist"
    cp "${TARBALL:-$root/dist/threadtrace-$version-linux-x86_64.tar.gz}" "$share/dist"
    make_app_files
}

prepare_kubernetes() {
    conda_install "$cache/kubernetes" kubernetes-server=1.34 kubernetes-client=1.34 etcd
    "$root/scripts/image.sh" "$share"/dist/*.tar.gz
    mkdir -p "$share/kubernetes/bin"
    cp "$cache"/kubernetes/bin/{etcd,kube-apiserver,kubelet,kubectl} "$share/kubernetes/bin"
    quietly openssl genrsa -out "$share/kubernetes/accounts.key" 2048
    "$tests/images.sh" "$share/kubernetes"
}

# Each script gets a network of its own, which has only loopback.
check_manifest() {
    local PATH=$cache/kubernetes/bin:$PATH script
    for script in manifest pod; do
        unshare --map-root-user --net --mount "$tests/$script.sh" "$share/$script" \
            "$root/docs/kubernetes.yaml"
    done
}

boot_guest() {
    local files=$share/initramfs
    mkdir -p "$files/bin"
    cp "$tests/init.sh" "$files/init"
    cp "$guest/busybox" "$files/bin"
    cp -r "$guest/modules" "$files"
    (cd "$files" && find . | cpio --quiet -o -H newc) >"$share/initramfs.cpio"
    echo "$*" >"$share/steps"
    timeout 2h qemu-system-x86_64 -accel tcg -m 3072 -nic none -nodefaults -display none \
        -no-reboot -serial stdio -kernel "$guest/vmlinuz" -initrd "$share/initramfs.cpio" \
        -append "console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off apparmor=0 threadtrace.guest" \
        -drive "file=$guest/disk,format=raw,if=virtio,snapshot=on,cache=unsafe" \
        -virtfs "local,mount_tag=source,path=$root,security_model=none,readonly=on" \
        -virtfs "local,mount_tag=share,path=$share,security_model=none" </dev/null
    [[ -e $share/passed ]] || die "a check failed; each one's output is in $share/checks"
}

# The alert rules, on each JVM's last metrics held for an hour. Only the leak's may fire.
check_alerts() {
    local metrics
    for metrics in "$share"/*.prom; do
        awk -v rules="$root/docs/alerts.yml" -f "$tests/alerts.awk" "$metrics" >"$metrics.yml"
        quietly promtool test rules "$metrics.yml"
        say "the right alerts fire for ${metrics##*/}"
    done
}

help_if_asked "$@"
(($#)) || set -- manifest systemd docker podman servers kubernetes
in_guest=()
for step; do
    [[ -f $tests/steps/$step.sh || $step == manifest ]] || die "no step \"$step\"; see --help"
    [[ $step == manifest ]] || in_guest+=("$step")
done

install_packages build containers
install_container_guest
umask 022
rm -rf "$share"
mkdir -p "$share"
fill_share
[[ ! $* =~ manifest|kubernetes ]] || prepare_kubernetes
[[ " $* " != *" manifest "* ]] || check_manifest
if ((${#in_guest[@]})); then
    boot_guest "${in_guest[@]}"
    [[ " $* " != *" servers "* ]] || check_alerts
fi
say "passed (at $SECONDS s)"
