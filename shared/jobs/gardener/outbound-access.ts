import { z } from "zod";
import type { ObjectReader } from "../../engine/pipeline.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import { subnet } from "../../azure/types/subnet.ts";
import type { Manifest } from "../../model/object.ts";
import { GARDENER_GROUP } from "./schema.ts";

const DISABLE = "azure.provider.extensions.gardener.cloud/disable-default-outbound-access";

/** What Go's strconv.ParseBool, and so Gardener, reads as true. */
const TRUE = new Set<unknown>(["1", "t", "T", "true", "True", "TRUE"]);

const withShoot = z.object({
  shoot: z.object({ metadata: z.object({ annotations: z.record(z.string(), z.unknown()) }) }),
});

/**
 * New subnets get default outbound access unless the shoot is annotated to go without. The shoot is
 * in Gardener's Cluster object; for users who have none, the Infrastructure's annotation counts too.
 */
export async function withOutboundAccess(
  plan: ResourcePlan,
  { object, objects }: { object: Manifest; objects: Pick<ObjectReader, "get"> },
): Promise<ResourcePlan> {
  const { namespace: name = "", annotations } = object.metadata;
  const cluster = await objects.get({
    group: GARDENER_GROUP,
    kind: "Cluster",
    namespace: "",
    name,
  });
  const shoot = withShoot.safeParse(cluster?.["spec"]).data?.shoot;
  const isDisabled = TRUE.has(annotations?.[DISABLE] ?? shoot?.metadata.annotations[DISABLE]);
  const createOnly = { defaultOutboundAccess: !isDisabled };
  const resources = plan.resources.map((resource) =>
    resource.type === subnet ? { ...resource, createOnly } : resource,
  );
  return { ...plan, resources };
}
