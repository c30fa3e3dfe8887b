import { sameId } from "../azure/resource-id.ts";
import { Blocked } from "../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../engine/pipeline.ts";
import { explainingFailure, previewPlan } from "../network/preview-job.ts";
import type { NetworkServices } from "../network/visit.ts";
import type { StoredObject } from "../objects/object.ts";
import type { Preview } from "../objects/preview.ts";
import { formatProblem, type Problem } from "../objects/problem.ts";
import { OBSERVE_ONLY } from "./annotations.ts";
import type { ClusterMemory } from "./memory.ts";
import { DEFAULT_API_PORT, findOwner } from "./owner.ts";
import { vnetId } from "./plan/site.ts";
import { regretsOf } from "./regrets.ts";
import { clusterOf, connect, handsOff, isObserved, noOwner, planFor, zonesFor } from "./source.ts";

type Context = PreviewContext<NetworkServices, ClusterMemory>;

/** Offline, the region has the zones that most do. */
const USUAL_ZONES = ["1", "2", "3"];

export const previewAzureCluster = explainingFailure(preview);

export async function adviseAzureCluster(
  object: StoredObject,
  objects: ObjectReader,
): Promise<Problem[]> {
  const { spec, status } = clusterOf(object);
  const owner = await findOwner(objects, object, { known: undefined, search: true });
  const vnetIsForeign = status?.network?.vnetOwned === false;
  return regretsOf({ spec, owner: owner ?? { apiPort: DEFAULT_API_PORT }, vnetIsForeign });
}

async function preview(context: Context): Promise<Preview> {
  const { object, memory, objects, services } = context;
  if (object.metadata.deletionTimestamp) throw new Blocked("Deleting", "it is being deleted");
  const owner = await findOwner(objects, object, { known: memory.owner?.key, search: true });
  if (!owner) throw noOwner();

  const arm = services && (await connect({ ...context, services }));
  const zones = arm ? await zonesFor(context, arm) : USUAL_ZONES;
  const { resources, warnings } = await previewPlan(context, planFor(object, owner, zones), arm);

  const { spec } = clusterOf(object);
  const vnet = resources.find(({ id }) => sameId(id, vnetId({ spec })));
  const regrets = regretsOf({ spec, owner, vnetIsForeign: vnet?.action === "leave" });
  const held = isObserved(object)
    ? `it is annotated ${OBSERVE_ONLY}`
    : handsOff(object, owner)?.why;
  const holds = held ? [`none of this would be done while ${held}`] : [];
  return { resources, warnings: [...holds, ...warnings, ...regrets.map(formatProblem)] };
}
