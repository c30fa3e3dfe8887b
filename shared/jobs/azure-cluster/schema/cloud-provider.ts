import { z } from "zod";
import { spelledAs, textOrNumber } from "../../../model/fields.ts";

const count = z.int().min(0).optional();
const quantity = textOrNumber().optional();

const RATE_LIMITS = [
  "defaultRateLimit",
  "routeRateLimit",
  "subnetsRateLimit",
  "interfaceRateLimit",
  "routeTableRateLimit",
  "loadBalancerRateLimit",
  "publicIPAddressRateLimit",
  "securityGroupRateLimit",
  "virtualMachineRateLimit",
  "storageAccountRateLimit",
  "diskRateLimit",
  "snapshotRateLimit",
  "virtualMachineScaleSetRateLimit",
  "virtualMachineSizesRateLimit",
  "availabilitySetRateLimit",
] as const;

const rateLimit = z.strictObject({
  name: spelledAs(RATE_LIMITS).describe("The calls to limit."),
  config: z
    .strictObject({
      cloudProviderRateLimit: z.boolean().optional().describe("Turns the limit on."),
      cloudProviderRateLimitQPS: quantity.describe("Reads per second."),
      cloudProviderRateLimitBucket: count.describe("The largest burst of reads."),
      cloudProviderRateLimitQPSWrite: quantity.describe("Writes per second."),
      cloudProviderRateLimitBucketWrite: count.describe("The largest burst of writes."),
    })
    .optional()
    .describe("The limit."),
});

export const cloudProviderConfigOverrides = z.strictObject({
  rateLimits: z
    .array(rateLimit)
    .max(RATE_LIMITS.length)
    .optional()
    .describe("Limits on its calls to Azure."),
  backOffs: z
    .strictObject({
      cloudProviderBackoff: z.boolean().optional().describe("Turns retries on."),
      cloudProviderBackoffRetries: count.describe("How many times to retry."),
      cloudProviderBackoffExponent: quantity.describe("How fast the delay grows."),
      cloudProviderBackoffDuration: count.describe("The first delay, in seconds."),
      cloudProviderBackoffJitter: quantity.describe("How much the delay varies."),
    })
    .optional()
    .describe("How it retries."),
});
