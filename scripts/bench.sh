#!/bin/bash
# Usage: scripts/bench.sh [STEP...]
#
# Measures the agent and the tool beside JFR and prints Markdown tables, by default all:
#   headline   CPU, start-up, memory, trace size and decoding
#   jdks       CPU for each thread's life, on each JDK
#   workloads  the same in other workloads
#   executors  the cost of building executors that start no thread
#   crowd      CPU for a start and when idle, and memory, with 10,000 threads alive; needs root
#   virtual    the cost to virtual threads
#   tomcat     throughput, on loopback
#   gate       a Maven build under --fail-on leftovers, and diff beside two reports
#   gradle     a Gradle build under --fail-on leftovers
#   verbs      each verb on 1,000 and on BENCH_THREADS (5000000) threads
#   sources    `report` on a dump of 30,000 threads and on a log of 1 GB, beside `grep -c`
# All of them take over two hours; BENCH_ROUNDS (20) sets how often CPU is measured afresh.
# Run nothing else meanwhile. THREADTRACE_TEST_AGENT and THREADTRACE_TEST_TOOL name other binaries.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"
. "$root/scripts/lib/conda.sh"
. "$root/scripts/lib/testing.sh"
. "$root/scripts/bench/sources.sh"

agent=-agentpath:${THREADTRACE_TEST_AGENT:-$build_folder/libthreadtrace.so}
tool=${THREADTRACE_TEST_TOOL:-$build_folder/threadtrace}
empty_agent=-agentpath:$build_folder/tests/bench/libbench_empty_agent.so
jfr=-XX:StartFlightRecording=settings=$root/tests/bench/threads.jfc,filename=out.jfr
turns=$build_folder/tests/bench/bench_turns
one_cpu=(taskset -c $(($(nproc) - 1)))
rounds=${BENCH_ROUNDS:-20}

# Sets `java` to the start of a command.
use_jdk() {
    java=("$cache/jdk$1/bin/java" -XX:ActiveProcessorCount=2 -XX:+UseG1GC -Xmx512m -cp .)
}

table() {
    printf '\n|'
    printf ' %s |' "$@"
    printf '\n|'
    printf -- '---|%.0s' "$@"
    echo
}

# row FORMAT EXPRESSIONS: a table's row, from the numbers on standard input, which are $1, $2...
row() {
    xargs | awk "{ printf \"| $1 |\\n\", $2 }"
}

# The median of each column.
medians() {
    local lines column
    lines=$(cat)
    for ((column = 1; column <= $(head -n 1 <<<"$lines" | wc -w); column++)); do
        cut -d ' ' -f "$column" <<<"$lines" | sort -g | sed -n "$(((rounds + 1) / 2))p"
    done
}

# The mean of each column, each followed by its standard error.
means() {
    awk '{ for (i = 1; i <= NF; i++) { sum[i] += $i; squares[i] += $i * $i } columns = NF }
         END { for (i = 1; i <= columns; i++)
                   print sum[i] / NR, (NR > 1 ? sqrt((squares[i] - sum[i] ^ 2 / NR) / (NR - 1) / NR) : 0) }'
}

# cpu_added JDK SCENARIO BATCH PEER [PREFIX...]: prints the means of the bare cost, ours and the peer's,
# and that of the flag in $second_peer if there is one.
cpu_added() {
    local round job=(Workload "$2" $((60 * $3)))
    use_jdk "$1"
    # Virtual threads live in the heap, whose growth would drown the difference.
    [[ $2 != virtual-* ]] || java+=(-Xms512m -XX:+AlwaysPreTouch)
    for ((round = 0; round < rounds; round++)); do
        "${@:5}" "$turns" batches 10 "$3" -- "${java[@]}" "${job[@]}" \
            -- "${java[@]}" "$agent=file=cpu.ttrace" "${job[@]}" -- "${java[@]}" "$4" "${job[@]}" \
            ${second_peer:+-- "${java[@]}" "$second_peer" "${job[@]}"}
    done | means
}

# record JDK THREADS FLAG
record() {
    use_jdk "$1"
    "${java[@]}" "$3" Workload plain "$2" </dev/null >/dev/null
}

# both COUNT OURS... -- THEIRS...: prints our milliseconds, theirs, our KiB and theirs.
both() {
    "$turns" runs "$1" -- "${@:2}" | awk '{ print $1, $1 + $2 }'
}

