import { z } from "zod";
import type { Arm } from "../../../../azure/client/arm.ts";
import { sameName } from "../../../../azure/network/names.ts";
import { ignoreForbidden } from "../../../../azure/reconcile/failures.ts";
import { COMPUTE_API } from "../../../../azure/types/compute-provider.ts";
import { SECOND } from "../../../../runtime/clock.ts";
import { checkFailed } from "../advice.ts";
import type { ClusterNetwork } from "../azure-cluster.ts";
import type { AzureMachineSpec } from "../spec.ts";
import { capabilityOf, findSize, listSkus } from "./sizes.ts";

/** Long enough for machines that start together to share a read. Azure has the last word anyway. */
const FRESH_FOR = 10 * SECOND;

const usage = z.object({
  name: z.object({ value: z.string(), localizedValue: z.string().nullish() }),
  currentValue: z.coerce.number(),
  limit: z.coerce.number(),
});

export interface Demand {
  spec: AzureMachineSpec;
  count: number;
}

/** Throws Blocked unless the region's quotas have room for all of these VMs together. */
export async function checkQuota(
  arm: Arm,
  network: ClusterNetwork,
  demands: Demand[],
): Promise<void> {
  const { location } = network;
  const skus = demands.length > 0 && (await listSkus(arm, network));
  if (!skus) return;
  const needs = demands.map(({ spec, count }) => {
    const size = findSize(skus, spec.vmSize);
    const quotas = spec.spotVMOptions ? ["lowPriorityCores"] : ["cores", size?.family ?? ""];
    return { quotas, count, cpus: count * Number(capabilityOf(size, "vCPUs") ?? 0) };
  });
  const usages = await arm.lookups.get(`usages ${location}`, FRESH_FOR, () =>
    listUsages(arm, network).catch(ignoreForbidden),
  );
  for (const { name, currentValue, limit } of usages ?? []) {
    const counted = needs.filter(({ quotas }) => quotas.some((each) => sameName(each, name.value)));
    const needed = counted.reduce((sum, { cpus }) => sum + cpus, 0);
    if (needed === 0 || currentValue + needed <= limit) continue;
    const quota = name.localizedValue ?? name.value;
    const machines = counted.reduce((sum, { count }) => sum + count, 0);
    const purpose = machines > 1 ? ` for ${machines} machines` : "";
    throw checkFailed(
      "QuotaExceeded",
      `"${quota}" in ${location} allows ${limit} vCPUs, of which ${currentValue} are in use, and ${needed} more are needed${purpose}`,
    );
  }
}

async function listUsages(
  arm: Arm,
  { subscriptionID, location }: ClusterNetwork,
): Promise<z.infer<typeof usage>[]> {
  const id = `/subscriptions/${subscriptionID}/providers/Microsoft.Compute/locations/${location}/usages`;
  const usages = [];
  for await (const body of arm.list({ id, apiVersion: COMPUTE_API }))
    usages.push(usage.parse(body));
  return usages;
}
