import { z } from "zod";
import type { ArmBody } from "../../../azure/client/arm.ts";
import { nameOf } from "../../../azure/client/resource-id.ts";
import { listAt } from "../../../azure/reconcile/diff/body.ts";
import { satisfies } from "../../../azure/types/network-provider.ts";
import type { CorrectedPart } from "../../../azure/network/corrections.ts";
import { partName } from "../../../azure/reconcile/diff/parts.ts";
import { external, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { securityGroup } from "../../../azure/types/security-group.ts";
import { defaultSecurityRules, sharesPort } from "../default-rules.ts";
import type { DefaultedRule, DefaultedSubnet } from "../schema.ts";
import { holdsControlPlane } from "../schema/subnet.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { Attachment } from "./attachments.ts";
import { tagsOf, vnetGroupId, type PlanInput } from "./input.ts";

/** Where CAPZ notes the rules that it added: group name, then rule name. */
const CAPZ_RULES = "sigs.k8s.io/cluster-api-provider-azure-last-applied-security-rules";
const capzRules = z.record(z.string(), z.record(z.string(), z.unknown()));

export function planSecurityGroup(
  input: PlanInput,
  { id, isExternal }: Attachment,
  subnets: DefaultedSubnet[],
): PlannedResource[] {
  const declared = declaredRules(subnets);
  if (isExternal) {
    const properties = { securityRules: declared.map(toArmRule) };
    return [{ ...external(securityGroup, id), desired: { properties } }];
  }
  const name = nameOf(id);
  const defaults = defaultRulesOf(input, subnets).filter((rule) =>
    input.gate.allows(id, correctionFor(rule, declared)),
  );
  return [
    {
      type: securityGroup,
      id,
      prerequisites: [vnetGroupId(input)],
      inherited: rulesAddedByCapz(input, name).map((rule) => partName("securityRules", rule)),
      corrected: input.gate.allowedIn(id),
      desired: {
        location: input.spec.location,
        tags: tagsOf(input, { name }),
        properties: { securityRules: [...declared, ...defaults].map(toArmRule) },
      },
    },
  ];
}

/** The rules of the subnets that share a group. */
export function declaredRules(subnets: DefaultedSubnet[]): DefaultedRule[] {
  const declared = subnets.flatMap((subnet) => subnet.securityGroup?.securityRules ?? []);
  return [...new Map(declared.map((rule) => [rule.name.toLowerCase(), rule])).values()];
}

/** The default rules of the group that these subnets share. */
export function defaultRulesOf(
  input: Pick<PlanInput, "spec" | "apiPort" | "annotations">,
  subnets: DefaultedSubnet[],
): DefaultedRule[] {
  const guardsControlPlane = input.spec.controlPlaneEnabled && subnets.some(holdsControlPlane);
  return guardsControlPlane ? defaultSecurityRules(declaredRules(subnets), input) : [];
}

function correctionFor(rule: DefaultedRule, declared: DefaultedRule[]): CorrectedPart {
  const { name, destinationPorts: port } = rule;
  const wanted = toArmRule(rule);
  return {
    correction: sharesPort(declared, port) ? "default-rules" : "defaults",
    part: partName("securityRules", name),
    // A rule of this name that someone has narrowed must not be widened again.
    isIn: (actual) =>
      listAt(actual.properties, "securityRules").some((found) => satisfies(found, wanted, "")),
    change: `get rule ${name}, which opens port ${port} to any source`,
  };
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

/** With no valid record of who added a rule, it counts as someone else's and is kept. */
function rulesAddedByCapz({ annotations }: PlanInput, name: string): string[] {
  return Object.keys(capzRules.safeParse(parseObject(annotations[CAPZ_RULES])).data?.[name] ?? {});
}
