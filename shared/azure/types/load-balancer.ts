import type { ArmBody } from "../client/arm.ts";
import { sameId, topLevelIdOf } from "../client/resource-id.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { idsAt, listAt, textAt, withProperties } from "../reconcile/diff/body.ts";
import { sameName } from "../network/names.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

const RULES = "properties.loadBalancingRules";
const FRONTENDS = "properties.frontendIPConfigurations";

export const loadBalancer: ResourceType = {
  name: "Microsoft.Network/loadBalancers",
  label: "load balancer",
  ...NETWORK_PROVIDER,
  phase: "load-balancers",
  lists: {
    frontendIPConfigurations: "name",
    backendAddressPools: "name",
    probes: "name",
    loadBalancingRules: "name",
    outboundRules: "name",
  },
  fixed: ["sku", `${FRONTENDS}.zones`],
  addresses: [
    `${FRONTENDS}.properties.privateIPAddress`,
    `${FRONTENDS}.properties.publicIPAddress`,
    `${RULES}.properties.frontendIPConfiguration`,
    "properties.outboundRules.properties.frontendIPConfigurations",
  ],
  adjustDesired: repeatPoolsInList,
  isOccupied: (_, entry) =>
    listAt(entry, "properties.backendIPConfigurations").length > 0 ||
    listAt(entry, "properties.loadBalancerBackendAddresses").length > 0,
  users: (actual) =>
    listAt(actual, "properties.backendAddressPools")
      .flatMap((pool) => idsAt(pool, "properties.backendIPConfigurations"))
      .map(topLevelIdOf),
  facts: (actual) => ({
    address: textAt(listAt(actual, FRONTENDS)[0], "properties.privateIPAddress"),
  }),
};

export function frontendOfRule(actual: ArmBody, ruleName: string): ArmBody | undefined {
  const rule = listAt(actual, RULES).find(({ name }) => sameName(name, ruleName));
  const frontendId = textAt(rule, "properties.frontendIPConfiguration.id") ?? "";
  return listAt(actual, FRONTENDS).find(({ id = "" }) => sameId(id, frontendId));
}

/** ARM repeats a rule's pool in a list, and the two must not be sent back disagreeing. */
function repeatPoolsInList(desired: ArmBody, actual: ArmBody): ArmBody {
  const loadBalancingRules = listAt(desired, RULES).map((rule) => {
    const found = listAt(actual, RULES).find(({ name }) => name === rule.name);
    if (listAt(found, "properties.backendAddressPools").length === 0) return rule;
    const backendAddressPools = [valueAt(rule, "properties.backendAddressPool")];
    return withProperties(rule, { backendAddressPools });
  });
  return withProperties(desired, { loadBalancingRules });
}
