import { isDeepStrictEqual } from "node:util";
import { canonicalCidr } from "../network/cidr.ts";
import { fieldAt } from "../objects/json-values.ts";
import type { FieldPath, Problem } from "../objects/problem.ts";
import { LOAD_BALANCERS } from "./defaults/load-balancers.ts";
import type { DefaultedSpec, DefaultedSubnet } from "./schema.ts";
import { BASTION, itemsOf, NETWORK, VNET } from "./validation/located.ts";

const API = [...NETWORK, "apiServerLB"];
const API_FRONTEND = [...API, "frontendIPs", 0];

const IMMUTABLE: FieldPath[] = [
  ["spec", "subscriptionID"],
  ["spec", "resourceGroup"],
  ["spec", "location"],
  ["spec", "extendedLocation"],
  ["spec", "azureEnvironment"],
  ["spec", "controlPlaneEnabled"],
  [...VNET, "name"],
  [...VNET, "resourceGroup"],
  [...NETWORK, "privateDNSZone"],
  [...NETWORK, "privateDNSZoneName"],
  [...NETWORK, "privateDNSZoneResourceGroup"],
  [...NETWORK, "controlPlaneOutboundLB"],
];

const FIXED_ONCE_SET: FieldPath[] = [
  ["spec", "controlPlaneEndpoint", "host"],
  ["spec", "controlPlaneEndpoint", "port"],
  [...API, "name"],
  [...API, "type"],
  [...API, "idleTimeoutInMinutes"],
  [...API_FRONTEND, "privateIP"],
  // The endpoint resolves to this address, and is in every kubeconfig and certificate.
  [...API_FRONTEND, "publicIP", "name"],
  [...API_FRONTEND, "publicIP", "dnsName"],
  BASTION,
];

const NEW_CLUSTER = "create a new AzureCluster";
const NEW_SUBNET = "add a subnet with another name";

/** Edits that Azure could follow only by replacing something that a cluster runs on. */
export function* immutabilityProblems(
  spec: DefaultedSpec,
  previous: DefaultedSpec,
  { vnetOwned }: { vnetOwned: boolean },
): Iterable<Problem> {
  const wasSet = FIXED_ONCE_SET.filter((path) => fieldAt({ spec: previous }, path) !== undefined);
  for (const path of [...IMMUTABLE, ...wasSet]) {
    yield* changed(path, [fieldAt({ spec: previous }, path), fieldAt({ spec }, path)], NEW_CLUSTER);
  }

  for (const field of LOAD_BALANCERS.filter((lb) => lb !== "controlPlaneOutboundLB")) {
    const [before, after] = [previous.networkSpec[field], spec.networkSpec[field]];
    if (!before || !after) continue;
    const zones = [
      before.availabilityZones?.toSorted() ?? [],
      after.availabilityZones?.toSorted() ?? [],
    ] as const;
    yield* changed([...NETWORK, field, "availabilityZones"], zones, NEW_CLUSTER);
  }

  const previousByName = new Map(
    previous.networkSpec.subnets.map((subnet) => [subnet.name.toLowerCase(), subnet]),
  );
  for (const { value: subnet, path } of itemsOf(spec.networkSpec.subnets, [
    ...NETWORK,
    "subnets",
  ])) {
    const before = previousByName.get(subnet.name.toLowerCase());
    if (!before) continue;
    if (vnetOwned)
      yield* changed([...path, "cidrBlocks"], [rangesOf(before), rangesOf(subnet)], NEW_SUBNET);
    for (const field of ["securityGroup", "routeTable", "natGateway"] as const) {
      if (!before[field]) continue;
      yield* changed(
        [...path, field, "name"],
        [before[field].name, subnet[field]?.name],
        NEW_SUBNET,
      );
    }
  }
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
    return "cannot be changed or removed; put it back as it was";
  return `cannot change from ${JSON.stringify(before)}; set it back`;
}

function rangesOf({ cidrBlocks }: DefaultedSubnet): string[] {
  return cidrBlocks.map(canonicalCidr).sort();
}

/** Slipway fills ids in later, inside parts that are otherwise fixed. */
function withoutIds(value: unknown): unknown {
  if (typeof value !== "object") return value;
  return JSON.parse(
    JSON.stringify(value, (key, field: unknown) => (key === "id" ? undefined : field)),
  );
}
