import { sameId } from "../../azure/client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../../engine/pipeline.ts";
import { explainingFailure, previewPlan } from "../../azure/reconcile/preview/job.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import type { AzureServices } from "../../azure/reconcile/scope.ts";
import type { StoredObject } from "../../model/object.ts";
import type { Preview } from "../../model/preview.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { isObserveOnly, OBSERVE_ONLY } from "../../model/annotations.ts";
import type { ClusterCheckpoint } from "./checkpoint.ts";
import { DEFAULT_API_PORT, findOwner } from "./owner.ts";
import { vnetId } from "./plan/input.ts";
import { networkWarnings } from "./warnings.ts";
import {
  clusterOf,
  connect,
  suspensionOf,
  isObserved,
  waitingForCluster,
  planFor,
  zonesFor,
} from "./source.ts";
import type { AzureClusterStatus } from "./status.ts";
import { unusedFailureDomains } from "./stored-only.ts";
import { NETWORK } from "../../azure/network/network.ts";

type Context = PreviewContext<AzureServices, ClusterCheckpoint>;

/** The zones of most regions, assumed until Azure has been asked. */
const ASSUMED_ZONES = ["1", "2", "3"];

export const previewAzureCluster = explainingFailure(preview);

export async function adviseAzureCluster(
  object: StoredObject,
  objects: ObjectReader,
): Promise<Problem[]> {
  const { spec, status, metadata } = clusterOf(object);
  const { annotations = {} } = metadata;
  const owner = await findOwner(objects, object, { known: undefined, search: true });
  const vnetIsForeign = status?.network?.vnetOwned === false;
  const ownGroups = vnetIsForeign ? ownGroupsOf(object, []) : undefined;
  const { failureDomains = {} } = (object["status"] ?? {}) as Partial<AzureClusterStatus>;
  const zones = status?.network ? Object.keys(failureDomains) : ASSUMED_ZONES;
  return [
    ...networkWarnings({
      spec,
      owner: owner ?? { apiPort: DEFAULT_API_PORT },
      annotations,
      ownGroups,
    }),
    ...unusedFailureDomains(spec, zones),
  ];
}

/** In someone else's VNet, Slipway has security groups only for the subnets that it makes. */
function ownGroupsOf(object: StoredObject, planned: Preview["resources"]): Set<string> {
  const existing = clusterOf(object).status?.network?.resources ?? [];
  const ours = [
    ...existing.filter(({ ownership }) => ownership === "Owned"),
    ...planned.filter(({ action }) => action === "create"),
  ];
  return new Set(
    ours.filter(({ type }) => type === securityGroup.name).map(({ name }) => name.toLowerCase()),
  );
}

async function preview(context: Context): Promise<Preview> {
  const { object, checkpoint, objects, services } = context;
  if (object.metadata.deletionTimestamp) throw new Blocked("Deleting", "it is being deleted");
  const owner = await findOwner(objects, object, { known: checkpoint.owner?.key, search: true });
  if (!owner) throw waitingForCluster();

  const arm = services && (await connect({ ...context, services }));
  const zones = arm ? await zonesFor(context, arm) : ASSUMED_ZONES;
  const plan = planFor(object, owner, zones, checkpoint.network);
  const { resources, warnings } = await previewPlan(NETWORK, context, plan, arm);

  const { spec } = clusterOf(object);
  const vnet = resources.find(({ id }) => sameId(id, vnetId({ spec })));
  const ownGroups = vnet?.action === "leave" ? ownGroupsOf(object, resources) : undefined;
  const { annotations = {} } = object.metadata;
  const advice = [
    ...networkWarnings({ spec, owner, annotations, ownGroups }),
    ...unusedFailureDomains(spec, zones),
  ];
  const held = isObserved(object, owner)
    ? `${isObserveOnly(object) ? "it" : "its Cluster"} is annotated ${OBSERVE_ONLY}`
    : suspensionOf(object, owner)?.why;
  const holds = held ? [`none of this would be done while ${held}`] : [];
  return { resources, warnings: [...holds, ...warnings, ...advice.map(formatProblem)] };
}
