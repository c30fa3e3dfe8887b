import { z } from "zod";
import { ipAddress } from "../../../azure/network/fields.ts";
import { optionalText, spelledAs, zeroAsAbsent, group } from "../../../model/fields.ts";
import { type DefaultedPublicIP, publicIP, resolvedId, type With, zones } from "./common.ts";

const MAX_FRONTENDS = 16;

const frontend = z.strictObject({
  name: optionalText.describe("The frontend's name."),
  privateIP: zeroAsAbsent(ipAddress).describe("The address of an Internal load balancer."),
  publicIP: publicIP.optional().describe("The address of a Public load balancer."),
});

export const loadBalancer = z.strictObject({
  id: resolvedId,
  name: optionalText.describe("The load balancer's name."),
  type: zeroAsAbsent(spelledAs(["Public", "Internal"])).describe("Defaults to Public."),
  sku: zeroAsAbsent(spelledAs(["Standard"])).describe("Always Standard."),
  idleTimeoutInMinutes: z.int().optional().describe("4, the default, to 30."),
  frontendIPs: z.array(frontend).max(MAX_FRONTENDS).optional().describe("Its addresses."),
  frontendIPsCount: z
    .int()
    .min(0)
    .max(MAX_FRONTENDS)
    .optional()
    .describe("How many addresses an outbound load balancer gets. Defaults to 1."),
  backendPool: group("The pool that machines join.", {
    name: optionalText.describe("The pool's name."),
  }),
  availabilityZones: zones
    .optional()
    .describe("The zones of its addresses. Defaults to all. Immutable."),
});

export type LoadBalancer = z.infer<typeof loadBalancer>;
export type Frontend = z.infer<typeof frontend>;

/** Once valid, it has a `publicIP` on a Public load balancer and a `privateIP` on an Internal one. */
export type DefaultedFrontend = With<Frontend, { name: string; publicIP?: DefaultedPublicIP }>;

export type DefaultedLoadBalancer = With<
  LoadBalancer,
  {
    name: string;
    type: "Public" | "Internal";
    sku: "Standard";
    idleTimeoutInMinutes: number;
    frontendIPs: DefaultedFrontend[];
    backendPool: { name: string };
  }
>;
