#!/bin/bash
# Usage: images.sh FOLDER
#
# Writes the images that the guest's cluster needs, as it can pull none. Those that stand for
# published ones are made of Debian's files. Run it in a folder beside the image and the application
# that scripts/test-containers.sh made.
set -euo pipefail
cd "$1"

# image NAME:TAG LAYERS CONFIGURATION...
image() {
    local layer
    umoci init --layout layout
    umoci new --image "layout:${1#*:}"
    for layer in $2; do
        umoci raw add-layer --image "layout:${1#*:}" "$layer"
    done
    umoci config --image "layout:${1#*:}" --config.env PATH=/bin "${@:3}"
    umoci gc --layout layout
    tar --create --file "${1%:*}.tar" --directory layout .
    rm -r layout
}

tar --create --file jre.layer --owner=0 --group=0 --directory .. jre
tar --create --file exporter.layer --owner=0 --group=0 --directory / usr/bin/prometheus-node-exporter
cp ../dist/*.oci.tar threadtrace.tar
image app:1 '../app.tar jre.layer' --config.entrypoint={java,-Xint,-Xmx48m,-XX:+UseSerialGC,-jar,/app.jar}
image node-exporter:v1.9.1 '../app.tar exporter.layer' --config.entrypoint /usr/bin/prometheus-node-exporter
image pause:1 ../app.tar --config.user 65535 --config.entrypoint={sleep,86400}
image debian:12 ../app.tar --config.cmd sh
rm ./*.layer
