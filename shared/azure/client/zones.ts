import { z } from "zod";
import { Blocked } from "../../engine/blocked.ts";
import type { Arm } from "./arm.ts";

const region = z.object({
  name: z.string(),
  availabilityZoneMappings: z.array(z.object({ logicalZone: z.string() })).nullish(),
});

/** The availability zones that a subscription has in a region. Many regions have none. */
export async function zonesOf(arm: Arm, subscription: string, location: string): Promise<string[]> {
  const locations = { id: `/subscriptions/${subscription}/locations`, apiVersion: "2022-12-01" };
  for await (const body of arm.list(locations)) {
    const { name, availabilityZoneMappings } = region.parse(body);
    if (name !== location) continue;
    return (availabilityZoneMappings ?? []).map(({ logicalZone }) => logicalZone).toSorted();
  }
  throw new Blocked(
    "LocationNotFound",
    `subscription ${subscription} has no region "${location}"; \`az account list-locations\` names them`,
  );
}
