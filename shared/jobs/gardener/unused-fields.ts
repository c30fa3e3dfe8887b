import type { Problem } from "../../model/problem.ts";
import { NETWORKS } from "./layout.ts";
import type { InfrastructureContent } from "./schema.ts";

/** Gardener refuses a disabled gateway's other fields, but takes its sku. */
export function unusedSkus({ spec }: InfrastructureContent): Problem[] {
  const { natGateway, zones = [] } = spec.providerConfig.networks;
  const gateways = [
    { gateway: natGateway, path: [...NETWORKS] },
    ...zones.map((zone, index) => ({
      gateway: zone.natGateway,
      path: [...NETWORKS, "zones", index],
    })),
  ];
  const message = "is ignored: the gateway is not enabled";
  return gateways
    .filter(({ gateway }) => gateway?.sku && !gateway.enabled)
    .map(({ path }) => ({ path: [...path, "natGateway", "sku"], message }));
}
