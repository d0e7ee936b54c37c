#!/bin/bash
# Runs inside the virtual machine, where machine-wide settings may be changed. Each scenario leaves
# NAME.ttrace and the JVM's log in NAME.log; some leave its exit status and what the tool said.
[[ $(</proc/cmdline) == *threadtrace.guest* ]] || { echo "only for the tests' guest" >&2 && exit 1; }
cd "$(dirname "$0")" || exit
mapfile -t command <"./command" # the tool, the agent, then java with its flags
tool=${command[0]} agent=${command[1]} java=("${command[@]:2}")
cgroups=/sys/fs/cgroup
prefix=()

# Becomes a JVM, in $cgroup if that is set.
become_java() {
    [[ -z ${cgroup:-} ]] || echo "$BASHPID" >"$cgroups/$cgroup/cgroup.procs"
    exec "${prefix[@]}" "${java[@]}" "$@"
}

# fill NAME STEP...
fill() {
    (become_java "-agentpath:$agent=file=$1.ttrace" Fill "${@:2}" 2>"$1.log")
}

# Runs it traced, and then again for `inspect` and `attach`. No process can be started once the
# limit is full, so theirs are there beforehand. The JVM ends when they have closed its input.
fill_and_inspect() {
    fill "$@"
    become_java Fill "${@:2}" wait </dev/input.fifo >/dev/output.fifo &
    local jvm=$!
    {
        while read -r line && [[ $line != waiting ]]; do :; done
        exec "$tool" inspect --json --interval=0 "$jvm"
    } 3>/dev/input.fifo </dev/output.fifo | {
        read -r -d '' report
        echo "$report" >"$1.json"
        exec "$tool" attach "$jvm" 2>"$1.attach"
    } 3>/dev/input.fifo &
    wait "$jvm"
    echo $? >"$1.status"
    wait
}

# with_setting FILE VALUE COMMAND...
with_setting() {
    local before
    read -r before <"/proc/sys/$1"
    echo "$2" >"/proc/sys/$1"
    ("${@:3}")
    echo "$before" >"/proc/sys/$1"
}

# make_cgroup PATH [FILE VALUE]
make_cgroup() {
    echo +pids +memory >"$(dirname "$cgroups/$1")/cgroup.subtree_control"
    mkdir "$cgroups/$1"
    [[ -z ${2:-} ]] || echo "$3" >"$cgroups/$1/$2"
}

pod() {
    make_cgroup kubepods
    make_cgroup kubepods/pod7f3 pids.max 40
    make_cgroup kubepods/pod7f3/shop pids.max 4096
    cgroup=kubepods/pod7f3/shop fill_and_inspect pod leak
}

hidden_pod() {
    make_cgroup kubepods/pod7f3/hidden pids.max 4096
    prefix=(unshare --cgroup --mount --propagation unchanged sh -c
        "umount $cgroups && mount -t cgroup2 none $cgroups && exec \"\$@\"" sh)
    cgroup=kubepods/pod7f3/hidden fill hidden_pod leak
}

service() {
    make_cgroup system.slice
    make_cgroup system.slice/shop.service pids.max 30
    cgroup=system.slice/shop.service fill service leak
}

threads_max() {
    with_setting kernel/threads-max 250 fill_and_inspect threads_max leak
}

pid_max() {
    echo 300 >/proc/sys/kernel/ns_last_pid # as on a machine that has been up for a while
    with_setting kernel/pid_max 450 fill_and_inspect pid_max leak
}

overcommit() {
    with_setting vm/overcommit_memory 2 fill overcommit stack=33554432 leak
}

oom_kill() {
    make_cgroup small memory.max 64M
    cgroup=small fill oom_kill frames=4000 one-by-one
    echo $? >oom_kill.status
}

# The cache fills the cgroup, and the JVM is then killed for no fault of its own.
cached() {
    make_cgroup cached memory.max 96M
    echo "$BASHPID" >"$cgroups/cached/cgroup.procs"
    echo 1 >/proc/sys/vm/drop_caches
    cat "${java[0]%/*/*}/lib/modules" >/dev/null
    cat "$cgroups/cached/memory.current" >cached.bytes
    fill cached leak=5 "shell=kill -9 \$PPID"
}

mkfifo /dev/input.fifo /dev/output.fifo
for scenario in pod hidden_pod service threads_max pid_max overcommit oom_kill cached; do
    echo "scenario $scenario at $SECONDS s"
    ("$scenario" </dev/null >/dev/null)
done
echo "all scenarios ran in $SECONDS s"
