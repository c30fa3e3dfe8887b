import { conditionsOf, type Condition } from "../../../model/condition.ts";
import type { Completion } from "../../../model/kind.ts";
import type { StoredObject } from "../../../model/object.ts";
import { DUPLICATE_DEPLOYMENT, POOL_UNSUPPORTED } from "../phases.ts";
import { NO_PROVIDER, NO_REFERENCE } from "./observe.ts";

/** Slipway has done its part, and the rest is up to a provider or a person. */
const NOT_OURS = [
  NO_PROVIDER,
  NO_REFERENCE,
  POOL_UNSUPPORTED,
  DUPLICATE_DEPLOYMENT,
  "ControlPlaneUpgradePending",
  "MachineDeploymentsUpgradePending",
  "MachineDeploymentsUpgradeDeferred",
];

/** Slipway's own work on a Cluster is its topology, its network and its etcd wait, and never its machines. */
export function completionOf(cluster: StoredObject): Completion {
  const current = conditionsOf(cluster).filter(
    ({ observedGeneration }) => observedGeneration === cluster.metadata.generation,
  );
  const find = (type: string): Condition | undefined => current.find((each) => each.type === type);
  const ready = find("Ready");
  if (!ready) return { state: "waiting", reason: "Reconciling" };
  if (cluster.metadata.deletionTimestamp) return { state: "waiting", ...wordsOf(ready) };

  const open = [find("TopologyReconciled"), find("InfrastructureReady"), find("EtcdReady")].find(
    (each) => each && each.status !== "True" && !NOT_OURS.includes(each.reason),
  );
  if (!open) return { state: "done", ...wordsOf(ready) };
  return { state: open.severity === "Error" ? "failed" : "waiting", ...wordsOf(open) };
}

function wordsOf({ reason, message }: Condition): Omit<Completion, "state"> {
  return { reason, message };
}
