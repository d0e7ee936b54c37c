#!/bin/busybox sh
# shellcheck shell=sh
# The whole life of the aarch64 guest: start threads below each kind of frame, leak threads under a
# limit, print the files that this leaves, and power off.
/bin/busybox mkdir -p /busybox /proc /sys /dev /tmp /out
/bin/busybox --install -s /busybox
export PATH=/busybox
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/shop
echo 150 >/sys/fs/cgroup/shop/pids.max
cd /out || exit

# trace NAME ARGUMENT...
trace() {
    name=$1
    shift
    exec /usr/lib/jvm/java-??-openjdk-arm64/bin/java -XX:+UseSerialGC -cp /classes \
        "-agentpath:/opt/lib/libthreadtrace.so=verify,file=$name.ttrace" "$@" >"$name.log" 2>&1
}

(trace frames -Xbatch -XX:+PrintCompilation -XX:CompileCommand=quiet \
    '-XX:CompileCommand=compileonly,agent.Frames*::*' \
    '-XX:CompileCommand=compileonly,java.lang.Thread::start*' \
    '-XX:CompileCommand=dontinline,agent.Frames::leaf' -Djava.library.path=/classes agent.Frames)
(
    echo 0 >/sys/fs/cgroup/shop/cgroup.procs
    trace shop -XX:TieredStopAtLevel=1 com.shop.Shop
)
/opt/bin/threadtrace report --json shop.ttrace >shop.json
tar -cz . | base64 | sed 's/^/files: /'
poweroff -f
