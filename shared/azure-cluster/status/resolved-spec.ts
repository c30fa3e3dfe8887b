import { entryOf, type Entry } from "../../network/ledger.ts";
import { loadBalancer } from "../../network/types/load-balancer.ts";
import { natGateway } from "../../network/types/nat-gateway.ts";
import { publicIp } from "../../network/types/public-ip.ts";
import type { ResourceType } from "../../network/types/resource-type.ts";
import { routeTable } from "../../network/types/route-table.ts";
import { securityGroup } from "../../network/types/security-group.ts";
import { isSettled } from "../../network/verdicts.ts";
import { LOAD_BALANCERS } from "../defaults/load-balancers.ts";
import type { ClusterMemory } from "../memory.ts";
import { clusterGroupId, idIn, subnetId, vnetGroupId, vnetId } from "../plan/site.ts";
import type { DefaultedSpec } from "../schema.ts";

interface Resolvable {
  name: string;
  id?: string | undefined;
}

/** The spec with the ids of what now exists, and the endpoint once something answers there. */
export function resolvedSpec(given: DefaultedSpec, memory: ClusterMemory): DefaultedSpec {
  const spec = structuredClone(given);
  const site = { spec };
  const resolve = (field: Resolvable, id: string): void => {
    if (settledEntry(memory, id)) field.id = id;
  };
  const resolveIn = (group: string, type: ResourceType, field: Resolvable | undefined): void =>
    field && resolve(field, idIn(group, type, field.name));

  const network = spec.networkSpec;
  resolve(network.vnet, vnetId(site));
  for (const subnet of network.subnets) {
    resolve(subnet, subnetId(site, subnet.name));
    resolveIn(vnetGroupId(site), securityGroup, subnet.securityGroup);
    resolveIn(vnetGroupId(site), routeTable, subnet.routeTable);
    resolveIn(clusterGroupId(site), natGateway, subnet.natGateway);
  }
  for (const field of LOAD_BALANCERS) resolveIn(clusterGroupId(site), loadBalancer, network[field]);

  const host = network.apiServerLB?.id && resolveApiHost(spec, memory);
  if (host) {
    const { controlPlaneEndpoint: endpoint } = spec;
    const port = endpoint?.port ?? memory.owner?.apiPort;
    spec.controlPlaneEndpoint = { host: endpoint?.host ?? host, port };
  }
  return spec;
}

/** What Azure says the address is called, which for an adopted one may not be our default. */
function resolveApiHost(spec: DefaultedSpec, memory: ClusterMemory): string | undefined {
  const { publicIP, privateIP } = spec.networkSpec.apiServerLB?.frontendIPs[0] ?? {};
  if (!publicIP) return privateIP;
  const facts = settledEntry(
    memory,
    idIn(clusterGroupId({ spec }), publicIp, publicIP.name),
  )?.facts;
  publicIP.dnsName ??= facts?.dnsName;
  return publicIP.dnsName ?? facts?.address;
}

function settledEntry({ network }: ClusterMemory, id: string): Entry | undefined {
  const entry = entryOf(network, id);
  return entry && isSettled(entry) ? entry : undefined;
}
