# shellcheck shell=bash disable=SC2154,SC2086
prepare() {
    start_docker
}

# run_app FLAGS STEPS: the install page's line, in a new container named shop.
run_app() {
    docker rm --force shop &>/dev/null
    run_doc "$(block install.md 'Docker and Podman' sh | after_other_flags)" \
        "IMAGE=--name shop $bare $1 app $2" &>log
}

report_on_container() {
    run_doc "$(block install.md 'Docker and Podman' sh 2)" CONTAINER=shop
    threadtrace report --json app.ttrace >report.json
}

check_the_dockerfile_loads_the_agent() {
    mkdir threadtrace
    cp -r /opt/threadtrace/lib threadtrace
    { echo FROM app && block install.md 'Docker and Podman' dockerfile; } >Dockerfile
    docker build --network none --tag traced .
    docker run --name built $bare --user 1000 traced leak=3 wait &>log
    ran_well
    docker cp built:/traces/app.ttrace .
    has <(threadtrace report app.ttrace) 'Nothing is wrong'
}

check_pids_limit_is_fixed() {
    run_app '--pids-limit 50' 'leak=60 wait'
    has log "50 of 50, set on the container's own cgroup"
    run_doc "$(fix '^docker update')" CONTAINER=shop
    docker start --attach shop &>log
    ran_well
    report_on_container
    holds report.json '.earlier_run.failed_unix_s > 0'
}

check_nproc_is_fixed() {
    run_app '--user 2000 --ulimit nproc=50' 'leak=60 wait'
    run_app "--user 2000 $(fix ^--ulimit)" 'leak=60 wait'
    ran_well
}

check_data_is_fixed() {
    run_app '--ulimit data=900000000' 'stack=33554432 leak=30 wait'
    run_app "$(fix ^--ulimit)" 'stack=33554432 leak=30 wait'
    ran_well
}

check_zombies_are_fixed() {
    # shellcheck disable=SC2016
    local steps='"shell=for i in \\$(seq 70); do (/bin/true \&); done" leak=40 wait'
    run_app '--pids-limit 100' "$steps"
    run_app "--pids-limit 100 $(fix ^--init)" "$steps"
    ran_well
}

oom_killed() {
    [[ $(docker inspect --format '{{.State.OOMKilled}}' shop) == true ]]
}

check_an_oom_kill_by_stacks_is_diagnosed_and_fixed() {
    local steps='frames=4000 one-by-one=120 wait'
    run_app '--memory 64m' "$steps" || oom_killed
    has log 'warning: memory is'
    report_on_container
    holds report.json '.verdict.limit == "memory" and (.verdict.culprit | startswith("Fill.start"))'
    run_app "$(jq -r '.verdict.findings[].text' report.json | quoted ^--memory)" "$steps"
    ran_well
}

check_the_next_run_confirms_an_oom_kill_by_the_heap() {
    mkdir -m 777 traces
    run_app "--memory 64m -e '_JAVA_OPTIONS=-Xms256m -Xmx256m -Xmn200m' -v $PWD/traces:/tmp" \
        'pause=200 heap=150 sleep=3000' || oom_killed
    docker update --memory 512m --memory-swap 512m shop
    docker start shop
    wait_until compgen -G 'traces/app.ttrace.*'
    wait_until names_earlier_run
    docker kill shop
    threadtrace report --json traces/app.ttrace.* >report.json
    holds report.json '.verdict.limit == "memory" and .verdict.cause == "mappings"'
}

names_earlier_run() {
    threadtrace report --json traces/app.ttrace | jq -e .earlier_run
}

logged() {
    docker logs shop &>log
    has log "$1"
}

check_a_container_full_of_heap_is_healthy_alive_and_killed() {
    local pid used
    run_app "--detach --memory 512m -e '_JAVA_OPTIONS=-Xms384m -Xmx384m -XX:+AlwaysPreTouch'" 'wait sleep=3000'
    wait_until logged waiting
    pid=$(docker inspect --format '{{.State.Pid}}' shop)
    threadtrace inspect --json "$pid" >report.json
    used=$(jq '.limits[0].used' report.json)
    ((used > 400 << 20))
    docker update --memory $((used * 100 / 97)) shop
    wait_until shows_full_memory "/proc/$pid/root/tmp/app.ttrace"
    holds report.json '.verdict.headline | startswith("Nothing is wrong")'
    threadtrace inspect --json "$pid" >report.json
    holds report.json '.verdict.limit == "none" and .verdict.cause == "none"'

    docker kill shop
    logged waiting
    lacks log threadtrace:
    report_on_container
    holds report.json '.verdict | .limit == "none" and .cause == "none" and .candidates == []'
    threadtrace report --json - < <(cat app.ttrace) >report.json # as on another machine
    holds report.json '.verdict | .limit == "none" and .cause == "none" and .candidates == ["memory"]'
}

shows_full_memory() {
    threadtrace report --json "$1" >report.json
    holds report.json '.limits[0] | .used > 0.96 * .max'
}

check_the_runbook() {
    local pid
    docker rm --force shop &>/dev/null
    docker run --detach --name shop $bare --user 2000 --pids-limit 50 -e JAVA_TOOL_OPTIONS="${small_jvm[*]}" \
        app leak until=/tmp/go pause=200 leak sleep=3000
    wait_until logged refused
    pid=$(run_doc "$(block runbook.md 'Docker and Podman' sh)" CONTAINER=shop | awk '/java/ { print $1 }')
    run_doc "$(block runbook.md 'Docker and Podman' sh 2)" "PID=$pid" >inspect.txt
    has inspect.txt '%  cgroup-pids' pids.events
    run_doc "$(runbook "\`cgroup-pids\`, Docker" ^docker)" CONTAINER=shop N=200
    follow_runbook "$pid"
    docker rm --force shop &>/dev/null
}
