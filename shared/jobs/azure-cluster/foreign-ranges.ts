import { subnetId, vnetId } from "./plan/input.ts";
import type { DefaultedSpec } from "./schema.ts";
import type { ResourceStatus } from "../../azure/reconcile/status/inventory.ts";

/**
 * As in CAPZ, the ranges of someone else's VNet and subnets replace the spec's. Admission does
 * this too, or applying the original file again would undo it.
 */
export function withForeignRanges(
  spec: DefaultedSpec,
  resources: ResourceStatus[] = [],
): DefaultedSpec {
  const foreign = resources.filter(({ ownership }) => ownership === "Foreign");
  const addresses = new Map(foreign.map(({ id, address }) => [id.toLowerCase(), address]));
  const asFound = <T extends { cidrBlocks: string[] }>(field: T, id: string): T => {
    const address = addresses.get(id.toLowerCase());
    return address ? { ...field, cidrBlocks: address.split(", ") } : field;
  };
  const { vnet, subnets } = spec.networkSpec;
  const networkSpec = {
    ...spec.networkSpec,
    vnet: asFound(vnet, vnetId({ spec })),
    subnets: subnets.map((subnet) => asFound(subnet, subnetId({ spec }, subnet.name))),
  };
  return { ...spec, networkSpec };
}
