import { z } from "zod";
import {
  optionalText,
  spelledAs,
  textMap,
  textOrNumber,
  zeroAsAbsent,
} from "../../../model/fields.ts";
import { list } from "../../../model/fields.ts";
import { resolvedId, type With } from "./common.ts";

export const MAX_RULES = 1000;

const ports = textOrNumber().optional();

const securityRule = z.strictObject({
  name: z.string().describe("Unique within the security group."),
  description: optionalText.describe("Up to 140 characters."),
  protocol: spelledAs(["Tcp", "Udp", "Icmp", "*"]).describe("The protocol to match, or * for all."),
  direction: zeroAsAbsent(spelledAs(["Inbound", "Outbound"])).describe("Defaults to Inbound."),
  action: zeroAsAbsent(spelledAs(["Allow", "Deny"])).describe("Defaults to Allow."),
  priority: z.int().describe("100 to 4096, unique per direction. The lowest match wins."),
  source: optionalText.describe("An address, a CIDR block, a service tag or *."),
  sources: list("Addresses or CIDR blocks, in place of source.", 4000, z.string()),
  sourcePorts: ports.describe("A port, a range such as 80-90, or *, the default."),
  destination: optionalText.describe("An address, a CIDR block, a service tag or *, the default."),
  destinationPorts: ports.describe("A port, a range such as 80-90, or *."),
});

export const securityGroup = z.strictObject({
  id: resolvedId,
  name: optionalText.describe("Subnets that give the same name share the group. Immutable."),
  securityRules: list("The rules to keep in the group.", MAX_RULES, securityRule),
  tags: textMap.optional().describe("Stored only; use additionalTags."),
});

export type SecurityRule = z.infer<typeof securityRule>;
export type SecurityGroup = z.infer<typeof securityGroup>;

/** Once valid, a rule has `destinationPorts` and exactly one of `source` and `sources`. */
export type DefaultedRule = With<
  SecurityRule,
  {
    direction: "Inbound" | "Outbound";
    action: "Allow" | "Deny";
    sourcePorts: string;
    destination: string;
  }
>;

export type DefaultedSecurityGroup = With<
  SecurityGroup,
  { name: string; securityRules: DefaultedRule[] }
>;
