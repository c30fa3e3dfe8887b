import { z } from "zod";
import { badRequest } from "../errors.ts";
import { findMember } from "../state/model.ts";
import { AT_ONCE, backReferences, type ResourceType } from "./resource-type.ts";
import { link, parseProperties, requireRange, word } from "./schema.ts";

const frontendLink = link("loadBalancers/frontendIPConfigurations");
const poolLink = link("loadBalancers/backendAddressPools");
const port = z.int().min(0).max(65535);

const inbound = z.object({
  frontendIPConfiguration: frontendLink,
  backendPort: port,
  protocol: word("Tcp", "Udp", "All").default("Tcp"),
  idleTimeoutInMinutes: z.int().min(4).max(100).default(4),
  enableFloatingIP: z.boolean().default(false),
  enableTcpReset: z.boolean().default(false),
  enableDestinationServiceEndpoint: z.boolean().default(false),
  allowBackendPortConflict: z.boolean().default(false),
});

const balancingSchema = inbound.extend({
  frontendPort: port,
  loadDistribution: word("Default", "SourceIP", "SourceIPProtocol").default("Default"),
  disableOutboundSnat: z.boolean().default(false),
  backendAddressPool: poolLink.optional(),
  backendAddressPools: z.array(poolLink).optional(),
  probe: link("loadBalancers/probes").optional(),
});

export const balancingRule: ResourceType<z.infer<typeof balancingSchema>> = {
  name: "Microsoft.Network/loadBalancers/loadBalancingRules",
  noun: "LoadBalancingRule",

  accept(draft) {
    const { backendAddressPools, ...rule } = parseProperties(balancingSchema, draft);
    return { ...rule, backendAddressPool: rule.backendAddressPool ?? backendAddressPools?.[0] };
  },

  links: (rule) => [rule.frontendIPConfiguration, rule.backendAddressPool, rule.probe],

  readOnlyProperties: ({ properties: { backendAddressPool } }, { apiVersion }) => ({
    backendAddressPools:
      backendAddressPool && apiVersion >= "2021-02-01" ? [backendAddressPool] : undefined,
  }),
};

const natRuleSchema = inbound.extend({
  frontendPort: port.optional(),
  frontendPortRangeStart: port.optional(),
  frontendPortRangeEnd: port.optional(),
  backendAddressPool: poolLink.optional(),
});

export const inboundNatRule: ResourceType<z.infer<typeof natRuleSchema>> = {
  name: "Microsoft.Network/loadBalancers/inboundNatRules",
  noun: "InboundNatRule",
  timing: (action) => (action === "write" ? AT_ONCE : { seconds: 11, retryAfter: 10 }),
  accept: (draft) => parseProperties(natRuleSchema, draft),
  links: (rule) => [rule.frontendIPConfiguration, rule.backendAddressPool],
  readOnlyProperties: ({ id }, context) => ({
    backendIPConfiguration: backReferences(context, id, "/ipConfigurations")?.[0],
  }),
  whenInUse: ({ id }, user) =>
    badRequest("InboundNatRuleInUse", `${id} is still used by ${user.id}.`),
};

const natPoolSchema = inbound.extend({ frontendPortRangeStart: port, frontendPortRangeEnd: port });

export const inboundNatPool: ResourceType<z.infer<typeof natPoolSchema>> = {
  name: "Microsoft.Network/loadBalancers/inboundNatPools",
  noun: "InboundNatPool",
  accept: (draft) => parseProperties(natPoolSchema, draft),
  links: (pool) => [pool.frontendIPConfiguration],
};

const outboundSchema = z.object({
  frontendIPConfigurations: z.array(frontendLink).min(1),
  backendAddressPool: poolLink,
  protocol: word("Tcp", "Udp", "All"),
  allocatedOutboundPorts: z.int().min(0).max(64000).multipleOf(8).default(0),
  idleTimeoutInMinutes: z.int().default(4),
  enableTcpReset: z.boolean().default(false),
});

export const outboundRule: ResourceType<z.infer<typeof outboundSchema>> = {
  name: "Microsoft.Network/loadBalancers/outboundRules",
  noun: "OutboundRule",

  accept(draft) {
    const rule = parseProperties(outboundSchema, draft);
    const what = `The idle timeout of ${draft.id}`;
    requireRange("OutboundRuleIdleTimeoutIsOutOfRange", what, rule.idleTimeoutInMinutes, [4, 120]);
    return rule;
  },

  links: (rule) => [...rule.frontendIPConfigurations, rule.backendAddressPool],

  resolve({ id, properties }, { root }) {
    if (root.envelope.sku?.name === "Basic") {
      const message = `${id} needs a load balancer with the Standard sku.`;
      throw badRequest("OutboundRulesNotSupportedForBasicSku", message);
    }
    const internal = properties.frontendIPConfigurations.find(
      (used) => findMember(root, used.id)?.properties.subnet,
    );
    if (!internal) return;
    const message = `${id} cannot use ${internal.id}, which has no public IP.`;
    throw badRequest("OutboundRuleCannotUsePrivateFrontend", message);
  },
};
