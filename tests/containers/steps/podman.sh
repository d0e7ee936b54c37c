# shellcheck shell=bash disable=SC2154,SC2086
prepare() {
    log_in_shop
    import_app as_shop podman
}

# run_app FLAGS STEPS [PREFIX...]: the install page's line, in a new container named shop.
run_app() {
    as_shop podman rm --force --ignore --time 0 shop
    as_shop "${@:3}" dash -exc "$(fill_in "$(block install.md 'Docker and Podman' sh | after_other_flags)" \
        docker=podman "IMAGE=--name shop $bare $1 app $2")" &>log
}

check_pids_limit_is_fixed() {
    run_app '--pids-limit 50' 'leak=60 wait'
    as_shop dash -exc "$(fill_in "$(block install.md 'Docker and Podman' sh 2)" docker=podman CONTAINER=shop)"
    has <(threadtrace report app.ttrace) '%  cgroup-pids'
    has log 'podman run'
    run_app "$(fix ^--pids-limit)" 'leak=60 wait'
    ran_well
}

check_nproc_under_keep_id_is_fixed() {
    run_app '--userns keep-id --ulimit nproc=50' 'leak=60 wait'
    has log 'Limit    RLIMIT_NPROC'
    run_app "--userns keep-id $(fix ^--ulimit)" 'leak=60 wait'
    ran_well
}

# Podman's namespace keeps the limit of the command that made it, though the container's is higher.
check_the_nproc_of_podmans_namespace_is_fixed() {
    as_shop podman system migrate
    as_shop prlimit --nproc=100 podman unshare true
    run_app '' 'leak=120 wait'
    has log 'Limit    RLIMIT_NPROC' limits.conf
    as_shop dash -c "$(fix ^podman)"
    run_app '' 'leak=120 wait'
    ran_well
}

logged() {
    as_shop podman logs shop &>log
    has log "$1"
}

check_the_runbook() {
    local pid
    as_shop podman run --replace --detach --name shop $bare --pids-limit 50 \
        -e JAVA_TOOL_OPTIONS="${small_jvm[*]}" app leak until=/tmp/go pause=200 leak sleep=3000
    wait_until logged refused
    pid=$(as_shop dash -c "$(fill_in "$(quoted '^podman top' </source/docs/runbook.md)" CONTAINER=shop)" |
        awk '/java/ { print $1 }')
    as_shop dash -exc "$(fill_in "$(block runbook.md 'Docker and Podman' sh 2)" "PID=$pid")" >inspect.txt
    has inspect.txt '%  cgroup-pids'
    for cgroup in $(threadtrace inspect --json --interval 0 "$pid" | jq -r '.limits[] | select(.max == 50) | .where'); do
        as_shop dash -exc "$(fill_in "$(runbook "\`cgroup-pids\`, Podman or any other" ^echo)" N=200 "PATH=$cgroup")"
    done
    follow_runbook "$pid"
    as_shop podman rm --force --time 0 shop
}
