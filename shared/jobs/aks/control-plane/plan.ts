import { entriesOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { ownerTagFor } from "../../../azure/reconcile/ownership/owner-tag.ts";
import type { PlannedAction, ResourcePlan } from "../../../azure/reconcile/plan.ts";
import { managedCluster } from "../../../azure/types/managed-cluster.ts";
import { ADOPT } from "../../../model/cluster-api/aks.ts";
import { apiOf } from "../apis.ts";
import { planAks } from "../plan/plan.ts";
import { adoptedIds, withImportedTags } from "./adoption.ts";
import type { AksCheckpoint } from "./checkpoint.ts";
import type { AksInputs } from "./inputs.ts";
import { decidePools } from "./pool-intents.ts";
import { statusOf } from "./status-schema.ts";

export interface Planned {
  plan: ResourcePlan;
  /** What the plan was made from, for the checkpoint. */
  read: Pick<AksCheckpoint, "clusterId" | "pools" | "infrastructure">;
}

/** Compiles a cluster's objects to one plan. It is pure, and throws Blocked. */
export function planFor(
  inputs: AksInputs,
  subscriptionId: string,
  checkpoint: AksCheckpoint,
  { actions = [], adopts = false }: { actions?: PlannedAction[]; adopts?: boolean } = {},
): Planned {
  const { controlPlane, infrastructure } = inputs;
  const cluster = apiOf(controlPlane).readCluster(inputs, subscriptionId);
  const clusterId = cluster.managedCluster.id;
  const { records, declared, removed, orphaned } = decidePools(inputs, subscriptionId, checkpoint);
  const plan = planAks({
    cluster,
    pools: declared,
    removed,
    orphaned,
    ledger: checkpoint.azure,
    ownerTag: ownerTagFor(inputs.cluster.metadata.name),
    adopt: adopts || controlPlane.metadata.annotations?.[ADOPT] === "true",
    adopted: adoptedIds(controlPlane),
    existed: statusOf(controlPlane).aks?.existed === true,
    actions,
  });
  const { uid, generation } = infrastructure.metadata;
  return {
    plan: withImportedTags(plan, inputs, checkpoint.azure),
    read: { clusterId, pools: records, infrastructure: { uid, generation } },
  };
}

/** The managed cluster that the control plane has made or adopted. */
export function builtClusterId({ azure }: AksCheckpoint): string | undefined {
  return entriesOf(azure).find(({ type, made }) => type === managedCluster.name && made)?.id;
}
