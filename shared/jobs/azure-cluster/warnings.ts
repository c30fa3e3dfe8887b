import { overlaps, toCidr } from "../../model/cidr.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Problem } from "../../model/problem.ts";
import { isForInboundTcp } from "./default-rules.ts";
import { holdsControlPlane, holdsNodes } from "./schema/subnet.ts";
import type { Owner } from "./checkpoint.ts";
import { declaredRules, defaultRulesOf } from "./plan/security-groups.ts";
import type { DefaultedRule, DefaultedSpec, DefaultedSubnet } from "./schema.ts";

const ANYWHERE = new Set(["*", "any", "internet", "0.0.0.0/0", "::/0"]);

export interface WarningInput {
  spec: DefaultedSpec;
  owner: Pick<Owner, "apiPort" | "ranges">;
  annotations: Record<string, string>;
  /** The lowercased names of the security groups that Slipway keeps. Default: all in the spec. */
  ownGroups?: ReadonlySet<string> | undefined;
}

/** Warns of settings that are valid but risky: open ports, overlapping ranges, no outbound access. */
export function networkWarnings(input: WarningInput): Problem[] {
  const { subnets } = input.spec.networkSpec;
  const byGroup = groupBy(subnets, ({ securityGroup }) => securityGroup?.name.toLowerCase());
  return subnets.flatMap((subnet, index) => {
    const group = subnet.securityGroup?.name.toLowerCase() ?? "";
    const sharing = byGroup.get(group) ?? [];
    const isOurs = input.ownGroups?.has(group) ?? true;
    const messages = [
      ...(sharing[0] === subnet && isOurs ? openPorts(input, sharing) : []),
      ...overlappingRanges(input, subnet),
      ...missingOutboundAccess(input, subnet),
    ];
    return messages.map((message) => ({
      path: ["spec", "networkSpec", "subnets", index],
      message,
    }));
  });
}

function* openPorts(
  { spec, owner, annotations }: WarningInput,
  sharing: DefaultedSubnet[],
): Iterable<string> {
  const group = sharing[0]?.securityGroup?.name;
  const defaults = defaultRulesOf({ spec, apiPort: owner.apiPort, annotations }, sharing);
  const rules = [...declaredRules(sharing), ...defaults].toSorted(
    (a, b) => a.priority - b.priority,
  );
  const servesApi =
    spec.networkSpec.apiServerLB?.type === "Public" && sharing.some(holdsControlPlane);
  const services = [
    { name: "SSH", port: 22 },
    ...(servesApi ? [{ name: "the API server", port: owner.apiPort }] : []),
  ];
  for (const { name, port } of services) {
    const decisive = rules.find((rule) => matchesInternetTraffic(rule, port));
    if (decisive?.action !== "Allow") continue;
    const isDeclared = sharing.some(({ securityGroup }) =>
      securityGroup?.securityRules.includes(decisive),
    );
    const advice = isDeclared
      ? "narrow its source"
      : `declare a rule named ${decisive.name} with a narrower source`;
    yield `${name} (port ${port}) is open to the internet by rule ${decisive.name} of ${group}; ${advice}`;
  }
}

function matchesInternetTraffic(rule: DefaultedRule, port: number): boolean {
  const { source, sources = [], destinationPorts = "*" } = rule;
  const [first = 0, last = first] =
    destinationPorts === "*" ? [0, 65_535] : destinationPorts.split("-").map(Number);
  // A denial that covers only some addresses or source ports leaves the rest to later rules.
  const isWhole = rule.action === "Allow" || (rule.destination === "*" && rule.sourcePorts === "*");
  return (
    isForInboundTcp(rule) &&
    [source ?? "", ...sources].some((each) => ANYWHERE.has(each.toLowerCase())) &&
    isWhole &&
    first <= port &&
    port <= last
  );
}

function* overlappingRanges({ owner }: WarningInput, subnet: DefaultedSubnet): Iterable<string> {
  for (const [use, ranges] of Object.entries(owner.ranges ?? {})) {
    for (const range of ranges) {
      const block = subnet.cidrBlocks.find((each) => overlaps(toCidr(each), toCidr(range)));
      if (!block) continue;
      yield (
        `subnet "${subnet.name}" (${block}) overlaps the Cluster's ${use} range (${range}), ` +
        "so some addresses would be unreachable from inside the cluster; move one of the two"
      );
    }
  }
}

function* missingOutboundAccess({ spec }: WarningInput, subnet: DefaultedSubnet): Iterable<string> {
  if (subnet.natGateway) return;
  const { apiServerLB, nodeOutboundLB, controlPlaneOutboundLB } = spec.networkSpec;
  const advise = (who: string, field: string): string =>
    `subnet "${subnet.name}" has no outbound internet access for its ${who}, unless you route it ` +
    `yourself; give it a natGateway, or set networkSpec.${field}`;
  if (holdsNodes(subnet) && !nodeOutboundLB?.frontendIPs.length)
    yield advise("nodes", "nodeOutboundLB");
  const isPrivate = holdsControlPlane(subnet) && apiServerLB?.type === "Internal";
  if (isPrivate && !controlPlaneOutboundLB?.frontendIPs.length) {
    yield advise("control plane", "controlPlaneOutboundLB");
  }
}
