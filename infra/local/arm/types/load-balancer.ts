import { badRequest } from "../errors.ts";
import type { Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { backendPool } from "./backend-pool.ts";
import { frontend } from "./frontend.ts";
import {
  balancingRule,
  inboundNatPool,
  inboundNatRule,
  outboundRule,
} from "./load-balancer-rules.ts";
import { probe } from "./probe.ts";
import { AT_ONCE, childrenOf, findClash, type ResourceType } from "./resource-type.ts";

function checkFrontends(root: Root): void {
  const internal = childrenOf(root, frontend).map(({ properties }) => Boolean(properties.subnet));
  if (new Set(internal).size < 2) return;
  const message = `The frontends of ${root.id} must be all public or all internal.`;
  throw badRequest("LoadBalancerCannotHaveBothPublicAndPrivateFrontends", message);
}

function checkPorts(root: Root): void {
  const rules = childrenOf(root, balancingRule);
  const front = findClash(
    [...rules, ...childrenOf(root, inboundNatRule)].filter((rule) => rule.properties.frontendPort),
    ({ properties: rule }) =>
      [rule.frontendIPConfiguration.id, rule.protocol, rule.frontendPort].join(),
  );
  if (front) {
    const message = `Rules ${front[0].name} and ${front[1].name} listen on the same port.`;
    throw badRequest("RulesUseSameFrontendPortAndProtocol", message);
  }
  const back = findClash(
    rules.filter(({ properties: rule }) => rule.backendAddressPool && !rule.enableFloatingIP),
    ({ properties: rule }) => [rule.backendAddressPool?.id, rule.protocol, rule.backendPort].join(),
  );
  if (back) {
    const message = `Rules ${back[0].name} and ${back[1].name} use the same port of one pool.`;
    throw badRequest("RulesUseSameBackendPortProtocolAndPool", message);
  }
}

function checkSnat(root: Root): void {
  const outbound = childrenOf(root, outboundRule).flatMap(
    ({ properties }) => properties.frontendIPConfigurations,
  );
  const offender = childrenOf(root, balancingRule).find(
    ({ properties: rule }) =>
      !rule.disableOutboundSnat &&
      outbound.some(({ id }) => same(id, rule.frontendIPConfiguration.id)),
  );
  if (!offender) return;
  throw badRequest(
    "LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferencedByOutboundRule",
    `${offender.id} shares its frontend with an outbound rule, so it needs disableOutboundSnat.`,
  );
}

export const loadBalancer: ResourceType = {
  name: "Microsoft.Network/loadBalancers",
  noun: "LoadBalancer",
  skus: ["Basic", "Standard", "Gateway"],
  inEdgeZones: true,
  children: [
    frontend,
    backendPool,
    balancingRule,
    probe,
    inboundNatRule,
    outboundRule,
    inboundNatPool,
  ],

  timing(action, root) {
    if (action === "delete") return { seconds: 11, retryAfter: 10 };
    // Azure was recorded answering Succeeded at once for those that have no backend pool.
    return childrenOf(root, backendPool).length === 0 ? AT_ONCE : { seconds: 2, retryAfter: 3 };
  },

  accept: () => ({}),

  resolve(_, { root }) {
    checkFrontends(root);
    checkPorts(root);
    checkSnat(root);
  },
};
