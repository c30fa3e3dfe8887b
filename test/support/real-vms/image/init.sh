# A VM's first process. Closing its input cuts the power.
set -eu
export PATH=/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/run/root

# All that the VM writes is in memory, but for its logs. The folders are held open, because the
# mounts below may hide their paths.
exec 3<"$IMAGE" 4<"$FOLDER"
for folder in /etc /var /run /tmp /usr/libexec; do mount -t tmpfs -o mode=755 tmpfs "$folder"; done
mkdir /var/lib /var/log "$HOME"
ln -s /run /var/run
mount --no-canonicalize --bind /proc/self/fd/3 /opt
mount --no-canonicalize --bind /proc/self/fd/4 /var/log
exec 3<&- 4<&-
mount --make-rshared /

cp -R /opt/etc/. /etc
busybox hostname "$NAME"
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

containerd >/var/log/containerd.log 2>&1 &
(
  set +e
  until [ -S /run/containerd/containerd.sock ]; do sleep 0.2; done
  ctr --namespace k8s.io images import --snapshotter native /opt/images.tar
  sh /var/log/first-boot.sh
  [ -f /run/cluster-api/bootstrap-success.complete ] || touch /var/log/failed
) &
cat >/dev/null