# shellcheck disable=SC2016 # the expressions are awk's
step_headline() {
    local jfr_tool=$cache/jdk25/bin/jfr
    table '' threadtrace JFR 'JFR / threadtrace'
    cpu_added 17 plain 100 "$jfr" "${one_cpu[@]}" |
        row "CPU added to a thread's life (bare: %.0f us) | %.1f ± %.1f us | %.1f ± %.1f us | %.1f" \
            '$1, $3, $4, $5, $6, $5 / $3'
    use_jdk 17
    "$turns" runs 60 -- "${java[@]}" Workload nothing 0 -- "${java[@]}" "$agent" Workload nothing 0 \
        -- "${java[@]}" "$jfr" Workload nothing 0 | sed -n 1p |
        row 'Start-up and exit added (bare: %.0f ms) | %.1f ms | %.0f ms | %.0f' '$1, $2, $3, $3 / $2'
    # A heap of a fixed size, all touched, keeps the collector's choices out of the difference.
    java+=(-Xms64m -Xmx64m -XX:+AlwaysPreTouch)
    "$turns" runs 7 -- "${java[@]}" Workload plain 10000 -- "${java[@]}" "$agent" Workload plain 10000 \
        -- "${java[@]}" "$jfr" Workload plain 10000 | sed -n 2p |
        row 'Peak resident memory added | %.1f MiB | %.0f MiB | %.0f' '$2 / 1024, $3 / 1024, $3 / $2'

    record 25 210000 "$agent=file=out.ttrace"
    record 25 210000 "$jfr"
    stat -c %s out.ttrace out.jfr |
        row 'Trace bytes for each thread (JDK 25) | %.1f | %.0f | %.1f' '$1 / 210000, $2 / 210000, $2 / $1'
    both 7 "$tool" report out.ttrace -- "$jfr_tool" view thread-start out.jfr |
        row 'Summary of 210,000 threads (`report`, `jfr view thread-start`) | %.0f ms, %.1f MiB | %.0f ms, %.0f MiB | %.0f' \
            '$1, $3 / 1024, $2, $4 / 1024, $2 / $1'
    both 1 "$tool" dump --json out.ttrace -- "$jfr_tool" print --json out.jfr |
        row 'All of them as JSON (`dump --json`, `jfr print --json`) | %.0f ms | %.0f ms | %.0f' '$1, $2, $2 / $1'
}

# shellcheck disable=SC2016
workload_row() {
    second_peer=$empty_agent=events cpu_added "$1" "$2" 100 "$jfr" "${@:4}" |
        row "$1 | $3 | %.0f us | %.1f ± %.1f us | %.1f ± %.1f us | %.1f us | %.2f" '$1, $3, $4, $5, $6, $7, $3 / $5'
}

workload_table() {
    table JDK Workload Bare 'threadtrace adds' 'JFR adds' 'An empty agent adds' Ratio
}

step_jdks() {
    local jdk
    workload_table
    for jdk in 8 11 17 21 25 26 27; do
        workload_row "$jdk" plain '35 frames' "${one_cpu[@]}"
        workload_row "$jdk" mixed mixed "${one_cpu[@]}"
    done
}

step_workloads() {
    workload_table
    workload_row 25 deep '100 frames' "${one_cpu[@]}"
    workload_row 25 sites '512 distinct stacks' "${one_cpu[@]}"
    workload_row 25 executors 'an executor for each thread' "${one_cpu[@]}"
    workload_row 25 creators '4 threads creating, on all cores'
    workload_row 25 waiters 'threads that wait for 0.5 ms' "${one_cpu[@]}"
}

# Prints the peak resident KiB, and the mean of the collector's pauses in milliseconds.
ten_million_executors() {
    use_jdk "$1"
    "$turns" runs 1 -- "${java[@]}" -Xms64m -Xmx64m -XX:+AlwaysPreTouch -Xlog:gc:file=gc.log "$2" \
        Workload building 10000000 | sed -n 2p
    awk '/Pause Young/ { sum += $NF; pauses++ } END { print sum / pauses }' gc.log
}

# shellcheck disable=SC2016
step_executors() {
    local jdk rounds=3
    table JDK 'Building an executor' 'threadtrace adds' 'Memory added after ten million' 'Mean GC pause, bare and traced'
    for jdk in 17 27; do
        {
            cpu_added "$jdk" building 3000 -Dbare "${one_cpu[@]}"
            ten_million_executors "$jdk" -Dbare
            ten_million_executors "$jdk" "$agent"
        } | row "$jdk | %.2f us | %.2f us | %.1f MiB | %.2f and %.2f ms" '$1, $3, ($9 - $7) / 1024, $8, $10'
    done
}

