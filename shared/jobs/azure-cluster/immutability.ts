import { isDeepStrictEqual } from "node:util";
import type { BuiltNetwork } from "../../azure/network/built.ts";
import { canonicalCidr } from "../../model/cidr.ts";
import { bastionHost } from "../../azure/types/bastion-host.ts";
import { loadBalancer } from "../../azure/types/load-balancer.ts";
import { privateDnsZone } from "../../azure/types/private-dns.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import { subnet as subnetType } from "../../azure/types/subnet.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import { fieldAt } from "../../model/json/json-values.ts";
import type { FieldPath, Problem } from "../../model/problem.ts";
import { ATTACHMENT_FIELDS, ATTACHMENTS } from "./resource-ids.ts";
import { LOAD_BALANCERS } from "./defaults/load-balancers.ts";
import type { DefaultedSpec } from "./schema.ts";
import { BASTION, itemsOf, NETWORK, VNET } from "./validation/located.ts";

const API = [...NETWORK, "apiServerLB"];
const API_FRONTEND = [...API, "frontendIPs", 0];
const SUBNETS = [...NETWORK, "subnets"];

const LOCATION_FIELDS = [
  "subscriptionID",
  "resourceGroup",
  "location",
  "extendedLocation",
  "azureEnvironment",
  "controlPlaneEnabled",
];
const PRIVATE_DNS = ["privateDNSZone", "privateDNSZoneName", "privateDNSZoneResourceGroup"];

const NEW_CLUSTER = "create a new AzureCluster";
const NEW_SUBNET = "add a subnet with another name";

export interface Edit {
  /** The AzureCluster's name. */
  name: string;
  spec: DefaultedSpec;
  previous: DefaultedSpec;
  built: BuiltNetwork;
  /** It has been Ready, so machines may run on it even if Slipway created none of its resources. */
  wasReady: boolean;
  /** With no status, anything may exist: the first release wrote it only at the end of a run. */
  hasStatus: boolean;
}

/**
 * Edits that Azure could follow only by replacing something that a cluster runs on. A field is
 * fixed only once the resource that it describes exists, or a write for it may be on its way.
 */
export function* immutabilityProblems(edit: Edit): Iterable<Problem> {
  const { previous, built, wasReady, hasStatus } = edit;
  if (hasStatus && !built.hasBegun && !wasReady) return;
  yield* immutable(edit, ["spec"], LOCATION_FIELDS);
  const vnet = built.find(virtualNetwork, previous.networkSpec.vnet.name);
  if (vnet?.ownership === "Owned" || built.hasAny(subnetType)) {
    yield* immutable(edit, VNET, ["name", "resourceGroup"]);
  }
  yield* apiServerChanges(edit);
  yield* zoneChanges(edit);
  yield* subnetChanges(edit);
  yield* displacedNodeSubnet(edit);
  yield* bastionChanges(edit);
}

function* apiServerChanges(edit: Edit): Iterable<Problem> {
  const { spec, previous, built } = edit;
  const before = previous.networkSpec.apiServerLB;
  const lb = built.find(loadBalancer, before?.name);
  if (lb || !before)
    yield* immutableOnceSet(edit, ["spec", "controlPlaneEndpoint"], ["host", "port"]);
  const isPublished = lb !== undefined && previous.controlPlaneEndpoint?.host !== undefined;
  if (isPublished || built.hasAny(privateDnsZone)) yield* immutable(edit, NETWORK, PRIVATE_DNS);

  const after = spec.networkSpec.apiServerLB;
  if (before?.type !== after?.type) {
    if (lb) yield* immutable(edit, API, ["type"]);
    return;
  }
  // The endpoint resolves to this address, and is in every kubeconfig and certificate.
  if (lb || built.has(publicIp, before?.frontendIPs[0]?.publicIP?.name)) {
    yield* immutableOnceSet(edit, [...API_FRONTEND, "publicIP"], ["name", "dnsName"]);
  }
  if (!lb) return;
  yield* immutable(edit, API, ["name", "idleTimeoutInMinutes"]);
  // An adopted load balancer keeps its address, and the spec may be brought into line with that.
  if (after?.frontendIPs[0]?.privateIP !== lb.address) {
    yield* immutableOnceSet(edit, API_FRONTEND, ["privateIP"]);
  }
}

function* zoneChanges({ spec, previous, built }: Edit): Iterable<Problem> {
  for (const field of LOAD_BALANCERS) {
    const [before, after] = [previous.networkSpec[field], spec.networkSpec[field]];
    if (!before || !after) continue;
    const hasAddress = after.frontendIPs.some(({ publicIP }) =>
      built.has(publicIp, publicIP?.name),
    );
    if (!hasAddress && !built.has(loadBalancer, before.name)) continue;
    const [from, to] = [before, after].map(({ availabilityZones = [] }) =>
      availabilityZones.toSorted(),
    );
    const alternative = field === "apiServerLB" ? NEW_CLUSTER : removeFirst(field);
    yield* changed([...NETWORK, field, "availabilityZones"], [from, to], alternative);
  }
}

