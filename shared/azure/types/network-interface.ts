import type { ArmBody } from "../client/arm.ts";
import { sameId } from "../client/resource-id.ts";
import { sameName } from "../network/names.ts";
import { idsAt, listAt, textAt, withProperties } from "../reconcile/diff/body.ts";
import { MACHINE_PHASE } from "./compute-provider.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";
import type { ResourceType } from "./resource-type.ts";

const CONFIGURATIONS = "properties.ipConfigurations";
const MEMBERSHIPS = ["loadBalancerBackendAddressPools", "loadBalancerInboundNatRules"];

export const networkInterface: ResourceType = {
  name: "Microsoft.Network/networkInterfaces",
  label: "NIC",
  ...NETWORK_PROVIDER,
  phase: MACHINE_PHASE,
  mustBeOurs: true,
  lists: { ipConfigurations: "name" },
  adjustDesired: keepOthersMemberships,
  users: (actual) => idsAt(actual, "properties.virtualMachine"),
  facts: (actual) => ({
    addresses: listAt(actual, CONFIGURATIONS).flatMap(
      (configuration) => textAt(configuration, "properties.privateIPAddress") ?? [],
    ),
  }),
};

/** The cloud provider adds the NIC to the pools of its own load balancers. */
function keepOthersMemberships(desired: ArmBody, actual: ArmBody): ArmBody {
  const ipConfigurations = listAt(desired, CONFIGURATIONS).map((wanted) => {
    const found = listAt(actual, CONFIGURATIONS).find(({ name }) => sameName(name, wanted.name));
    const lists = MEMBERSHIPS.map((list) => {
      const present = idsAt(found?.properties, list);
      const missing = idsAt(wanted.properties, list).filter(
        (id) => !present.some((other) => sameId(id, other)),
      );
      return [list, [...present, ...missing].map((id) => ({ id }))] as const;
    });
    // Someone may have made its address static, and making it dynamic again could change it.
    const allocation = found && { privateIPAllocationMethod: undefined };
    return withProperties(wanted, { ...Object.fromEntries(lists), ...allocation });
  });
  return withProperties(desired, { ipConfigurations });
}
