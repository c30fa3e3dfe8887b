import type { ArmBody } from "../client/arm.ts";
import { idsAt, listAt, withProperties } from "../reconcile/diff/body.ts";
import { contains, toCidr } from "../../model/cidr.ts";
import type { ResourceType } from "./resource-type.ts";
import { prefixesOf } from "./subnet.ts";
import { describeOtherRanges, NETWORK_PROVIDER } from "./network-provider.ts";
import { attachmentsOf } from "../reconcile/diff/parts.ts";

const ADDRESS_SPACE = "properties.addressSpace.addressPrefixes";

export const virtualNetwork: ResourceType = {
  name: "Microsoft.Network/virtualNetworks",
  label: "VNet",
  ...NETWORK_PROVIDER,
  phase: "vnet",
  switches: { enableDdosProtection: false },
  addresses: [ADDRESS_SPACE],
  usedAsFound: true,
  shareable: true,
  adjustDesired: keepOccupiedRanges,
  describeMismatch: (desired, actual) => describeOtherRanges(rangesOf(desired), rangesOf(actual)),
  uses: (vnet) =>
    listAt(vnet, "properties.subnets")
      .flatMap(attachmentsOf)
      .map(([, id]) => id),
  contents: (vnet) => [
    ...idsAt(vnet, "properties.subnets"),
    ...idsAt(vnet, "properties.virtualNetworkPeerings"),
  ],
  facts: (vnet) => ({ address: rangesOf(vnet).join(", ") }),
};

function rangesOf(vnet: ArmBody): string[] {
  return listAt<string>(vnet, ADDRESS_SPACE);
}

/** A range that is not in the spec is removed, unless a subnet would be left outside the VNet. */
function keepOccupiedRanges(desired: ArmBody, actual: ArmBody): ArmBody {
  const covers = (range: string, prefix: string): boolean =>
    contains(toCidr(range), toCidr(prefix));
  const wanted = rangesOf(desired);
  const uncovered = listAt(actual, "properties.subnets")
    .flatMap(prefixesOf)
    .filter((prefix) => !wanted.some((range) => covers(range, prefix)));
  const occupied = rangesOf(actual).filter((range) =>
    uncovered.some((prefix) => covers(range, prefix)),
  );
  return withProperties(desired, { addressSpace: { addressPrefixes: [...wanted, ...occupied] } });
}
