#!/bin/busybox sh
# The virtual machine's first process. It mounts the disk, the checkout and the shared folder, does
# what the packages' scripts would have done, and hands over to systemd, which runs run.sh.
# shellcheck shell=dash
export PATH=/bin
/bin/busybox --install -s /bin
mkdir -p /root /proc /dev "/lib/modules/$(uname -r)"
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mv /modules/* "/lib/modules/$(uname -r)"
depmod
modprobe -a virtio_pci virtio_blk crc32c_generic ext4 overlay veth 9pnet_virtio 9p
mount -t ext4 -o nobarrier /dev/vda /root
cd /root || exit
mkdir -p source share home/shop var/lib/systemd/linger
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,ro source source
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 share share

printf '%s\n' root:x:0:0::/root:/bin/bash shop:x:1000:1000::/home/shop:/bin/bash >etc/passwd
printf '%s\n' root:x:0: shop:x:1000: >etc/group
printf '%s:*:1::::::\n' root shop >etc/shadow
chown 1000:1000 home/shop
echo shop:100000:65536 | tee etc/subuid >etc/subgid
echo 'shop ALL=(ALL) NOPASSWD: ALL' >etc/sudoers.d/shop
echo guest >etc/hostname
echo 127.0.0.1 localhost guest >etc/hosts
touch etc/resolv.conf etc/machine-id
for part in auth account password session session-noninteractive; do
    echo "${part%-*} required pam_permit.so" >"etc/pam.d/common-$part"
done
rm -rf var/run
ln -s /run var/run
ln -s mawk usr/bin/awk
ln -s /usr/lib/jvm/java-17-openjdk-amd64/bin/java usr/bin/java
for unit in systemd-udevd systemd-firstboot ldconfig; do
    ln -s /dev/null "etc/systemd/system/$unit.service"
done
cat >etc/systemd/system/checks.service <<END
[Unit]
Wants=dbus.socket systemd-logind.service systemd-user-sessions.service
After=basic.target systemd-logind.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
ExecStart=/bin/bash /source/tests/containers/run.sh
Environment=HOME=/root
StandardOutput=tty
TasksMax=infinity
END
exec switch_root . /lib/systemd/systemd --unit=checks.service --show-status=false
