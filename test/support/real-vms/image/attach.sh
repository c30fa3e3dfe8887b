# Connects a new network namespace to the cloud's bridge, and starts a VM in it.
set -eu
busybox="$IMAGE/bin/busybox"
port="vm$$"

"$busybox" ip link add eth0 type veth
"$busybox" ip link set veth0 name "$port"
"$busybox" ip link set "$port" netns 1
nsenter --target 1 --net "$busybox" ip link set "$port" master vnet up

"$busybox" ip link set lo up
"$busybox" ip address add "$ADDRESS/8" dev eth0
"$busybox" ip link set eth0 up
"$busybox" ip route add default via "$GATEWAY"

exec unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc sh "$IMAGE/init.sh"
