import { topLevelIdOf } from "../../../azure/client/resource-id.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { subnet as subnetType } from "../../../azure/types/subnet.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import { parseId } from "../resource-ids.ts";
import type { AzureClusterSpec, DefaultedNetworkSpec } from "../schema.ts";
import { LOAD_BALANCERS } from "./load-balancers.ts";

type NetworkSpec = NonNullable<AzureClusterSpec["networkSpec"]>;

/** A new VNet, subnet or load balancer that has an id and no name takes its name from the id. */
export function withNamesFromIds(
  network: NetworkSpec,
  previous: DefaultedNetworkSpec | undefined,
): NetworkSpec {
  const named = { ...network, subnets: namedSubnets(network, previous) };
  for (const field of LOAD_BALANCERS) {
    const lb = network[field];
    const name = lb?.name ?? parseId(lb?.id, loadBalancer)?.name;
    if (lb && !previous?.[field]) named[field] = { ...lb, name };
  }
  return previous ? named : { ...named, vnet: namedVnet(network) };
}

function namedVnet({ vnet = {}, subnets = [] }: NetworkSpec): NetworkSpec["vnet"] {
  const subnetId = subnets.find(({ id }) => parseId(id, subnetType))?.id;
  const parsed = parseId(vnet.id ?? (subnetId && topLevelIdOf(subnetId)), virtualNetwork);
  return {
    ...vnet,
    name: vnet.name ?? parsed?.name,
    resourceGroup: vnet.resourceGroup ?? parsed?.resourceGroup,
  };
}

function namedSubnets(
  { subnets }: NetworkSpec,
  previous: DefaultedNetworkSpec | undefined,
): NetworkSpec["subnets"] {
  const stored = previous?.subnets ?? [];
  const storedNames = new Set(stored.map(({ name }) => name.toLowerCase()));
  const names = subnets?.map(({ id, name }) => name ?? parseId(id, subnetType)?.name) ?? [];
  const listed = new Set(names.map((name) => name?.toLowerCase()));
  // A subnet without a name may be one that was stored under a default name, which it must keep.
  const unlistedRoles = new Set(
    stored.filter(({ name }) => !listed.has(name.toLowerCase())).map(({ role }) => role),
  );
  return subnets?.map((subnet, index) => {
    const name = names[index];
    const isSafe = storedNames.has(name?.toLowerCase() ?? "") || !unlistedRoles.has(subnet.role);
    return isSafe ? { ...subnet, name } : subnet;
  });
}
