import { z } from "zod";
import { optionalText, textMap, flag, list } from "../../../model/fields.ts";
import { cidrBlock } from "../../../model/cidr.ts";
import { resolvedId, type With } from "./common.ts";

const peeringProperties = z.strictObject({
  allowForwardedTraffic: flag("Accept traffic that did not start in the other VNet."),
  allowGatewayTransit: flag("Let the other VNet use this one's gateway."),
  allowVirtualNetworkAccess: flag("Let machines in the two VNets reach each other."),
  useRemoteGateways: flag("Use the other VNet's gateway."),
});

const peering = z.strictObject({
  resourceGroup: optionalText.describe("The other VNet's group. Defaults to the cluster's."),
  remoteVnetName: z.string().describe("The other VNet's name."),
  forwardPeeringProperties: peeringProperties.optional().describe("From this VNet to the other."),
  reversePeeringProperties: peeringProperties.optional().describe("From the other VNet to this."),
});

export const vnet = z.strictObject({
  id: resolvedId,
  name: optionalText.describe(
    "Defaults to NAME-vnet. An existing VNet is used as it is. Immutable.",
  ),
  resourceGroup: optionalText.describe("Defaults to the cluster's group. Immutable."),
  cidrBlocks: list("The address space. Defaults to 10.0.0.0/8.", 200, cidrBlock),
  tags: textMap.optional().describe("Stored only; use additionalTags."),
  peerings: list("Existing VNets to peer with, in both directions.", 500, peering),
});

export type DefaultedPeering = With<z.infer<typeof peering>, { resourceGroup: string }>;

export type DefaultedVnet = With<
  z.infer<typeof vnet>,
  { name: string; resourceGroup: string; cidrBlocks: string[]; peerings?: DefaultedPeering[] }
>;
