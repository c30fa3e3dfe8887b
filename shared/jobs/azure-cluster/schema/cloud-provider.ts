import { z } from "zod";
import { spelledAs, textOrNumber, flag, group, list } from "../../../model/fields.ts";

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
  config: group("The limit.", {
    cloudProviderRateLimit: flag("Turns the limit on."),
    cloudProviderRateLimitQPS: quantity.describe("Reads per second."),
    cloudProviderRateLimitBucket: count.describe("The largest burst of reads."),
    cloudProviderRateLimitQPSWrite: quantity.describe("Writes per second."),
    cloudProviderRateLimitBucketWrite: count.describe("The largest burst of writes."),
  }),
});

export const cloudProviderConfigOverrides = z.strictObject({
  rateLimits: list("Limits on its calls to Azure.", RATE_LIMITS.length, rateLimit),
  backOffs: group("How it retries.", {
    cloudProviderBackoff: flag("Turns retries on."),
    cloudProviderBackoffRetries: count.describe("How many times to retry."),
    cloudProviderBackoffExponent: quantity.describe("How fast the delay grows."),
    cloudProviderBackoffDuration: count.describe("The first delay, in seconds."),
    cloudProviderBackoffJitter: quantity.describe("How much the delay varies."),
  }),
});
