# shellcheck shell=bash disable=SC2154
prepare() {
    log_in_shop
}

# write_unit FOLDER STEPS [SETTING...]. A setting of `Environment=` takes the agent away.
write_unit() {
    mkdir -p "$1/app.service.d"
    rm -f "$1"/app.service.d/* /tmp/go /{etc,run}/systemd/system.control/app.service.d/*
    block install.md 'systemd unit' ini | after_other_flags >"$1/app.service.d/10-install.conf"
    printf '%s\n' '[Service]' "ExecStart=/jre/bin/java ${small_jvm[*]} -jar /app.jar $2" \
        "StandardOutput=truncate:$PWD/log" >"$1/app.service"
    printf '%s\n' '[Service]' "${@:3}" >"$1/app.service.d/20-limit.conf"
}

start_unit() {
    write_unit /etc/systemd/system "$1" User=shop "${@:2}"
    systemctl daemon-reload
    systemctl restart app.service
}

has_stopped() {
    ! "$@" is-active app.service
}

run_unit() {
    start_unit "$@"
    wait_until has_stopped systemctl
}

rerun_unit() {
    systemctl daemon-reload
    systemctl start app.service
    wait_until has_stopped systemctl
    ran_well
}

check_the_install_lines_load_the_agent() {
    run_unit 'leak=3 wait' ProtectSystem=strict
    ran_well
    lacks log threadtrace:
    threadtrace report --json /var/log/app/app.ttrace >report.json
    holds report.json '.verdict.cause == "none" and .live > 10'
}

check_doubled_percent_signs_reach_the_agent() {
    run_unit wait "$(quoted '^Environment=.*%%p' </source/docs/install.md)"
    compgen -G '/var/log/app/app-[0-9]*-2*Z.ttrace'
}

check_tasks_max_is_fixed() {
    run_unit 'leak=60 wait' TasksMax=50
    has log 'pids.max: 50 of 50' DefaultTasksMax
    run_doc "$(fix '^systemctl set-property')"
    rerun_unit
}

# rlimit_is_fixed STEPS SETTING
rlimit_is_fixed() {
    run_unit "$1 wait" "$2" Environment=MALLOC_ARENA_MAX=1
    has log refused
    printf '[Service]\n%s\n' "$(fix "^${2%=*}=")" >/etc/systemd/system/app.service.d/override.conf
    rerun_unit
}

check_limit_nproc_is_fixed() {
    rlimit_is_fixed leak=60 LimitNPROC=50
}

check_limit_as_is_fixed() {
    rlimit_is_fixed 'stack=33554432 leak=30' LimitAS=1G
}

check_limit_data_is_fixed() {
    rlimit_is_fixed 'stack=33554432 leak=30' LimitDATA=900M
}

check_memory_max_is_fixed() {
    run_unit 'frames=4000 one-by-one=120 wait' MemoryMax=64M
    [[ $(systemctl show --value --property Result app.service) == oom-kill ]]
    threadtrace report --json /var/log/app/app.ttrace >report.json
    holds report.json '.verdict.limit == "memory"'
    run_doc "$(jq -r '.verdict.findings[].text' report.json | quoted '^systemctl set-property')"
    rerun_unit
    threadtrace report --json /var/log/app/app.ttrace >report.json
    holds report.json '.earlier_run.end | test("out.of.memory"; "i")'
}

check_a_users_unit_is_fixed() {
    write_unit /home/shop/.config/systemd/user 'leak=60 wait' TasksMax=50 \
        'Environment=JAVA_TOOL_OPTIONS=-agentpath:/opt/threadtrace/lib/libthreadtrace.so=file=off'
    chown -R shop /home/shop
    as_shop systemctl --user daemon-reload
    as_shop systemctl --user start --wait app.service
    as_shop dash -c "$(fix '^systemctl --user set-property')"
    as_shop systemctl --user start --wait app.service
    ran_well
}

# in_shell LIMIT COMMAND: dash under that nproc, in no service, runs the command and then the program.
in_shell() {
    local java="/jre/bin/java ${small_jvm[*]} -agentpath:/opt/threadtrace/lib/libthreadtrace.so=file=off"
    echo "$2; $java -jar /app.jar leak=60 wait" >script
    systemd-run --scope prlimit "--nproc=$1" setpriv --reuid=1000 --regid=1000 --init-groups \
        dash -e script &>log
}

check_a_shells_limit_is_fixed_below_and_past_the_hard_limit() {
    in_shell 50:500 true
    in_shell 50:500 "$(fix '^prlimit')"
    ran_well
    in_shell 50 true
    in_shell 50 "$(fix '^sudo prlimit')"
    ran_well
}

# sysctl_is_fixed NAME VALUE STEPS
sysctl_is_fixed() {
    # shellcheck disable=SC2064
    trap "sysctl -w $1=$(sysctl -n "$1")" EXIT
    sysctl -w "$1=$2"
    # The shell cannot fork while the limit is full, so it only waits.
    /jre/bin/java "${small_jvm[@]}" -agentpath:/opt/threadtrace/lib/libthreadtrace.so -jar /app.jar "$3" wait &>log || true
    run_doc "$(fix "^sysctl -w $1=")"
    /jre/bin/java "${small_jvm[@]}" -jar /app.jar "$3" wait &>log
    ran_well
    run_doc "$(runbook "\`threads-max\`, \`pid-max\`, \`max-map-count\`" ^sysctl)" "NAME=$1" "N=$(($2 * 4))"
}

check_threads_max_is_fixed() {
    sysctl_is_fixed kernel.threads-max 300 leak=300
}

check_pid_max_is_fixed() {
    sysctl_is_fixed kernel.pid_max 500 leak=250
}

check_max_map_count_is_fixed() {
    sysctl_is_fixed vm.max_map_count 400 leak=180
}

# runbook_works SETTING LIMIT COMMAND [RUNNER...]: a JVM with no agent has filled its limit.
runbook_works() {
    local pid
    start_unit "${filling:-leak} until=/tmp/go stack=0 pause=200 leak sleep=3000" "$1" Environment= Environment=MALLOC_ARENA_MAX=1
    wait_until has log refused
    pid=$(systemctl show --value --property MainPID app.service)
    run_doc "$(block runbook.md 'The steps' sh)" "PID=$pid"
    has inspect.txt "%  $2"
    "${@:4}" dash -exc "$(fill_in "$3" "PID=$pid" UNIT=app.service N=200 BYTES=2000000000)"
    follow_runbook "$pid"
    systemctl stop app.service
}

check_the_runbook_under_tasks_max() {
    runbook_works TasksMax=50 cgroup-pids "$(runbook "\`cgroup-pids\`, systemd" ^systemctl)"
    has inspect.txt pids.events
}

check_the_runbook_below_the_hard_limit() {
    runbook_works LimitNPROC=50:500 rlimit-nproc "$(runbook "\`rlimit-nproc\`" ^prlimit)" \
        prlimit --nproc=1000 setpriv --reuid=1000 --regid=1000 --init-groups
}

check_the_runbook_past_the_hard_limit() {
    runbook_works LimitNPROC=50 rlimit-nproc "$(runbook "\`rlimit-nproc\`" ^sudo)" as_shop
}

check_the_runbook_under_limit_as() {
    filling='stack=16777216 leak' runbook_works LimitAS=1G rlimit-as \
        "$(runbook "\`rlimit-as\`, \`rlimit-data\`" ^sudo)" as_shop
}
