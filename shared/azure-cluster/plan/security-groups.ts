import { z } from "zod";
import type { ArmBody } from "../../azure/arm.ts";
import { sameName } from "../../network/names.ts";
import { partName } from "../../network/parts.ts";
import { idIn, type PlannedResource } from "../../network/plan.ts";
import { securityGroup } from "../../network/types/security-group.ts";
import type { DefaultedRule, DefaultedSubnet } from "../schema.ts";
import { tagsOf, vnetGroupId, vnetId, type Site } from "./site.ts";

/** Where CAPZ notes the rules that it added: group name, then rule name. */
const CAPZ_RULES = "sigs.k8s.io/cluster-api-provider-azure-last-applied-security-rules";
const capzRules = z.record(z.string(), z.record(z.string(), z.unknown()));

export function planSecurityGroup(
  site: Site,
  name: string,
  subnets: DefaultedSubnet[],
): PlannedResource {
  return {
    type: securityGroup,
    id: idIn(vnetGroupId(site), securityGroup, name),
    prerequisites: [vnetGroupId(site)],
    neededBy: [vnetId(site)],
    inherited: rulesAddedByCapz(site, name).map((rule) => partName("securityRules", rule)),
    desired: {
      location: site.spec.location,
      tags: tagsOf(site, { name }),
      properties: { securityRules: rulesOf(site, subnets).map(toArmRule) },
    },
  };
}

export function holdsControlPlane({ role }: DefaultedSubnet): boolean {
  return role === "control-plane" || role === "cluster";
}

/** The rules of the subnets that share a group, and the control plane's defaults. */
export function rulesOf(site: Site, subnets: DefaultedSubnet[]): DefaultedRule[] {
  const declared = subnets.flatMap((subnet) => subnet.securityGroup?.securityRules ?? []);
  const rules = [...new Map(declared.map((rule) => [rule.name.toLowerCase(), rule])).values()];
  if (site.spec.controlPlaneEnabled && subnets.some(holdsControlPlane)) {
    allowByDefault(rules, { name: "allow_ssh", description: "Allow SSH", priority: 2200 }, 22);
    const api = { name: "allow_apiserver", description: "Allow K8s API Server", priority: 2201 };
    allowByDefault(rules, api, site.apiPort);
  }
  return rules;
}

/** A user's rule for the same port, or with the same name, takes the default's place. */
function allowByDefault(
  rules: DefaultedRule[],
  rule: Pick<DefaultedRule, "name" | "description" | "priority">,
  port: number,
): void {
  const destinationPorts = String(port);
  const replaces = (other: DefaultedRule): boolean =>
    other.destinationPorts === destinationPorts || sameName(rule.name, other.name);
  if (rules.some(replaces)) return;

  const inbound = rules.filter(({ direction }) => direction === "Inbound");
  const taken = new Set(inbound.map(({ priority }) => priority));
  let { priority } = rule;
  while (taken.has(priority)) priority += 1;
  const anywhere = { source: "*", sourcePorts: "*", destination: "*" };
  const allow = { protocol: "Tcp", direction: "Inbound", action: "Allow" } as const;
  rules.push({ ...rule, ...allow, ...anywhere, priority, destinationPorts });
}

function toArmRule(rule: DefaultedRule): ArmBody {
  return {
    name: rule.name,
    properties: {
      description: rule.description ?? null,
      protocol: rule.protocol,
      direction: rule.direction,
      access: rule.action,
      priority: rule.priority,
      sourceAddressPrefix: rule.source ?? null,
      sourceAddressPrefixes: rule.sources ?? null,
      sourcePortRange: rule.sourcePorts,
      destinationAddressPrefix: rule.destination,
      destinationPortRange: rule.destinationPorts,
      // Each of these is another way to say one of the above, and ARM refuses both together.
      sourcePortRanges: null,
      sourceApplicationSecurityGroups: null,
      destinationAddressPrefixes: null,
      destinationPortRanges: null,
      destinationApplicationSecurityGroups: null,
    },
  };
}

function rulesAddedByCapz({ annotations }: Site, name: string): string[] {
  try {
    return Object.keys(capzRules.parse(JSON.parse(annotations[CAPZ_RULES] ?? "{}"))[name] ?? {});
  } catch {
    // With no record of who added a rule, it counts as someone else's and is kept.
    return [];
  }
}
