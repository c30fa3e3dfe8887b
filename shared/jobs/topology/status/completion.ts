import { conditionsOf, type Condition } from "../../../model/condition.ts";
import type { Completion } from "../../../model/kind.ts";
import type { StoredObject } from "../../../model/object.ts";
import { DUPLICATE_DEPLOYMENT, POOL_UNSUPPORTED } from "../phases.ts";
import { PROVIDER_WAIT, NO_REFERENCE } from "./observe.ts";

/** Reasons which mean that Slipway has done its part, and a provider or a person must act. */
const WAITS_FOR_OTHERS = [
  PROVIDER_WAIT,
  NO_REFERENCE,
  POOL_UNSUPPORTED,
  DUPLICATE_DEPLOYMENT,
  "ControlPlaneUpgradePending",
  "MachineDeploymentsUpgradePending",
  "MachineDeploymentsUpgradeDeferred",
];

/** A Cluster is complete when its topology, network and etcd wait are. Machines do not count. */
export function completionOf(cluster: StoredObject): Completion {
  const current = conditionsOf(cluster).filter(
    ({ observedGeneration }) => observedGeneration === cluster.metadata.generation,
  );
  const find = (type: string): Condition | undefined => current.find((each) => each.type === type);
  const ready = find("Ready");
  if (!ready) return { state: "waiting", reason: "Reconciling" };
  if (cluster.metadata.deletionTimestamp) return { state: "waiting", ...reasonOf(ready) };

  const open = [find("TopologyReconciled"), find("InfrastructureReady"), find("EtcdReady")].find(
    (each) => each && each.status !== "True" && !WAITS_FOR_OTHERS.includes(each.reason),
  );
  if (!open) return { state: "done", ...reasonOf(ready) };
  return { state: open.severity === "Error" ? "failed" : "waiting", ...reasonOf(open) };
}

function reasonOf({ reason, message }: Condition): Omit<Completion, "state"> {
  return { reason, message };
}
