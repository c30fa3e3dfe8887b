import type { ArmBody } from "../client/arm.ts";
import { topLevelIdOf } from "../client/resource-id.ts";
import { idsAt } from "../reconcile/diff/body.ts";
import { MACHINE_PHASE } from "./compute-provider.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";
import type { ResourceType } from "./resource-type.ts";

/** Written as a child, so a machine never sends the body of the AzureCluster's load balancer. */
export const inboundNatRule: ResourceType = {
  name: "Microsoft.Network/loadBalancers/inboundNatRules",
  label: "NAT rule",
  ...NETWORK_PROVIDER,
  phase: MACHINE_PHASE,
  optional: true,
  child: {},
  mustBeOurs: true,
  users: (actual) => idsAt(actual, "properties.backendIPConfiguration").map(topLevelIdOf),
  facts: (actual) => ({ address: frontendPortOf(actual)?.toString() }),
};

export function frontendPortOf(rule: ArmBody): number | undefined {
  const port = rule.properties?.["frontendPort"];
  return typeof port === "number" ? port : undefined;
}
