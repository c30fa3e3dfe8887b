set -eu
get() { kubectl get node "$NODE" --output "jsonpath=$1"; }
setting() { tr -d ' \n' </host/azure.json | sed "s/.*\"$1\":\"\([^\"]*\)\".*/\1/"; }

# As cloud-provider-azure does, with the group's name in lower case.
group="/subscriptions/$(setting subscriptionId)/resourceGroups/$(setting resourceGroup | tr A-Z a-z)"
provider_id="azure://$group/providers/Microsoft.Compute/virtualMachines/$NODE"
address="$(ip -4 -o address show eth0 | sed 's|.* inet \([0-9.]*\)/.*|\1|')"
kubectl patch node "$NODE" --patch "spec: {providerID: '$provider_id'}"
kubectl patch node "$NODE" --subresource status --type merge --patch \
  "status: {addresses: [{type: InternalIP, address: '$address'}, {type: Hostname, address: '$NODE'}]}"
taint=node.cloudprovider.kubernetes.io/uninitialized
if get '{.spec.taints}' | grep -q "$taint"; then kubectl taint node "$NODE" "$taint-"; fi

# Pods get an address, and reach only their own Node.
until subnet="$(get '{.spec.podCIDR}')" && [ -n "$subnet" ]; do sleep 1; done
cat >/host/cni/bridge.new <<CONFIG
{"cniVersion": "0.4.0", "name": "pods", "plugins": [
  {"type": "bridge", "isGateway": true, "ipam": {"type": "host-local", "subnet": "$subnet"}}]}
CONFIG
mv /host/cni/bridge.new /host/cni/bridge.conflist

exec sleep 2147483647
