import { z } from "zod";
import type { Arm } from "../../../../azure/client/arm.ts";
import { sameName } from "../../../../azure/network/names.ts";
import { ignoreForbidden } from "../../../../azure/reconcile/failures.ts";
import { HOUR } from "../../../../runtime/clock.ts";
import type { ClusterNetwork } from "../azure-cluster.ts";
import type { SizeFacts } from "../plan/input.ts";

const FRESH_FOR = HOUR;

const listOf = <T extends z.ZodType>(item: T): z.ZodCatch<z.ZodArray<T>> => z.array(item).catch([]);
const capabilities = listOf(z.object({ name: z.string(), value: z.string() }));
const zones = listOf(z.string());

const sku = z.object({
  resourceType: z.string(),
  name: z.string(),
  family: z.string().nullish(),
  capabilities,
  locationInfo: listOf(
    // Azure spells this field both ways.
    z.object({ zones, zoneDetails: listOf(z.object({ name: zones, Name: zones, capabilities })) }),
  ),
  restrictions: listOf(
    z.object({
      type: z.string(),
      reasonCode: z.string().nullish(),
      restrictionInfo: z.object({ zones }).nullish(),
    }),
  ),
});

export type Sku = z.infer<typeof sku>;

/** What a region offers the subscription. Undefined if the identity may not list that. */
export async function listSkus(
  arm: Arm,
  { subscriptionID, location }: ClusterNetwork,
): Promise<Sku[] | undefined> {
  const load = async (): Promise<Sku[]> => {
    const found: Sku[] = [];
    const id = `/subscriptions/${subscriptionID}/providers/Microsoft.Compute/skus`;
    const query = { $filter: `location eq '${location}'` };
    for await (const body of arm.list({ id, apiVersion: "2021-07-01", query }))
      found.push(sku.parse(body));
    return found;
  };
  return arm.lookups.get(`skus ${location}`, FRESH_FOR, () => load().catch(ignoreForbidden));
}

export function findSize(skus: Sku[], vmSize: string): Sku | undefined {
  return skus.find(
    ({ resourceType, name }) => resourceType === "virtualMachines" && sameName(name, vmSize),
  );
}

export function capabilityOf(
  holder: Pick<Sku, "capabilities"> | undefined,
  name: string,
): string | undefined {
  return holder?.capabilities.find((each) => each.name === name)?.value;
}

export function sizeFactsOf(skus: Sku[], size: Sku): SizeFacts {
  const aligned = skus.find(
    ({ resourceType, name }) => resourceType === "availabilitySets" && name === "Aligned",
  );
  return {
    acceleratedNetworking: capabilityOf(size, "AcceleratedNetworkingEnabled") === "True",
    isArm: capabilityOf(size, "CpuArchitectureType") === "Arm64",
    faultDomains: Number(capabilityOf(aligned, "MaximumPlatformFaultDomainCount")) || undefined,
  };
}
