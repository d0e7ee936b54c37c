# Gets the kernel for the tests' virtual machine. Needs common.sh and debian.sh.
# shellcheck shell=bash disable=SC2154

# Debian's kernel is unpacked, never installed, with only the modules that share a folder.
unpack_guest_kernel() (
    local apt=$cache/guest/apt package
    private_apt "$apt" update
    package=$(apt-cache -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" \
        depends linux-image-amd64 | awk '$1 == "Depends:" && /linux-image/ { print $2 }')
    cd "$apt" || return
    private_apt "$apt" download "$package"
    dpkg-deb --extract "$package"_*.deb files
    mv files/boot/vmlinuz-* "$cache/guest/vmlinuz"
    mkdir -p "$cache/guest/modules"
    find files -regextype egrep -regex '.*/(9p|9pnet|9pnet_virtio|netfs|fscache|virtio|virtio_ring|virtio_pci.*)[.]ko.*' \
        -exec mv -t "$cache/guest/modules" {} +
    rm -r "$apt"
)

install_guest_kernel() {
    [[ $(uname -m) != x86_64 ]] || once "$cache/guest" linux-image-amd64 unpack_guest_kernel
}
