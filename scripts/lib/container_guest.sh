# Makes the disk of the virtual machine in which scripts/test-containers.sh runs systemd, Docker,
# Podman and Kubernetes. Needs common.sh and debian.sh.
# shellcheck shell=bash disable=SC2154

guest=$cache/container-guest

# Debian's packages are only unpacked, so tests/containers/init.sh does what their scripts would.
make_guest_disk() (
    local files=$guest/files modules
    rm -rf "$guest"
    mkdir -p "$guest/apt" "$guest/modules"
    echo 'Dir::State::status "/dev/null";' >"$guest/apt/apt.conf"
    unpack_packages "$guest/apt" "$files" "$@"
    mv "$files"/boot/vmlinuz-* "$guest/vmlinuz"
    modules=$(echo "$files"/lib/modules/*)
    find "$modules" -regextype egrep \
        -regex '.*/(9p|9pnet|9pnet_virtio|netfs|fscache|virtio|virtio_(ring|blk|pci.*)|ext4|jbd2|mbcache|crc16|crc32c_generic|overlay|veth)[.]ko' \
        -exec mv -t "$guest/modules" {} +
    rm -r "$modules" "$files"/usr/share/{doc,locale,man}
    cp "$files/bin/busybox" "$guest"
    quietly mke2fs -t ext4 -d "$files" "$guest/disk" 6G
    rm -r "$files" "$guest/apt"
)

install_container_guest() {
    local packages
    mapfile -t packages < <(packages_of container-guest)
    once "$guest" "${packages[*]} $(declare -f make_guest_disk)" make_guest_disk "${packages[@]}"
}
