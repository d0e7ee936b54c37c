#!/bin/busybox sh
# The virtual machine's first process. It mounts the host's files read-only and the test's folder
# writable, runs the scenarios there, and powers off. The kernel's command line sets $folder.
# shellcheck shell=dash disable=SC2154
export PATH=/bin
/bin/busybox --install -s /bin
mkdir -p /host /proc "/lib/modules/$(uname -r)"
mount -t proc proc /proc
mv /modules/* "/lib/modules/$(uname -r)"
depmod
modprobe -a virtio_pci 9pnet_virtio 9p

options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "$options,ro,cache=loose" host /host
mount -t 9p -o "$options" scratch "/host$folder"
mount -t proc proc /host/proc
mount -t devtmpfs dev /host/dev
mount -t sysfs sys /host/sys
mount -t cgroup2 cgroup /host/sys/fs/cgroup

# A /tmp that can be written, with links to what the host's holds.
mkdir /host/dev/host-tmp
mount -o rbind /host/tmp /host/dev/host-tmp
mount -t tmpfs tmp /host/tmp
for entry in /host/dev/host-tmp/*; do
    ln -s "${entry#/host}" /host/tmp
done

PATH=/usr/sbin:/usr/bin:/sbin:/bin /bin/busybox chroot /host /bin/bash "$folder/scenarios.sh"
sync
poweroff -f
