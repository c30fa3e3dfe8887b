# The first process of the cloud's namespaces. When its input closes, everything in them ends.
set -eu
image="$1"
ip() { "$image/bin/busybox" ip "$@"; }

ip link set lo up
ip link add vnet type bridge
# Left to itself, a bridge changes its hardware address as VMs come and go.
ip link set vnet address 02:00:00:00:00:01
ip address add "$GATEWAY/8" dev vnet
ip link set vnet up
# The simulator takes its public addresses from this range.
ip route add local 198.18.0.0/15 dev lo
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start

for file in resolv.conf nsswitch.conf; do mount --bind "$image/etc/$file" "/etc/$file"; done

echo started
cat >/dev/null
