import { topLevelIdOf } from "../client/resource-id.ts";
import { idsAt, textAt } from "../reconcile/diff/body.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";

export const publicIp: ResourceType = {
  name: "Microsoft.Network/publicIPAddresses",
  label: "public IP",
  apiVersion: NETWORK_API,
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