function* subnetChanges({ spec, previous, built }: Edit): Iterable<Problem> {
  const isInOwnVnet =
    built.find(virtualNetwork, previous.networkSpec.vnet.name)?.ownership !== "Foreign";
  const previousByName = new Map(
    previous.networkSpec.subnets.map((subnet) => [subnet.name.toLowerCase(), subnet]),
  );
  for (const { value: subnet, path } of itemsOf(spec.networkSpec.subnets, SUBNETS)) {
    const before = previousByName.get(subnet.name.toLowerCase());
    const found = built.find(subnetType, subnet.name);
    if (!before || !found) continue;
    const ranges = sortedRanges(subnet.cidrBlocks);
    // An adopted subnet keeps its ranges, and the spec may be brought into line with those.
    const isAsFound =
      !!found.address && isDeepStrictEqual(ranges, sortedRanges(found.address.split(", ")));
    if (isInOwnVnet && !isAsFound) {
      yield* changed(
        [...path, "cidrBlocks"],
        [sortedRanges(before.cidrBlocks), ranges],
        NEW_SUBNET,
      );
    }
    for (const field of ATTACHMENT_FIELDS) {
      const name = before[field]?.name;
      if (!built.has(ATTACHMENTS[field].type, name)) continue;
      yield* changed([...path, field, "name"], [name, subnet[field]?.name], NEW_SUBNET);
    }
  }
}

/** A node subnet is added only while none is listed, so listing a first one would delete it. */
function* displacedNodeSubnet({ name, spec, previous, built }: Edit): Iterable<Problem> {
  const added = `${name}-node-subnet`;
  const nodeSubnets = previous.networkSpec.subnets.filter(({ role }) => role === "node");
  const wasAlone = nodeSubnets.length === 1 && nodeSubnets[0]?.name === added;
  const isKept = spec.networkSpec.subnets.some((subnet) => subnet.name.toLowerCase() === added);
  if (!wasAlone || isKept || built.find(subnetType, added)?.ownership !== "Owned") return;
  yield {
    path: SUBNETS,
    message: `this would delete "${added}", the only node subnet, and its outbound address; list it too, as {name: ${added}, role: node}, and remove it in a later edit if it is to go`,
  };
}

/** The bastion and its subnet are immutable once the host exists. */
function* bastionChanges({ spec, previous, built }: Edit): Iterable<Problem> {
  const [before, after] = [previous.bastionSpec?.azureBastion, spec.bastionSpec?.azureBastion];
  if (!after || !built.has(bastionHost, before?.name)) return;
  // The first release dropped an attachment that had only an id. Its manifest must still apply.
  const subnet = { ...after.subnet };
  for (const field of ATTACHMENT_FIELDS) {
    if (!before?.subnet[field] && subnet[field]?.id) delete subnet[field];
  }
  yield* changed(BASTION, [before, { ...after, subnet }], removeFirst("bastionSpec"));
}

function removeFirst(field: string): string {
  return `remove ${field}, wait until it has gone, and add it again`;
}

function* immutable(
  { spec, previous }: Edit,
  parent: FieldPath,
  fields: string[],
): Iterable<Problem> {
  for (const field of fields) {
    const path = [...parent, field];
    yield* changed(path, [fieldAt({ spec: previous }, path), fieldAt({ spec }, path)], NEW_CLUSTER);
  }
}

function immutableOnceSet(edit: Edit, parent: FieldPath, fields: string[]): Iterable<Problem> {
  const wasSet = (field: string): boolean =>
    fieldAt({ spec: edit.previous }, [...parent, field]) !== undefined;
  return immutable(edit, parent, fields.filter(wasSet));
}

function* changed(
  path: FieldPath,
  [before, after]: readonly [unknown, unknown],
  alternative: string,
): Iterable<Problem> {
  if (isDeepStrictEqual(withoutIds(before), withoutIds(after))) return;
  yield { path, message: `${refusal(before)}, or ${alternative}` };
}

function refusal(before: unknown): string {
  if (before === undefined || isDeepStrictEqual(before, []))
    return "cannot be added later; remove it";
  if (typeof before === "object" && !Array.isArray(before))
    return "cannot be changed; put it back as it was";
  return `cannot change from ${JSON.stringify(before)}; set it back`;
}

function sortedRanges(ranges: string[]): string[] {
  return ranges.map(canonicalCidr).sort();
}

/** Slipway fills ids in later, inside parts that are otherwise fixed. */
function withoutIds(value: unknown): unknown {
  if (typeof value !== "object") return value;
  return JSON.parse(
    JSON.stringify(value, (key, field: unknown) => (key === "id" ? undefined : field)),
  );
}
