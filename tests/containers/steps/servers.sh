# Debian's servers in containers of 512 MiB, with three quarters of that as a heap that is all in use.
# The guest's own /usr stands in for an image. Each leaves its metrics for the alert rules.
# shellcheck shell=bash disable=SC2154,SC2016
prepare() {
    start_docker
}

# serve NAME COMMAND...
serve() {
    local agent=-agentpath:/opt/threadtrace/lib/libthreadtrace.so=metrics=$1.prom
    docker run --detach --name "$1" --network host --memory 512m --pids-limit 1024 --entrypoint '' \
        -v /usr:/usr:ro -v /bin:/bin:ro -v /lib:/lib:ro -v /lib64:/lib64:ro \
        -v /etc:/etc:ro -v /opt:/opt:ro \
        -v /source:/source:ro -v "$PWD:/work" --workdir /work -e PATH=/usr/bin:/bin \
        -e "JAVA_TOOL_OPTIONS=-XX:InitialRAMPercentage=75 -XX:MaxRAMPercentage=75 -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1 $agent" \
        app "${@:2}"
}

listens() {
    : <>"/dev/tcp/127.0.0.1/$1"
}

# A leak would be in the log after a minute.
stays_quiet() {
    sleep 70
    cp "$1.prom" /share
    threadtrace report --json threadtrace-*.ttrace >report.json
    docker logs "$1" &>log
    docker rm --force "$1"
    lacks log threadtrace:
    holds report.json '.verdict.cause == "none" and .live > '"$2"
    holds report.json '.limits[0] | .limit == "memory" and .used > 0.8 * .max'
}

check_tomcat() {
    mkdir -p webapps/ROOT
    head -c 100000 /dev/zero >webapps/ROOT/page
    serve tomcat /source/tests/support/tomcat.sh . 8080 200 java
    wait_until curl --silent --fail --output /dev/null http://127.0.0.1:8080/page
    curl --silent --fail --parallel --parallel-immediate --parallel-max 100 \
        'http://127.0.0.1:8080/page?[1-500]' >/dev/null
    stays_quiet tomcat 25
}

# connect PORT COUNT TEXT: clients that send this, get an answer and stay.
connect() {
    local client
    for _ in $(seq "$2"); do
        exec {client}<>"/dev/tcp/127.0.0.1/$1"
        printf '%b' "$3" >&"$client"
        head -c 8 <&"$client" | od -c | grep -c 0000010
    done
}

check_zookeeper() {
    local zeros='\0\0\0\0\0\0\0\0'
    printf '%s\n' dataDir=data clientPortAddress=127.0.0.1 clientPort=2181 tickTime=60000 \
        admin.enableServer=false >zoo.cfg
    serve zookeeper java -cp /usr/share/java/zookeeper.jar org.apache.zookeeper.server.ZooKeeperServerMain zoo.cfg
    wait_until listens 2181
    # A request for a new session: its length, version, last change, time-out, id and password.
    wait_until connect 2181 50 '\0\0\0\x2c\0\0\0\0'"$zeros"'\0\x09\0\0'"$zeros"'\0\0\0\x10'"$zeros$zeros"
    stays_quiet zookeeper 20
}

check_activemq() {
    local jars=(/usr/share/java/{activemq-{broker,client,stomp,console,openwire-legacy},hawtbuf,slf4j-{api,nop}}.jar
        /usr/share/java/geronimo-{jms_1.1_spec,j2ee-management-1.1-spec}.jar)
    serve activemq java -cp "$(IFS=: && echo "${jars[*]}")" org.apache.activemq.console.command.ShellCommand \
        start 'broker:(stomp://127.0.0.1:61613)?persistent=false&useJmx=false'
    wait_until listens 61613
    connect 61613 100 'CONNECT\n\n\0'
    stays_quiet activemq 100
}

logged() {
    docker logs leak &>log
    (($(grep -c "$1" log) >= $2))
}

check_a_leak_is_logged_far_from_any_limit_and_again_when_it_has_doubled() {
    cp /app.jar .
    serve leak java -Xms64m -Xmx64m -jar app.jar pause=500 pools=600
    wait_until logged 'warning: leak: .* come from Fill.leakPool(Fill.java:' 2
    cp leak.prom /share
    docker rm --force leak
    lacks log '% used'
    cat log
}
