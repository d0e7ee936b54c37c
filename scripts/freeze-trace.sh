#!/bin/bash
# Usage: scripts/freeze-trace.sh
#
# Records the trace of the current format in tests/traces, with what it must decode to. Never run
# it for a format that has been released. It needs root, jq, and a build with the tests.

. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/demo.sh"
help_if_asked "$@"
((EUID == 0)) || die "it needs root, to give the JVM a user and a host name of its own"

format=$(sed -n 's/^#define FORMAT_VERSION //p' "$root/agent/core/format/schema.h")
frozen=$root/tests/traces/format-$format
folder=$(mktemp -d /tmp/shop-XXXXXX)
trap 'rm -rf "$folder"' EXIT
quietly javac -g -d "$folder" -sourcepath "$root/tests/jvm/java" "$root/tests/jvm/java/agent/Wanderer.java"
cp "$build_folder/libthreadtrace.so" "$folder"
chown -R "$demo_user" "$folder"

# So many threads, each with a role of its own, that ids are given up and then given out again.
choose_limit
quietly env -C "$folder" unshare --uts --cgroup --pid --fork --mount-proc \
    sh -c 'echo shop-12 >/proc/sys/kernel/hostname && "$@"' - "${limited[@]}" \
    java -XX:+UseSerialGC -agentpath:"$folder/libthreadtrace.so=file=shop.ttrace" agent.Wanderer 4200
install -m 644 "$folder/shop.ttrace" "$frozen.ttrace"

"$build_folder/threadtrace" report --json "$frozen.ttrace" |
    jq -c '{failures, lost_events, skipped_bytes, live, verdict: (.verdict | {limit, used, max, cause})}' \
        >"$frozen.report.json"
# Every thread has a line, but only some have their details.
"$build_folder/threadtrace" threads --json "$frozen.ttrace" |
    jq -c 'if .name | test("^(path-.*[05]00|pool-.*00-.*|before|after|early)$")
           then {tid, name, kind, java_id, parent_tid, group, alive, start_us, end_us, frames}
           else {} end' >"$frozen.threads.jsonl"
