# Runs services, each as a user of its own, and saves what they leave in $folder/KIND/NAME.
# shellcheck shell=bash disable=SC2154

far_limit=4000

# prepare_run SERVICE RUN: enters a new folder. Sets `home` to the JDK, `user` to a command prefix,
# and `options` and `program` to the arguments of java.
prepare_run() {
    local uid=$((1900000000 + BASHPID)) tasks=$far_limit flags variables since until
    cd "$(mktemp -d "$stage/XXXXXX")" || return
    lay_out "$1" >arguments
    mapfile -t program <arguments
    chown -hR "$uid" .
    home=${jdk:-$(header "$1" jdk 17)}
    since=$(header "$1" since 8) until=$(header "$1" until "$home")
    home=$((home < since ? since : home > until ? until : home))
    home=$cache/jdk$home
    [[ $2 != limit ]] || tasks=$(header "$1" tasks 180)
    read -ra flags <<<"$(header "$1" flags) $extra_flags"
    read -ra variables <<<"$(header "$1" env)"
    user=(env -i LANG=C.UTF-8 "${variables[@]}" setpriv --reuid="$uid" --regid="$uid" --clear-groups
        prlimit --core=0 --nproc="$tasks")
    options=(-Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir=.
        -Djava.library.path=. -Djava.net.preferIPv4Stack=true -Dcorpus.run="$2" "${flags[@]}")
}

# record_run SERVICE RUN. A run that did not end as it should leaves its log and no trace.
record_run() {
    local log=$folder/$1/$2.log end='^corpus: stopped'
    # libgomp ends the process when it is refused a thread.
    [[ $2 == early ]] || end='^corpus: refused|^libgomp: Thread creation failed'
    prepare_run "$@"
    timeout --foreground -s KILL 300 "${user[@]}" "$home/bin/java" "${options[@]}" \
        -agentpath:"$stage/libthreadtrace.so=file=run.ttrace" "${program[@]}" >"$log" 2>&1 || true
    grep -qE "$end" "$log" || die "$1 did not finish its $2 run; see $log"
    install -m 644 run.ttrace "$folder/$1/$2.ttrace"
}

# What jstack would print. On a busy machine jstack takes so long to start that the moment is gone.
thread_dump() {
    jattach "$1" threaddump | tail -n +3
}

# dump_run SERVICE: with no agent, a thread dump halfway and at the end, and a JFR recording.
dump_run() {
    local saved=$folder/$1 line pid
    prepare_run "$1" dumps
    exec 3< <(exec "${user[@]}" "$home/bin/java" "${options[@]}" -XX:StartFlightRecording=name=corpus \
        "${program[@]}" 2>&1)
    pid=$!
    while IFS= read -r -t 300 -u 3 line && echo "$line" && [[ $line != 'corpus: stopped'* ]]; do
        [[ $line != 'corpus: halfway' ]] || thread_dump "$pid" >"$saved/first.txt" || break
    done >"$saved/dumps.log"
    if [[ $line == 'corpus: stopped'* ]] && thread_dump "$pid" >"$saved/second.txt"; then
        quietly jattach "$pid" jcmd 'JFR.dump name=corpus filename=recording.jfr' || true
    fi
    kill -KILL "$pid" || true
    rm -f "/tmp/.java_pid$pid" # or no JVM of another user that gets this pid could be attached to
    [[ -s recording.jfr ]] || die "$1 did not finish its run; see $saved/dumps.log"
    install -m 644 recording.jfr "$saved"
}

# run_services FUNCTION RUN...: calls FUNCTION SERVICE RUN for all, $jobs at a time. Each run leaves
# a file until it succeeds, as bash forgets the status of some jobs when it has run many.
run_services() {
    local service run unfinished=$stage/unfinished
    mkdir "$unfinished"
    for service in "${services[@]}"; do
        rm -rf "${folder:?}/$service"
        mkdir -p "$folder/$service"
        answer_of "$service" >"$folder/$service/answer.json"
        for run in "${@:2}"; do
            (($(jobs -rp | wc -l) < jobs)) || wait -n || true
            touch "$unfinished/${service#*/}-$run"
            {
                "$1" "$service" "$run"
                rm "$unfinished/${service#*/}-$run"
            } &
        done
    done
    wait
    rmdir "$unfinished" 2>/dev/null || die "these runs failed: $(find "$unfinished" -type f -printf '%f ')"
}
