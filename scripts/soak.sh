#!/bin/bash
# Usage: scripts/soak.sh [STEP...]
#
# The long tests of the agent, by default all:
#   threads  SOAK_THREADS (5000000) threads, with class loading and rotation: memory, descriptors
#            and disk stay flat, and no event is lost
#   kills    SOAK_KILLS (200) JVMs killed at random moments: each trace opens, and has the first
#            failure and every thread that ended 50 ms before, apart from the time for which the
#            agent's writer was kept waiting for a core
#   mayhem   on each JDK at once, for SOAK_SECONDS (600): thread starts, libraries with constructors,
#            redefinition, unloading, collections, virtual threads and attach cycles, with no hang,
#            crash or wrong line
#   cache    on each JDK in SOAK_CACHE_JDKS (26 27), a million cached stacks match the JVM's
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"
. "$root/scripts/lib/mayhem.sh"

tool=$build_folder/threadtrace
jdks=(8 11 17 21 25 26 27)

# start_java JDK AGENT_OPTIONS OUTPUT ARGUMENT...: in the background, with its pid in $jvm.
# OUTPUT is opened there too, since opening a FIFO waits for its reader.
start_java() {
    local java=$cache/jdk$1/bin/java
    [[ -x $java ]] || java=java
    "$java" -agentpath:"$build_folder/libthreadtrace.so=$2" -cp "$build_folder/tests/classes" \
        -Djava.library.path="$build_folder/tests/native" "${@:4}" >"$3" &
    jvm=$!
}

# Prints anonymous resident KiB, descriptors and the bytes of the trace's files.
measure() {
    local descriptors=("/proc/$jvm/fd"/*)
    echo "$(awk '/^RssAnon/ { print $2 }' "/proc/$jvm/status") ${#descriptors[@]}" \
        "$({ cat soak.ttrace* 2>/dev/null || true; } | wc -c)"
}

step_threads() {
    local total=${SOAK_THREADS:-5000000} started
    local max_bytes=$((total < 1000000 ? 65536 : 1048576))
    mkfifo progress
    # The JVM's own memory is held still, so that any growth is the agent's.
    start_java 17 "file=soak.ttrace,maxsize=$max_bytes" progress -Xms32m -Xmx32m -XX:+AlwaysPreTouch \
        -XX:+UseSerialGC -XX:TieredStopAtLevel=1 agent.Turmoil "$total" soak
    echo "threads resident-KiB descriptors disk-bytes"
    while read -r _ started; do
        ((started == total)) || echo "$started $(measure)"
    done <progress | tee samples
    wait "$jvm" || die "the JVM failed"

    # The baseline is taken halfway, as even a bare JVM grows by 5 MiB in its first 50,000 threads.
    # HotSpot keeps a word for each method of each class that it ever loads, which the slack covers.
    awk -v max_bytes="$max_bytes" '
        NR == 5 { resident = $2; descriptors = $3 }
        NR > 5 && ($2 > resident + 4096 || $3 > descriptors + 3) || $4 > max_bytes { bad = 1 }
        END { exit bad || NR != 9 }' samples || die "memory, descriptors or disk grew"
    # The stacks of unloaded classes are given up, and so are those of a few threads of the JVM's.
    "$tool" report --json soak.ttrace | jq -e --argjson total "$total" 'select(.lost_events == 0) |
        ([.sites[] | select(.label | test("Victim|no recorded stack")) | .created] | add) - $total | . >= 0 and . < 50' >/dev/null ||
        die "the newest segment does not account for $total threads"
}

# Kills one JVM, and prints the age in milliseconds of the oldest thread that its trace lacks, and
# the same without the time for which the writer waited for a core.
kill_one() {
    local killed_ms newest writer waited_ns waited_before_ns
    rm -f doomed.*
    start_java "${jdks[$1 % ${#jdks[@]}]}" file=doomed.ttrace,maxsize=64k doomed.out agent.Doomed 2>doomed.err
    until [[ -s doomed.out && -s doomed.ttrace ]]; do
        kill -0 "$jvm" || die "the JVM failed: $(cat doomed.err)"
        sleep 0.01
    done
    writer=$(dirname "$(grep -lsx threadtrace "/proc/$jvm"/task/*/comm || true)")
    sleep "0.$(printf %03d $((RANDOM % 900)))"
    read -r _ waited_before_ns _ <"$writer/schedstat"
    sleep 0.1
    killed_ms=$((${EPOCHREALTIME/[.,]/} / 1000))
    # The kernel counts a wait when it ends, and a thread must run in order to stop.
    kill -STOP "$jvm"
    until grep -q '^State:.T' "$writer/status"; do sleep 0.01; done
    read -r _ waited_ns _ <"$writer/schedstat"
    kill -KILL "$jvm"
    wait "$jvm" 2>/dev/null || true

    "$tool" report --json doomed.ttrace >doomed.json || die "a trace does not open"
    ! grep -qx refused doomed.out || jq -e '.failures == 1' doomed.json >/dev/null ||
        die "a trace lacks its failure"
    newest=$("$tool" threads --json --all-segments --name 'n[0-9]*' doomed.ttrace |
        sed -E 's/.*"name":"n([0-9]+)".*/\1/' | sort -n |
        awk 'NR > 1 && $1 != last + 1 { exit 1 } { last = $1 } END { print last + 0 }') ||
        die "a trace has a gap"
    awk -v lacking=$((newest + 1)) -v now="$killed_ms" -v waited=$(((waited_ns - waited_before_ns) / 1000000)) \
        '$1 == lacking && length($2) == 13 { age = now - $2 } END { print age + 0, age - waited }' doomed.out
}

step_kills() (
    local count=${SOAK_KILLS:-200} round oldest unexcused
    # The promise is made for a disk that keeps up, and another test may be stalling this one.
    folder=$(mktemp -d -p /dev/shm)
    trap 'jobs -p | xargs -r kill -KILL; rm -rf "$folder"' EXIT
    cd "$folder"
    for ((round = 0; round < count; round++)); do
        kill_one "$round" >>ages
    done
    oldest=$(cut -d ' ' -f 1 ages | sort -n | tail -n 1)
    unexcused=$(cut -d ' ' -f 2 ages | sort -n | tail -n 1)
    echo "$count kills: every trace opened and had its failure; the oldest thread lost was $oldest ms old," \
        "and $unexcused ms without the writer's waits for a core"
    ((unexcused <= 50)) || die "that is too old"
)

step_cache() {
    local jdk
    for jdk in ${SOAK_CACHE_JDKS:-26 27}; do
        start_java "$jdk" file=cache.ttrace,verify /dev/null -Xmx64m -XX:ReservedCodeCacheSize=8m \
            agent.Turmoil 1200000
        wait "$jvm" || die "the JVM failed"
        "$tool" report --json cache.ttrace | jq -er --arg jdk "$jdk" '.notes[] |
            select(test("verify: [0-9]{7} cached stacks checked, 0 differed")) | "JDK \($jdk): \(.)"' ||
            die "on JDK $jdk a cached stack differed, or too few were cached"
    done
}

help_if_asked "$@"
(($#)) || set -- threads kills mayhem cache
check_steps "$@"
prepare_tests

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill -KILL; rm -rf "$work"' EXIT
cd "$work"
for step; do
    run_step "$step"
done
