# shellcheck shell=bash disable=SC2154,SC2016
# A cluster of one node: etcd, an API server, a kubelet and containerd. Emulation is too slow for the
# controllers and the scheduler as well, so pods are given their node here.
export KUBECONFIG=/etc/kubernetes/config
pod_tasks=90

start_api_server() {
    local token
    token=$(</proc/sys/kernel/random/uuid)
    echo "$token,admin,1,system:masters" >tokens.csv
    jq -n --arg token "$token" '{apiVersion: "v1", kind: "Config", "current-context": "c",
        clusters: [{name: "c", cluster: {server: "https://127.0.0.1:6443", "insecure-skip-tls-verify": true}}],
        users: [{name: "c", user: {$token}}], contexts: [{name: "c", context: {cluster: "c", user: "c"}}]}' >config
    systemd-run --unit etcd etcd --data-dir /run/etcd
    systemd-run --unit api --same-dir -p Restart=always kube-apiserver --etcd-servers http://127.0.0.1:2379 \
        --bind-address 127.0.0.1 --advertise-address 10.99.0.1 --endpoint-reconciler-type none \
        --cert-dir . --token-auth-file tokens.csv --allow-privileged --watch-cache=false \
        --enable-priority-and-fairness=false --disable-admission-plugins ServiceAccount,TaintNodesByCondition \
        --service-account-issuer test --service-account-key-file /share/kubernetes/accounts.key \
        --service-account-signing-key-file /share/kubernetes/accounts.key
}

start_containerd() {
    local image
    mkdir -p /etc/cni/net.d
    echo '{"cniVersion": "0.4.0", "name": "pods", "type": "ptp",
           "ipam": {"type": "host-local", "subnet": "10.98.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}' >/etc/cni/net.d/00-pods.conf
    cat >containerd.toml <<'END'
version = 2
root = "/var/lib/node"
state = "/run/node"
grpc.address = "/run/node/socket"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/pause:1"
cni.bin_dir = "/usr/lib/cni"
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options = {SystemdCgroup = true}}
END
    systemd-run --unit node -p Type=notify -p Delegate=yes containerd --config "$PWD/containerd.toml"
    for image in threadtrace:your-registry app:your-registry node-exporter:prom {pause,debian}:library; do
        ctr --address /run/node/socket --namespace k8s.io images import \
            --base-name "docker.io/${image#*:}/${image%:*}" "/share/kubernetes/${image%:*}.tar"
    done
}

