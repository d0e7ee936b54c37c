#!/bin/bash
# Usage: pod.sh FOLDER MANIFEST
#
# Runs what the manifest's three containers would, with folders for its volumes. The JVM is refused a
# thread and started again. Run it in user, mount and network namespaces of its own, in a folder
# beside the image and the application that scripts/test-containers.sh made.
set -euo pipefail
mkdir -p "$1"
cd "$1"
trap 'kill -KILL $(jobs -p)' EXIT
ip link set lo up
kubectl patch --local --filename "$2" --patch '{}' --output json | jq .spec.template.spec >spec.json

umoci_image=$(jq -r '.initContainers[0].image | sub(".*:"; "layout:")' spec.json)
mkdir layout
tar -xf ../dist/*.oci.tar -C layout
umoci unpack --rootless --image "$umoci_image" init
mkdir init/rootfs/threadtrace
mapfile -t command < <(jq -r '.process.args[]' init/config.json)
unshare --root init/rootfs "${command[@]}"

mkdir -p app/{proc,traces,threadtrace,dev}
tar -xf ../app.tar -C app
touch app/dev/termination-log
mount --bind ../jre app/jre
mount --rbind /proc app/proc
mount --bind init/rootfs/threadtrace app/threadtrace
options=$(jq -r '.containers[0].env | from_entries | .TASK_LIMIT as $limit
    | .JAVA_TOOL_OPTIONS | sub("[$][(]TASK_LIMIT[)]"; $limit)' spec.json)
app=(env "JAVA_TOOL_OPTIONS=$options" unshare --root app /jre/bin/java -Xmx48m -XX:+UseSerialGC -jar /app.jar)

status=0
prlimit --data=900000000 "${app[@]}" stack=33554432 leak &>first.log || status=$?
((status == 3))
grep 'Culprit  Fill.start(Fill.java' app/dev/termination-log

"${app[@]}" sleep=600 &>second.log &
mapfile -t arguments < <(jq -r '.containers[1].args[] | sub("/traces"; "app/traces")' spec.json)
prometheus-node-exporter "${arguments[@]}" &>exporter.log &
port=$(jq '.containers[1].ports[0].containerPort' spec.json)
until curl --silent --noproxy '*' "http://127.0.0.1:$port/metrics" | grep ^threadtrace_earlier_run_failure; do
    ((SECONDS < 300))
    sleep 1
done
unshare --root app /threadtrace/bin/threadtrace report /traces/app.ttrace | grep ^Earlier
