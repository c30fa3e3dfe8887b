import { idIn } from "../../../azure/reconcile/plan.ts";
import { nameOf } from "../../../azure/client/resource-id.ts";
import { entriesOf, entryOf, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import type { Entry } from "../../../azure/reconcile/ledger/entry.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { privateDnsRecord, privateDnsZone } from "../../../azure/types/private-dns.ts";
import { publicIp } from "../../../azure/types/public-ip.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { isSettled } from "../../../azure/reconcile/status/resource-conditions.ts";
import { withAppliedIds } from "../applied-ids.ts";
import { LOAD_BALANCERS } from "../defaults/load-balancers.ts";
import type { ClusterCheckpoint } from "../checkpoint.ts";
import { API_RECORD } from "../plan/private-dns.ts";
import { allSubnets, clusterGroupId, subnetId, vnetId } from "../plan/input.ts";
import { ATTACHMENT_FIELDS, externalIdFinder, defaultId } from "../resource-ids.ts";
import type { Identified } from "../resource-ids.ts";
import type { DefaultedSpec } from "../schema.ts";

/** The spec with the ids of existing resources, and the API endpoint once its load balancer exists. */
export function resolvedSpec(
  given: DefaultedSpec,
  checkpoint: ClusterCheckpoint,
  annotations: Record<string, string> | undefined,
): DefaultedSpec {
  const spec = structuredClone(given);
  const input = { spec };
  const resolve = (field: Identified, id: string): void => {
    if (settledEntry(checkpoint, id)) field.id = id;
  };

  const network = spec.networkSpec;
  resolve(network.vnet, vnetId(input));
  for (const subnet of allSubnets(spec)) resolve(subnet, subnetId(input, subnet.name));
  const planned = withAppliedIds(given, annotations, checkpoint.network);
  const plannedSubnets = allSubnets(planned);
  for (const field of ATTACHMENT_FIELDS) {
    const externalIdOf = externalIdFinder(planned, field);
    for (const [index, { [field]: attachment }] of allSubnets(spec).entries()) {
      if (!attachment) continue;
      const external = externalIdOf(plannedSubnets[index]?.[field] ?? attachment);
      resolve(attachment, external ?? defaultId(spec, field, attachment.name));
    }
  }
  for (const lb of LOAD_BALANCERS.map((field) => network[field])) {
    if (lb) resolve(lb, idIn(clusterGroupId(input), loadBalancer, lb.name));
  }

  // The name is kept in the spec, or a Cluster of another name would get another zone.
  const zone = settledOfType(checkpoint.network, privateDnsZone);
  if (zone) network.privateDNSZoneName ??= nameOf(zone.id);

  const host = resolveApiHost(spec, checkpoint);
  if (host) {
    const { controlPlaneEndpoint: endpoint } = spec;
    const port = endpoint?.port ?? checkpoint.owner?.apiPort;
    spec.controlPlaneEndpoint = { host: endpoint?.host ?? host, port };
  }
  return spec;
}

function resolveApiHost(spec: DefaultedSpec, checkpoint: ClusterCheckpoint): string | undefined {
  const { id, type } = spec.networkSpec.apiServerLB ?? {};
  const lb = id === undefined ? undefined : settledEntry(checkpoint, id);
  if (!lb) return undefined;
  return type === "Internal"
    ? privateApiHost(spec, lb, checkpoint.network)
    : publicApiHost(spec, lb, checkpoint);
}

function privateApiHost(
  { networkSpec }: DefaultedSpec,
  lb: Entry,
  ledger: Ledger,
): string | undefined {
  const { privateDNSZone, privateDNSZoneName: zone } = networkSpec;
  const name = zone && `${API_RECORD}.${zone}`;
  if (privateDNSZone === "None") return name ?? lb.facts?.address;
  return settledOfType(ledger, privateDnsRecord) && name;
}

/** The public IP's DNS name in Azure, which for an adopted IP may differ from the default. */
function publicApiHost(
  spec: DefaultedSpec,
  lb: Entry,
  checkpoint: ClusterCheckpoint,
): string | undefined {
  // A load balancer's entry has an address only when it serves on another IP than the spec's.
  const unplanned = lb.facts?.dnsName ?? lb.facts?.address;
  const { publicIP } = spec.networkSpec.apiServerLB?.frontendIPs[0] ?? {};
  if (unplanned !== undefined || !publicIP) return unplanned;
  const id = idIn(clusterGroupId({ spec }), publicIp, publicIP.name);
  const facts = settledEntry(checkpoint, id)?.facts;
  publicIP.dnsName ??= facts?.dnsName;
  return publicIP.dnsName ?? facts?.address;
}

function settledOfType(ledger: Ledger, { name }: ResourceType): Entry | undefined {
  return entriesOf(ledger).find((entry) => entry.type === name && isSettled(entry));
}

function settledEntry({ network }: ClusterCheckpoint, id: string): Entry | undefined {
  const entry = entryOf(network, id);
  return entry && isSettled(entry) ? entry : undefined;
}
