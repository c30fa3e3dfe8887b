import { textAt, withProperties } from "../reconcile/diff/body.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";

export const bastionHost: ResourceType = {
  name: "Microsoft.Network/bastionHosts",
  label: "bastion host",
  apiVersion: NETWORK_API,
  phase: "bastion",
  optional: true,
  // Azure can raise a sku, but never lower it again.
  fixed: ["sku", "properties.ipConfigurations"],
  usedAsFound: true,
  // A Basic host cannot tunnel, and the sku is reported already.
  tailor: (desired, actual) =>
    textAt(actual, "sku.name") === "Basic"
      ? withProperties(desired, { enableTunneling: undefined })
      : desired,
};
