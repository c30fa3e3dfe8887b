import { NETWORK_API } from "./network-provider.ts";
import type { ArmType } from "./resource-type.ts";

export const NETWORK_INTERFACES = {
  name: "Microsoft.Network/networkInterfaces",
  apiVersion: NETWORK_API,
};
export const SCALE_SETS = {
  name: "Microsoft.Compute/virtualMachineScaleSets",
  apiVersion: "2024-07-01",
};

/** Types that clusters leave in a group. A provider's listing is current, unlike the group's. */
export const LEFT_BY_CLUSTERS: readonly ArmType[] = [
  { name: "Microsoft.Compute/disks", apiVersion: "2024-03-02" },
  { name: "Microsoft.Compute/snapshots", apiVersion: "2024-03-02" },
  { name: "Microsoft.Compute/virtualMachines", apiVersion: "2024-07-01" },
  SCALE_SETS,
  { name: "Microsoft.Storage/storageAccounts", apiVersion: "2023-05-01" },
  NETWORK_INTERFACES,
  { name: "Microsoft.Network/loadBalancers", apiVersion: NETWORK_API },
  { name: "Microsoft.Network/publicIPAddresses", apiVersion: NETWORK_API },
];
