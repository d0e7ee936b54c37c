# Drives the leaking program of scripts/demo into RLIMIT_NPROC. Needs common.sh.
# shellcheck shell=bash disable=SC2154

# compile_demo FOLDER
compile_demo() {
    quietly javac -source 8 -target 8 -g -d "$1" "$root"/scripts/demo/com/shop/*.java
}

# The tasks that already count against this user's limit.
count_own_tasks() {
    { grep -ls "^Uid:[[:space:]]*${UID}[[:space:]]" /proc/[0-9]*/task/*/status || true; } | wc -l
}

# Root is exempt from the limit, so it borrows this user, who has no processes.
demo_user=$((1800000000 + $$))

# Sets `limited` to a command prefix. An rlimit binds only the process that has it.
choose_limit() {
    if ((EUID == 0)); then
        limited=(setpriv --reuid="$demo_user" --regid="$demo_user" --clear-groups prlimit --nproc=300)
    else
        limited=(prlimit --nproc=$((300 + 3 * $(count_own_tasks))))
    fi
}

# run_demo AGENT: prints the path of the trace, which stays for the user to explore.
run_demo() (
    folder=$(mktemp -d /tmp/threadtrace-demo-XXXXXX)
    trap 'rm -rf "$folder"/{com,libthreadtrace.so}' EXIT
    compile_demo "$folder"
    cp "$1" "$folder/libthreadtrace.so"
    ((EUID != 0)) || chown -R "$demo_user" "$folder"
    choose_limit
    say "Running a program that leaks threads, under ${limited[*]: -2}"
    env -C "$folder" "${limited[@]}" java -XX:+UseSerialGC \
        -agentpath:"$folder/libthreadtrace.so=file=shop.ttrace" -cp . com.shop.Shop >&2
    echo "$folder/shop.ttrace"
)
