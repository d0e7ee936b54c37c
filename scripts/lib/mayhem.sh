# The soak step that does at once all that could trip the agent. Needs common.sh and soak.sh's
# $tool and $jdks.
# shellcheck shell=bash disable=SC2154

# Prints how many threads of a trace are named for a line and have stacks, and fails if one of them
# has another line. A thread that began or a pool that was built before an attach has no such stack.
count_right_lines() {
    "$tool" threads --json --all-segments --name '*[:-][0-9]*' "$1" | jq -rn '
        [inputs | (.name | sub("^line-"; "Victim.java:")) as $line | select($line | contains(".java:"))
         | ($line | split(":")[0]) as $file
         | first((if .pool then .built_frames else .frames end)[]? | select(contains($file))) as $frame
         | if $frame | endswith("(\($line))") then 1 else error("\($line) has \($frame)") end] | length'
}

# mayhem_on JDK SECONDS, in a folder of its own.
mayhem_on() (
    local until=$((SECONDS + $2)) cycles=0 lines=0 java=$cache/jdk$1/bin/java
    mkdir "mayhem$1" && cd "mayhem$1" || exit
    coproc program {
        exec "$java" -agentpath:"$build_folder/libthreadtrace.so=file=run.ttrace" -Xmx64m \
            -cp "$build_folder/tests/classes" -Djava.library.path="$build_folder/tests/native" \
            agent.Mayhem 2>errors
    }
    local pid=$program_PID
    trap 'kill -KILL "$pid" 2>/dev/null || true' EXIT
    while ((SECONDS < until || cycles < 2)); do
        ((cycles == 0)) || quietly "$tool" attach "$pid" "file=$PWD/run.ttrace"
        sleep "$((RANDOM % 2)).$((RANDOM % 10))"
        echo >&"${program[1]}"
        read -r -t 180 _ <&"${program[0]}" || die "JDK $1 hung or crashed: $(cat errors)"
        quietly "$tool" detach "$pid"
        lines=$((lines + $(count_right_lines run.ttrace))) || die "JDK $1 recorded a wrong line"
        ! "$tool" report run.ttrace | grep -E 'did not match|not be hooked' || die "JDK $1 lost a probe"
        rm run.ttrace*
        cycles=$((cycles + 1))
    done
    eval "exec ${program[1]}>&-"
    wait "$pid" || die "JDK $1 ended badly: $(cat errors)"
    echo "JDK $1: $cycles attach cycles and $lines right lines, with no hang or crash"
)

step_mayhem() {
    local jdk job jobs=()
    for jdk in "${jdks[@]}"; do
        [[ -x $cache/jdk$jdk/bin/java ]] || [[ ${CI:-} == true ]] || continue
        mayhem_on "$jdk" "${SOAK_SECONDS:-600}" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
}
