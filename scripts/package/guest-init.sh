#!/bin/busybox sh
# shellcheck shell=sh
# The whole life of the aarch64 guest: leak threads under a limit, print the trace, power off.
/bin/busybox mkdir -p /busybox /proc /sys /dev /tmp
/bin/busybox --install -s /busybox
export PATH=/busybox
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/shop
echo 150 >/sys/fs/cgroup/shop/pids.max

(
    echo 0 >/sys/fs/cgroup/shop/cgroup.procs
    exec /usr/lib/jvm/java-17-openjdk-arm64/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
        -agentpath:/opt/lib/libthreadtrace.so=file=/tmp/shop.ttrace -cp /demo com.shop.Shop
)
/opt/bin/threadtrace report --json /tmp/shop.ttrace | base64 | sed 's/^/report: /'
base64 /tmp/shop.ttrace | sed 's/^/trace: /'
poweroff -f
