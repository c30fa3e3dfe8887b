import { z } from "zod";
import { badRequest } from "../errors.ts";
import { isServiceTag, parseRange } from "./addresses.ts";
import type { ResourceType } from "./resource-type.ts";
import { link, parseProperties, requireRange, word } from "./schema.ts";

const list = z.array(z.string()).default([]);

const schema = z.object({
  description: z.string().optional(),
  protocol: word("Tcp", "Udp", "Icmp", "Esp", "Ah", "*"),
  sourcePortRange: z.string().optional(),
  destinationPortRange: z.string().optional(),
  sourceAddressPrefix: z.string().optional(),
  destinationAddressPrefix: z.string().optional(),
  access: word("Allow", "Deny"),
  priority: z.int(),
  direction: word("Inbound", "Outbound"),
  sourcePortRanges: list,
  destinationPortRanges: list,
  sourceAddressPrefixes: list,
  destinationAddressPrefixes: list,
  sourceApplicationSecurityGroups: z.array(link("applicationSecurityGroups")).optional(),
  destinationApplicationSecurityGroups: z.array(link("applicationSecurityGroups")).optional(),
});

export type SecurityRuleProperties = z.infer<typeof schema>;

function isPortRange(text: string): boolean {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  return text === "*" || (Number(from) <= Number(to) && Number(to) <= 65535);
}

/** Each of these fields comes in a singular and a plural form, of which a rule uses just one. */
function requireOneForm(
  id: string,
  field: string,
  ...forms: (string | unknown[] | undefined)[]
): void {
  const given = forms.filter((form) => form?.length).length;
  if (given === 0) {
    throw badRequest("SecurityRuleParametersMissing", `Security rule ${id} needs a ${field}.`);
  }
  if (given > 1) {
    const message = `Security rule ${id} gives its ${field} in more than one form.`;
    throw badRequest("SecurityRuleParameterContainsUnsupportedValue", message);
  }
}

function checkPorts(
  id: string,
  rule: SecurityRuleProperties,
  side: "source" | "destination",
): void {
  const single = rule[`${side}PortRange`];
  const several = rule[`${side}PortRanges`];
  requireOneForm(id, `${side}PortRange`, single, several);
  const bad = (single ? [single] : several).find((range) => !isPortRange(range));
  if (bad === undefined) return;
  const message = `${bad} in ${id} is not a port, or a range of ports, within 0-65535.`;
  throw badRequest("SecurityRuleInvalidPortRange", message);
}

function checkPeers(
  id: string,
  rule: SecurityRuleProperties,
  side: "source" | "destination",
): void {
  const single = rule[`${side}AddressPrefix`];
  const several = rule[`${side}AddressPrefixes`];
  const groups = rule[`${side}ApplicationSecurityGroups`];
  requireOneForm(id, `${side}AddressPrefix`, single, several, groups);
  // Only the singular form takes a wildcard or a service tag.
  if (single && (single === "*" || isServiceTag(single))) return;
  const bad = (single ? [single] : several).find((prefix) => !parseRange(prefix));
  if (bad === undefined) return;
  throw badRequest("SecurityRuleInvalidAddressPrefix", `${bad} in ${id} is not an address prefix.`);
}

export const securityRule: ResourceType<SecurityRuleProperties> = {
  name: "Microsoft.Network/networkSecurityGroups/securityRules",
  noun: "SecurityRule",
  timing: () => ({ seconds: 1, retryAfter: 1 }),
  concurrent: true,

  accept(draft) {
    const { id } = draft;
    const rule = parseProperties(schema, draft);
    requireRange(
      "SecurityRuleInvalidPriority",
      `The priority of ${id}`,
      rule.priority,
      [100, 4096],
    );
    const length = rule.description?.length ?? 0;
    requireRange(
      "SecurityRuleDescriptionTooLong",
      `The description length of ${id}`,
      length,
      [0, 140],
    );
    for (const side of ["source", "destination"] as const) {
      checkPorts(id, rule, side);
      checkPeers(id, rule, side);
    }
    return rule;
  },
};
