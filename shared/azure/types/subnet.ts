import type { ArmBody } from "../client/arm.ts";
import { topLevelIdOf } from "../client/resource-id.ts";
import { idsAt, listAt, textAt, withProperties } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { describeOtherRanges, NETWORK_PROVIDER } from "./network-provider.ts";

export const subnet: ResourceType = {
  name: "Microsoft.Network/virtualNetworks/subnets",
  label: "subnet",
  ...NETWORK_PROVIDER,
  phase: "subnets",
  child: { list: "properties.subnets", batches: true },
  lists: { serviceEndpoints: "service" },
  addresses: ["properties.addressPrefix", "properties.addressPrefixes"],
  usedAsFound: true,
  shareable: true,
  adjustDesired: matchPrefixField,
  describeMismatch: (desired, actual) =>
    describeOtherRanges(prefixesOf(desired), prefixesOf(actual)),
  users: (actual) => idsAt(actual, "properties.ipConfigurations").map(topLevelIdOf),
  facts: (actual) => ({ address: prefixesOf(actual).join(", ") }),
};

export function prefixesOf(body: ArmBody): string[] {
  const single = textAt(body, "properties.addressPrefix");
  return single ? [single] : listAt<string>(body, "properties.addressPrefixes");
}

/** ARM takes one range under either of two names, but never both. */
export function prefixProperties(prefixes: string[], asList = false): Record<string, unknown> {
  return asList || prefixes.length > 1
    ? { addressPrefix: null, addressPrefixes: prefixes }
    : { addressPrefix: prefixes[0], addressPrefixes: null };
}

function matchPrefixField(desired: ArmBody, actual: ArmBody): ArmBody {
  const asList = textAt(actual, "properties.addressPrefix") === undefined;
  return withProperties(desired, prefixProperties(prefixesOf(desired), asList));
}