# Of the writer and the sampler together.
agent_cpu_ns() {
    grep -l '^threadtrace' "/proc/$1"/task/*/comm | sed 's/comm$/schedstat/' | xargs cat |
        awk '{ sum += $1 } END { print sum }'
}

# rest COMMAND...: starts a Workload as the coprocess `resting`, and waits until it is warm.
rest() {
    coproc resting { exec "$@"; }
    read -r _ <&"${resting[0]}"
}

# The agent's nanoseconds of CPU in 30 idle seconds.
# shellcheck disable=SC2154 # coproc sets resting_PID
idle_among() {
    local before
    use_jdk 17
    rest "${one_cpu[@]}" "${java[@]}" "$agent" Workload "$1" 6000
    sleep 15
    before=$(agent_cpu_ns "$resting_PID")
    sleep 30
    echo $(($(agent_cpu_ns "$resting_PID") - before))
    kill "$resting_PID"
    wait
}

# profile_among SCENARIO FLAG: prints the microseconds of a thread's life, and those of them in the
# agent's code, its writer, JVMTI and JNI.
profile_among() {
    use_jdk 17
    rest "${one_cpu[@]}" "${java[@]}" "$2" Workload "$1" 6000
    # By processor, as following each of 10,000 threads would take a descriptor for each.
    perf record --quiet --all-cpus -e cpu-clock -F 10000 -o "$1.perf" </dev/null >&2 &
    sleep 2
    echo 20000 >&"${resting[1]}"
    read -r _ <&"${resting[0]}"
    kill $!
    wait $! || true
    perf script -i "$1.perf" --pid "$resting_PID" -F comm,ip,sym,dso |
        awk '/^ *threadtrace |libthreadtrace|Jvmti|jni_/ { ours++ } END { print NR / 200, ours / 200 }'
    kill "$resting_PID"
    wait
}

# private_kib JDK SCENARIO FLAG. An interpreted thread touches far more stack than a compiled one,
# so the compiler must not be left to finish when it likes.
private_kib() {
    use_jdk "$1"
    rest "${java[@]}" -Xbatch -Xms64m -Xmx64m -XX:+AlwaysPreTouch "$3" Workload "$2" 100
    awk '/^RssAnon/ { print $2 }' "/proc/$resting_PID/status"
    kill "$resting_PID"
    wait
}

# With so many threads the JVM's own cost for a start is many times higher, and its noise would hide
# the agent's. So here a profiler picks out the agent's share.
# shellcheck disable=SC2016
step_crowd() {
    local scenario jdk flag round rounds=5
    install_packages bench
    table 'Threads alive' "A thread's life" "The agent's share" 'Share of a core when idle'
    for ((round = 0; round < rounds; round++)); do
        for scenario in plain paced crowd; do
            for flag in -Dbare "$agent"; do
                (profile_among "$scenario" "$flag")
            done | xargs | awk '{ print $1, $4 - $2 }' >>"$scenario.shares"
        done
    done
    for scenario in 'plain 20' "paced 20, at a crowd's pace" 'crowd 10,000'; do
        (means <"${scenario%% *}.shares" && idle_among "${scenario%% *}") |
            row "${scenario#* } | %.0f us | %.1f ± %.1f us | %.4f%%" '$1, $3, $4, $5 / 3e8'
    done
    table JDK 'Memory added for each of 10,000 live threads'
    for jdk in 17 21 25; do
        for ((round = 0; round < rounds; round++)); do
            for scenario in plain crowd; do
                for flag in -Dbare "$agent"; do
                    (private_kib "$jdk" "$scenario" "$flag")
                done
            done | xargs
        done | medians | row "$jdk | %.0f bytes" '($4 - $3 - ($2 - $1)) * 1024 / 10000'
    done
}

# shellcheck disable=SC2016
step_virtual() {
    local jdk scenario rounds=5
    table JDK 'Virtual threads' Bare 'threadtrace adds' 'An empty JVMTI agent adds'
    for jdk in 21 25; do
        for scenario in lives yields; do
            cpu_added "$jdk" "virtual-$scenario" 3000 "$empty_agent" "${one_cpu[@]}" |
                row "$jdk | each of many $scenario | %.0f ns | %.0f ns | %.0f ns" '$1 * 1e3, $3 * 1e3, $5 * 1e3'
        done
    done
}

# start_tomcat NAME FLAG: prints its port, once it listens.
start_tomcat() {
    mkdir -p "$1/webapps/ROOT"
    echo hello >"$1/webapps/ROOT/index.html"
    use_jdk 17
    "$root/tests/support/tomcat.sh" "$1" 0 200 "${java[@]}" "$2" >"$1/log" 2>&1 &
    until grep -qs 'Server startup in' "$1/log"; do
        kill -0 $! || die "Tomcat failed: $(cat "$1/log")"
        sleep 0.2
    done
    sed -n 's/.*Starting ProtocolHandler.*-\([0-9]*\)"\]/\1/p' "$1/log" >"$1/port"
}

requests_per_second() {
    wrk -t 1 -c 32 -d "$2" "http://127.0.0.1:$(<"$1/port")/" | awk '/^Requests.sec/ { print $2 }'
}

# Two bare servers show how much of a difference is noise.
# shellcheck disable=SC2016
step_tomcat() {
    local round server rounds=15
    table 'Tomcat, bare' 'With the agent' 'A second bare Tomcat'
    start_tomcat bare -Dbare
    start_tomcat traced "$agent"
    start_tomcat control -Dbare
    for server in bare traced control; do
        requests_per_second "$server" 20s >/dev/null
    done
    for ((round = 0; round < rounds; round++)); do
        for server in bare traced control; do
            requests_per_second "$server" 1s
        done | xargs
    done | medians | row '%.0f requests a second | %+.1f%% | %+.1f%%' '$1, 100 * ($2 / $1 - 1), 100 * ($3 / $1 - 1)'
    jobs -pr | xargs kill
    wait
}

# shellcheck disable=SC2016
step_verbs() {
    local threads=${BENCH_THREADS:-5000000} verb words
    local large=$cache/bench-$version-$threads.ttrace
    record 17 1000 "$agent=file=small.ttrace"
    if [[ ! -e $large ]]; then
        record 17 "$threads" "$agent=file=large.ttrace,maxsize=4g"
        mv large.ttrace "$large"
    fi
    table Verb '1,000 threads' "$threads threads"
    for verb in report 'report --json' threads 'threads --json' dump 'dump --json' \
        'export --format '{html,folded,chrome,prometheus}; do
        read -ra words <<<"$verb"
        both 3 "$tool" "${words[@]}" small.ttrace -- "$tool" "${words[@]}" "$large" |
            row "\`$verb\` | %.0f ms, %.1f MiB | %.0f ms, %.1f MiB" '$1, $3 / 1024, $2, $4 / 1024'
    done
}

# gated_build NAME ARGUMENT...: a second bare build shows how much of a difference is noise.
# shellcheck disable=SC2016
gated_build() {
    local build=("$root/tests/builds/build.sh" "$cache" "${@:2}")
    table Build Bare 'Under `run --fail-on leftovers`' 'A second bare one'
    "$turns" runs 5 -- "${build[@]}" \
        -- "$tool" run --fail-on leftovers --options file=build-%p-%t "${build[@]}" \
        -- "${build[@]}" 2> >(grep -v '^Picked up\|JVMs ran' >&2) | sed -n 1p |
        row "$1 | %.0f ms | %+.1f%% | %+.1f%%" '$1, 100 * $2 / $1, 100 * $3 / $1'
}

# shellcheck disable=SC2016
step_gate() {
    local threads
    quietly "$root/tests/builds/build.sh" "$cache" maven --projects junit4 test-compile
    gated_build Maven maven --projects junit4 surefire:test
    table 'Threads in each trace' 'Two reports' '`diff`'
    for threads in 1000 50000; do
        record 17 "$threads" "$agent=file=before.ttrace"
        record 17 "$threads" "$agent=file=after.ttrace"
        "$turns" runs 9 -- "$tool" report before.ttrace -- "$tool" report after.ttrace \
            -- "$tool" diff before.ttrace after.ttrace | sed -n 1p |
            row "$threads | %.1f ms | %.1f ms" '2 * $1 + $2, $1 + $3'
    done
}

step_gradle() {
    quietly "$root/tests/builds/build.sh" "$cache" gradle :junit4:test
    gated_build 'Gradle, through a daemon' gradle :junit4:test --rerun
    quietly "$root/tests/builds/build.sh" "$cache" gradle --stop
}

help_if_asked "$@"
(($#)) || set -- headline jdks workloads executors crowd virtual tomcat gate gradle verbs sources
check_steps "$@"
prepare_tests

work=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
"$cache/jdk8/bin/javac" -d . "$root/tests/bench/Workload.java"
for step; do
    run_step "$step"
done
