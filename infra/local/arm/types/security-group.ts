import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import type { Root } from "../state/model.ts";
import { backReferences, childrenOf, findClash, type ResourceType } from "./resource-type.ts";
import { parseProperties } from "./schema.ts";
import { securityRule } from "./security-rule.ts";

const schema = z.object({ flushConnection: z.boolean().optional() });

/** Azure's own default rules do not count. */
const MAX_RULES = 1000;

const DEFAULT_RULES = [
  ["AllowVnetInBound", "Inbound", 65000, "Allow", "VirtualNetwork", "VirtualNetwork"],
  ["AllowAzureLoadBalancerInBound", "Inbound", 65001, "Allow", "AzureLoadBalancer", "*"],
  ["DenyAllInBound", "Inbound", 65500, "Deny", "*", "*"],
  ["AllowVnetOutBound", "Outbound", 65000, "Allow", "VirtualNetwork", "VirtualNetwork"],
  ["AllowInternetOutBound", "Outbound", 65001, "Allow", "*", "Internet"],
  ["DenyAllOutBound", "Outbound", 65500, "Deny", "*", "*"],
] as const;

function defaultRules(group: Root): JsonObject[] {
  return DEFAULT_RULES.map(([name, direction, priority, access, source, destination]) => ({
    name,
    id: `${group.id}/defaultSecurityRules/${name}`,
    etag: group.etag,
    type: `${group.type}/defaultSecurityRules`,
    properties: {
      provisioningState: group.state,
      description: `${direction}: ${access} from ${source} to ${destination}`,
      protocol: "*",
      sourcePortRange: "*",
      destinationPortRange: "*",
      sourceAddressPrefix: source,
      destinationAddressPrefix: destination,
      access,
      priority,
      direction,
      sourcePortRanges: [],
      destinationPortRanges: [],
      sourceAddressPrefixes: [],
      destinationAddressPrefixes: [],
    },
  }));
}

export const securityGroup: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/networkSecurityGroups",
  noun: "NetworkSecurityGroup",
  children: [securityRule],
  timing: (action) => ({ seconds: action === "write" ? 4 : 2, retryAfter: 1 }),
  accept: (draft) => parseProperties(schema, draft),

  resolve(_, { root }) {
    const rules = childrenOf(root, securityRule);
    if (rules.length > MAX_RULES) {
      const message = `${root.id} would have ${rules.length} rules; the limit is ${MAX_RULES}.`;
      throw badRequest("SecurityRuleLimitReached", message);
    }
    const clash = findClash(
      rules,
      ({ properties }) => `${properties.direction} ${properties.priority}`,
    );
    if (!clash) return;
    const message = `Rules ${clash[0].name} and ${clash[1].name} share a priority and a direction.`;
    throw badRequest("SecurityRuleConflict", message);
  },

  readOnlyProperties: ({ id }, context) => ({
    defaultSecurityRules: defaultRules(context.root),
    subnets: backReferences(context, id, "/subnets"),
    networkInterfaces: backReferences(context, id, "/networkInterfaces"),
  }),

  whenInUse: ({ id }, user) =>
    badRequest("InUseNetworkSecurityGroupCannotBeDeleted", `${id} is still used by ${user.id}.`),
};
