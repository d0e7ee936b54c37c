# What the checks share: lines from the docs, fixes from a log, and waiting.
# shellcheck shell=bash disable=SC2034,SC2016
export PATH=$PATH:/opt/threadtrace/bin
# Emulation is slow, and a JVM that neither compiles nor collects in threads has a steady count.
small_jvm=(-Xint -Xmx48m -XX:+UseSerialGC -XX:ReservedCodeCacheSize=8m -XX:CompressedClassSpaceSize=16m)

# What each container needs besides its image.
bare='--network none -v /jre:/jre:ro'

# block PAGE HEADING LANGUAGE [N]: the Nth such code block under that heading of a page of the docs.
block() {
    awk -v heading="$2" -v fence='```'"$3" -v nth="${4:-1}" '
        { sub(/^   /, "") }
        /^```$/ { copy = inside = 0 }
        copy { print; found = 1 }
        /^```./ { inside = 1; copy = under && $0 == fence && ++seen == nth }
        /^#+ / && !inside { under = substr($0, index($0, " ") + 1) == heading }
        END { exit !found }' "/source/docs/$1"
}

# quoted PATTERN: the first text in backquotes on standard input that the pattern matches.
quoted() {
    grep -o '`[^`]*`' | tr -d '`' | grep -E -- "$1" | sed -n 1p | grep .
}

# runbook ROW PATTERN: a command from that row of the runbook's table.
runbook() {
    grep -F "| $1 |" /source/docs/runbook.md | quoted "$2"
}

# fix PATTERN: a command or a setting from the fix in ./log.
fix() {
    sed -n '/Fix  /,$p' log | quoted "$1"
}

# fill_in TEXT [PLACEHOLDER=VALUE...]
fill_in() {
    local text=$1 pair
    for pair in "${@:2}"; do
        text=$(sed -E "s|\\b${pair%%=*}\\b|${pair#*=}|g" <<<"$text")
    done
    echo "$text"
}

run_doc() {
    dash -exc "$(fill_in "$@")"
}

# What a user who already has flags is told to write: the agent's flag after a space.
after_other_flags() {
    sed "s/JAVA_TOOL_OPTIONS=-agentpath/JAVA_TOOL_OPTIONS=${small_jvm[*]} -agentpath/"
}

wait_until() {
    local end=$((SECONDS + 600))
    until "$@"; do
        ((SECONDS < end)) || return
        sleep 1
    done
}

# has FILE TEXT..., and the opposite for one text.
has() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || { cat "$1" && return 1; }
    done
}

lacks() {
    ! grep -F -- "$2" "$1"
}

# The program in ./log had all its threads, and the agent saw no failure.
ran_well() {
    has log waiting
    lacks log refused
    lacks log 'creation failed'
}

# holds FILE FILTER: jq's filter is true of the JSON in the file.
holds() {
    jq -e "$2" "$1" || { jq '.verdict // .' "$1" && return 1; }
}

as_shop() {
    setpriv --reuid=1000 --regid=1000 --init-groups \
        env HOME=/home/shop USER=shop XDG_RUNTIME_DIR=/run/user/1000 "$@"
}

log_in_shop() {
    loginctl enable-linger shop
    systemctl start user@1000.service
}

# Lets a program go on from its step until=/tmp/go.
let_go() {
    echo >"/proc/$1/root/tmp/go"
}

# The runbook's steps 3 to 5, on a JVM that waits to leak some more. It must have room by now.
follow_runbook() {
    local trace
    trace=$(run_doc "$(block runbook.md 'The steps' sh 2)" "PID=$1" | grep -o '/\S*\.ttrace')
    let_go "$1"
    wait_until names_line "$trace"
    run_doc "$(block runbook.md 'The steps' sh 4)" "PID=$1" "TRACE=$trace"
    has incident.html Fill.start
}

names_line() {
    run_doc "$(block runbook.md 'The steps' sh 3)" "TRACE=$1" >report.txt
    grep -q 'Culprit *Fill.start(Fill.java' report.txt
}

# import_app COMMAND...: makes the image `app`, which runs /app.jar with the arguments it is given.
import_app() {
    "$@" import --change 'ENTRYPOINT ["java", "-jar", "/app.jar"]' --change 'ENV PATH=/bin' \
        /share/app.tar app
}

start_docker() {
    ! docker image inspect app &>/dev/null || return 0
    mkdir -p /etc/docker
    echo '{"iptables": false, "bridge": "none"}' >/etc/docker/daemon.json
    groupadd --force docker
    systemctl start docker
    import_app docker
}
