import { textAt, withProperties } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

export const bastionHost: ResourceType = {
  name: "Microsoft.Network/bastionHosts",
  label: "bastion host",
  ...NETWORK_PROVIDER,
  phase: "bastion",
  optional: true,
  // Azure can raise a sku, but never lower it again.
  fixed: ["sku", "properties.ipConfigurations"],
  usedAsFound: true,
  // A Basic host cannot tunnel, and the sku is reported already.
  adjustDesired: (desired, actual) =>
    textAt(actual, "sku.name") === "Basic"
      ? withProperties(desired, { enableTunneling: undefined })
      : desired,
};
