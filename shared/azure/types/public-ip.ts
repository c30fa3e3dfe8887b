import { topLevelIdOf } from "../client/resource-id.ts";
import { idsAt, textAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

export const publicIp: ResourceType = {
  name: "Microsoft.Network/publicIPAddresses",
  label: "public IP",
  ...NETWORK_PROVIDER,
  phase: "public-ips",
  settings: { dnsSettings: "domainNameLabel" },
  fixed: ["sku", "zones", "properties.publicIPAddressVersion", "properties.ipTags"],
  addresses: ["properties.dnsSettings"],
  usedAsFound: true,
  exclusive: true,
  users: (actual) =>
    [...idsAt(actual, "properties.ipConfiguration"), ...idsAt(actual, "properties.natGateway")].map(
      topLevelIdOf,
    ),
  facts: (actual) => ({
    address: textAt(actual, "properties.ipAddress"),
    dnsName: textAt(actual, "properties.dnsSettings.fqdn"),
  }),
};
