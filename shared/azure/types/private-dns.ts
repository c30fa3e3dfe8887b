import { listAt, textAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

const PRIVATE_DNS = {
  ...NETWORK_PROVIDER,
  apiVersion: "2020-06-01",
  phase: "private-dns",
  optional: true,
};

export const privateDnsZone: ResourceType = {
  ...PRIVATE_DNS,
  name: "Microsoft.Network/privateDnsZones",
  label: "private DNS zone",
  usedAsFound: true,
  shareable: true,
  listings: { paths: ["virtualNetworkLinks", "ALL"], isBuiltIn: (id) => /\/SOA\/[^/]+$/i.test(id) },
};

export const privateDnsLink: ResourceType = {
  ...PRIVATE_DNS,
  name: "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
  label: "private DNS link",
  child: { hasTags: true },
  fixed: ["properties.virtualNetwork"],
  essential: ["properties.virtualNetwork"],
};

export const privateDnsRecord: ResourceType = {
  ...PRIVATE_DNS,
  name: "Microsoft.Network/privateDnsZones/A",
  label: "private DNS record",
  child: {},
  addresses: ["properties.aRecords"],
  essential: ["properties.aRecords"],
  facts: (actual) => ({ address: textAt(listAt(actual, "properties.aRecords")[0], "ipv4Address") }),
};
