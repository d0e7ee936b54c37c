# The step `sources` of scripts/bench.sh: `report` on large dumps and logs, beside `grep -c`.
# shellcheck shell=bash disable=SC2154,SC2016 # the variables are bench.sh's, the expressions awk's

# Takes dumps of a real JVM with 300 workers. One with 30,000 would use up most machines' pids.
take_dumps() {
    local jdk=$cache/jdk25 pid
    "$jdk/bin/javac" -d . "$root/tests/jvm/java/com/shop/Unwatched.java"
    coproc service { exec "$jdk/bin/java" -cp . com.shop.Unwatched; }
    pid=$service_PID
    printf 'leak 200\nhang 100\n' >&"${service[1]}"
    read -r <&"${service[0]}"
    read -r <&"${service[0]}"
    "$jdk/bin/jstack" "$pid" >small.txt
    "$jdk/bin/jcmd" "$pid" Thread.dump_to_file -format=json "$PWD/small.json" >/dev/null
    kill "$pid"
    wait "$pid" || true
}

# Repeats each worker 100 times, with ids, a name and a queue of its own.
multiply_text() {
    awk -v RS= -v ORS='\n\n' '!/^"(export|fetch)-/ { print; next }
        { for (i = 0; i < 100; i++) {
              copy = $0; id = 100000 + ++n
              sub(/-[0-9]+" #[0-9]+ \[[0-9]+\]/, "-" n "\" #" id " [" id "]", copy)
              sub(/nid=[0-9]+/, "nid=" id, copy)
              sub(/<0x[0-9a-f]+>/, sprintf("<0x%016x>", id), copy)
              print copy } }' small.txt
}

multiply_json() {
    jq '.threadDump.threadContainers |= [.[0], (range(1; 101) as $i | .[1:][] | .container += "\($i)"
        | .threads[] |= (.tid += "000\($i)" | .name += "000\($i)"))]' small.json
}

# A gigabyte of lines like a busy service's, with a dump in the middle.
write_log() {
    local block
    awk 'BEGIN { for (i = 0; i < 80000; i++)
        printf "2026-03-01 14:%02d:%02d.%03d  INFO 1 --- [pool-3-thread-%d] com.shop.OrderService : " \
            "Order %d accepted for customer %x\n", i / 60 % 60, i % 60, i % 1000, i % 200, i * 7, i * 31 }' >block.log
    local blocks=$((10 ** 9 / $(stat -c %s block.log) + 1))
    for ((block = 0; block < blocks; block++)); do
        cat block.log
        ((block != blocks / 2)) || cat small.txt
    done
}

# compare_with_grep TITLE FILE PATTERN
compare_with_grep() {
    # grep stops at the first match if its output is /dev/null, so that goes to a file.
    { stat -c %s "$2" && both 5 "$tool" report "$2" -- sh -c 'exec grep -c "$0" "$1" >count' "$3" "$2"; } |
        row "$1 | %.0f MB | %.0f ms, %.0f MiB | %.0f ms | %.1f" '$1 / 1e6, $2, $4 / 1024, $3, $2 / $3'
}

step_sources() {
    take_dumps
    multiply_text >large.txt
    multiply_json >large.json
    write_log >large.log
    table Input Size '`report`' '`grep -c`' Ratio
    compare_with_grep '`jstack`, 30,000 threads' large.txt java.lang.Thread.State
    compare_with_grep 'The same, with a pattern that grep finds faster' large.txt nid=
    compare_with_grep '`dump_to_file` JSON, 30,000 threads' large.json '"tid"'
    compare_with_grep 'A log with a dump in it' large.log 'Full thread dump'
    rm large.* block.log
}
