#!/bin/bash
# Usage: scripts/image.sh [TARBALL...]
#
# Writes an OCI image beside each tarball of scripts/package.sh, by default those in dist/. It has
# the package in /opt/threadtrace, and running it copies that to /threadtrace, as an init container
# does. It needs no container engine.
. "$(dirname "$0")/lib/common.sh"
. "$root/scripts/lib/debian.sh"

declare -A debian_name=([x86_64]=amd64 [aarch64]=arm64)

# unpack_busybox DEBIAN_ARCHITECTURE FOLDER
unpack_busybox() (
    mkdir -p "$2/apt"
    cd "$2/apt"
    echo "APT::Architecture \"$1\"; APT::Architectures { \"$1\"; };" >apt.conf
    private_apt "$PWD" update
    private_apt "$PWD" download "busybox-static:$1"
    dpkg-deb --extract ./*.deb "$2"
    dpkg-deb --show ./*.deb >"$2/usr/share/doc/busybox-static/version"
    rm -r "$2/apt"
)

make_image() {
    local name=${1%.tar.gz} architecture busybox files=$work/files image=$work/layout:$version
    architecture=${debian_name[${name##*-}]:-}
    [[ -f $1 && -n $architecture ]] || die "$1 is not a tarball of scripts/package.sh"
    busybox=$cache/busybox-$architecture
    once "$busybox" busybox-static unpack_busybox "$architecture" "$busybox"

    rm -rf "${work:?}"/*
    mkdir -p "$files"/{opt/threadtrace,usr/share/doc/busybox}
    tar --extract --file "$1" --directory "$files/opt/threadtrace" --strip-components=1
    install -D "$busybox/bin/busybox" "$files/bin/cp"
    cp "$busybox"/usr/share/doc/busybox-static/{copyright,version} "$files/usr/share/doc/busybox"
    tar --create --sort=name --owner=0 --group=0 --file "$work/layer.tar" --directory "$files" .

    umoci init --layout "$work/layout"
    umoci new --image "$image"
    umoci raw add-layer --image "$image" "$work/layer.tar"
    umoci config --image "$image" --os linux --architecture "$architecture" --config.user 65534 \
        --config.env PATH=/bin --config.cmd={cp,-R,/opt/threadtrace/.,/threadtrace}
    umoci gc --layout "$work/layout"
    tar --create --sort=name --owner=0 --group=0 --file "$name.oci.tar" --directory "$work/layout" \
        blobs index.json oci-layout
    echo "$name.oci.tar"
}

help_if_asked "$@"
(($#)) || set -- "$root/dist/threadtrace-$version"-linux-*.tar.gz
install_packages image
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for tarball; do
    make_image "$tarball"
done