prepare() {
    cp /share/kubernetes/bin/* /usr/bin
    ip address add 10.99.0.1/32 dev lo
    mkdir -p /etc/kubernetes
    cd /etc/kubernetes || return
    start_containerd
    start_api_server
    wait_until curl --silent --insecure --output /dev/null https://127.0.0.1:6443/readyz
    jq -n --argjson tasks "$pod_tasks" '{apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration",
        podPidsLimit: $tasks, cgroupDriver: "systemd", containerRuntimeEndpoint: "unix:///run/node/socket",
        authentication: {anonymous: {enabled: true}, webhook: {enabled: false}},
        authorization: {mode: "AlwaysAllow"}, makeIPTablesUtilChains: false, runtimeRequestTimeout: "10m"}' >kubelet.json
    systemd-run --unit kubelet --same-dir kubelet --config kubelet.json --kubeconfig config --node-ip 10.99.0.1 \
        --minimum-container-ttl-duration 1h
    wait_until kubectl wait --for condition=Ready node/guest
}

# start_pod NAME STEPS FILTER: the manifest's pod, changed by jq's filter. Its JVM takes those steps.
start_pod() {
    kubectl patch --local --filename /source/docs/kubernetes.yaml --patch '{}' --output json |
        jq --arg name "$1" --arg steps "$2" '.spec.template + {apiVersion: "v1", kind: "Pod"}
            | .metadata.name = $name | .spec.nodeName = "guest"
            | .spec.containers[0].args = ($steps | split(",")) | '"$3" | kubectl create --filename -
    wait_until kubectl wait --for condition=Ready "pod/$1"
}

start_pod_without_agent() {
    start_pod "$1" "$2" '.spec |= (del(.initContainers) | .containers |= [.[0] | del(.env)])'
}

pod_logged() {
    kubectl logs "$1" --container app >log
    has log "$2"
}

has_metric() {
    curl --silent "http://$1:9100/metrics" | grep "^$2"
}

check_the_manifest_explains_a_full_pod_after_its_restart() {
    start_pod app 'until=/traces/go,shell=rm /traces/go,pause=100,leak' .
    kubectl exec app --container app -- sh -c ': >/traces/go'
    wait_until has_metric "$(kubectl get pod app --output 'jsonpath={.status.podIP}')" threadtrace_earlier_run_failure
    wait_until kubectl wait --for 'jsonpath={.status.containerStatuses[0].lastState.terminated.exitCode}=3' pod/app
    kubectl describe pod app | sed -n '/Last State/,/Exit Code/p' >state.txt
    has state.txt 'Culprit  Fill.start(Fill.java' podPidsLimit
    run_doc "$(block install.md Kubernetes sh 2)" POD=app >report.txt
    has report.txt Earlier
    kubectl logs --previous app | threadtrace report --json - >report.json
    holds report.json '.source == "log" and .failures > 0'
    kubectl delete pod app --grace-period 1
}

# in_debug_pod COMMANDS
in_debug_pod() {
    kubectl exec "$debug_pod" -- sh -ec "$1"
}

find_debug_pod() {
    debug_pod=$(kubectl get pods --field-selector status.phase=Running --output name | sed -n 's|^pod/node-debugger|node-debugger|p')
    [[ -n $debug_pod ]]
}

# runbook_line BLOCK LINE [PLACEHOLDER=VALUE...]
runbook_line() {
    fill_in "$(block runbook.md Kubernetes sh "$1" | sed -n "$2p")" "${@:3}"
}

check_the_runbook_on_the_node() {
    local node uid pid cgroup trace
    start_pod_without_agent full 'leak,until=/tmp/go,pause=200,leak,sleep=3000'
    wait_until pod_logged full refused
    read -r node uid <<<"$(run_doc "$(runbook_line 1 1 POD=full)")"
    sleep 3000 | run_doc "$(runbook_line 1 2 "NODE=$node")" &
    wait_until find_debug_pod
    run_doc "$(runbook_line 1 3 "DEBUG-POD=$debug_pod")"
    pid=$(in_debug_pod "$(runbook_line 2 1 "UID-PREFIX=${uid:0:8}")" | cut -d / -f 3)
    in_debug_pod "$(runbook_line 2 2 "PID=$pid")" >inspect.txt
    has inspect.txt "$pod_tasks of $pod_tasks" podPidsLimit
    cgroup=$(in_debug_pod "/opt/threadtrace/bin/threadtrace inspect --json $pid" | jq -r .verdict.where)
    in_debug_pod "$(fill_in "$(runbook "\`cgroup-pids\`, Podman or any other" ^echo)" N=200 "PATH=$cgroup")"
    trace=$(in_debug_pod "/opt/threadtrace/bin/threadtrace attach $pid" | grep -o '/\S*\.ttrace')
    let_go "$pid"
    wait_until names_line "$trace"
    kubectl delete pods --all --grace-period 1
}

copied_trace_names_line() {
    run_doc "$(runbook_line 3 4 POD=roomy)"
    names_line incident.ttrace
}

check_the_runbook_inside_a_pod() {
    start_pod_without_agent roomy 'wait,until=/tmp/go,pause=200,leak=40,sleep=3000'
    wait_until pod_logged roomy waiting
    run_doc "$(runbook_line 3 1,3 POD=roomy)" >inspect.txt
    has inspect.txt 'Nothing is wrong'
    kubectl exec roomy -- sh -c ': >/tmp/go'
    wait_until copied_trace_names_line
    kubectl delete pod roomy --grace-period 1
}
