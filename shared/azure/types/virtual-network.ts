import type { ArmBody } from "../client/arm.ts";
import { idsAt, listAt, withProperties } from "../reconcile/diff/body.ts";
import { contains, toCidr } from "../network/cidr.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";
import { prefixesOf } from "./subnet.ts";

const ADDRESS_SPACE = "properties.addressSpace.addressPrefixes";

export const virtualNetwork: ResourceType = {
  name: "Microsoft.Network/virtualNetworks",
  label: "VNet",
  apiVersion: NETWORK_API,
  phase: "vnet",
  switches: { enableDdosProtection: false },
  addresses: [ADDRESS_SPACE],
  usedAsFound: true,
  shareable: true,
  tailor: keepOccupiedRanges,
  contents: (vnet) => [
    ...idsAt(vnet, "properties.subnets"),
    ...idsAt(vnet, "properties.virtualNetworkPeerings"),
  ],
  facts: (vnet) => ({ address: listAt<string>(vnet, ADDRESS_SPACE).join(", ") }),
};

/** A range that is not in the spec goes, unless a subnet would be left outside the VNet. */
function keepOccupiedRanges(desired: ArmBody, actual: ArmBody): ArmBody {
  const covers = (range: string, prefix: string): boolean =>
    contains(toCidr(range), toCidr(prefix));
  const wanted = listAt<string>(desired, ADDRESS_SPACE);
  const stranded = listAt(actual, "properties.subnets")
    .flatMap(prefixesOf)
    .filter((prefix) => !wanted.some((range) => covers(range, prefix)));
  const occupied = listAt<string>(actual, ADDRESS_SPACE).filter((range) =>
    stranded.some((prefix) => covers(range, prefix)),
  );
  return withProperties(desired, { addressSpace: { addressPrefixes: [...wanted, ...occupied] } });
}
