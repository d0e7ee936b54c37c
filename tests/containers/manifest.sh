#!/bin/bash
# Usage: manifest.sh FOLDER MANIFEST
#
# Has a real API server check every field of the manifest, and its pod against the restricted Pod
# Security Standard. Run it in a network namespace of its own.
set -euo pipefail
mkdir -p "$1"
cd "$1"
trap 'kill -KILL $(jobs -p)' EXIT
ip link set lo up
openssl genrsa -out accounts.key 2048 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens.csv

etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 &>etcd.log &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir . \
    --token-auth-file tokens.csv --service-account-issuer test \
    --service-account-key-file accounts.key --service-account-signing-key-file accounts.key &>server.log &
kubectl=(kubectl --server https://127.0.0.1:6443 --certificate-authority apiserver.crt
    --token "$token" --cache-dir cache)

until "${kubectl[@]}" label namespace default pod-security.kubernetes.io/warn=restricted &>/dev/null; do
    ((SECONDS < 300)) || { tail server.log && exit 1; }
    sleep 1
done
apply=("${kubectl[@]}" apply --dry-run=server --validate=strict --warnings-as-errors --filename -)
"${apply[@]}" <"$2"
for fault in s/volumeMounts/volumeMount/ /runAsNonRoot/d; do
    ! sed "$fault" "$2" | "${apply[@]}" &>/dev/null || { echo "it misses $fault" && exit 1; }
done
