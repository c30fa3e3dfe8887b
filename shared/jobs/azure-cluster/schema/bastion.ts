import { z } from "zod";
import { optionalText, spelledAs, zeroAsAbsent } from "../../../model/fields.ts";
import { type DefaultedPublicIP, publicIP } from "./common.ts";
import { type DefaultedSubnet, subnet, subnetRole } from "./subnet.ts";

export const bastion = z.strictObject({
  name: optionalText.describe("Defaults to NAME-azure-bastion."),
  sku: zeroAsAbsent(spelledAs(["Basic", "Standard"])).describe("Defaults to Basic."),
  enableTunneling: z.boolean().optional().describe("Allow native SSH clients. Needs Standard."),
  subnet: subnet
    .extend({ role: zeroAsAbsent(subnetRole).describe("Always bastion.") })
    .optional()
    .describe("Its subnet, which Azure requires to be named AzureBastionSubnet."),
  publicIP: publicIP.optional().describe("Its address."),
});

export type Bastion = z.infer<typeof bastion>;

export interface DefaultedBastion {
  name: string;
  sku: "Basic" | "Standard";
  enableTunneling: boolean;
  subnet: DefaultedSubnet;
  publicIP: DefaultedPublicIP;
}
