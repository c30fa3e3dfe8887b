import { isFailing } from "../../../engine/conditions.ts";
import { isObserveOnly } from "../../../model/annotations.ts";
import { isPaused, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { DRAIN_BLOCKED } from "../../../model/cluster-api/enrolment.ts";
import { conditionsOf, type Condition } from "../../../model/condition.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { POOL_UNSUPPORTED } from "../phases.ts";
import { countAt } from "../reconcile/provider-reports.ts";
import { completionOf } from "../status/completion.ts";
import type { Health } from "./decide/facts.ts";

/** Ready quotes only the first of its parts that fails, which may hide a worse one behind it. */
const READY_AND_LATER_PARTS = [
  "Ready",
  "WorkersReady",
  "MachinesRecorded",
  "AddonsReady",
  "EtcdReady",
];

interface Verdict {
  health: Health;
  cause?: Pick<Condition, "reason" | "message"> | undefined;
}

/** What a Cluster's status means for a rollout. */
export function healthOf(cluster: Cluster): Verdict {
  if (isPaused(cluster) || isObserveOnly(cluster)) return { health: "paused" };
  const find = (type: string): Condition | undefined =>
    conditionsOf(cluster).find(
      (each) => each.type === type && each.observedGeneration === cluster.metadata.generation,
    );
  const [ready, topology] = [find("Ready"), find("TopologyReconciled")];
  if (!ready || !topology) return { health: "progressing" };
  if (topology.severity === "Error") return { health: "refused", cause: topology };

  const makesMachines = find("WorkersReady") !== undefined;
  if (makesMachines && ready.status === "True") return healthOfWorkers(cluster);
  if (!makesMachines && isDoneWithoutMachines(cluster, topology)) return { health: "ready" };

  // A budget that holds a drain up is doing its job. The wave's timeout bounds that wait.
  const failure = READY_AND_LATER_PARTS.flatMap((type) => find(type) ?? []).find(
    (each) => isFailing(each) && each.reason !== DRAIN_BLOCKED,
  );
  if (failure) return { health: "failing", cause: failure };
  return { health: ready.reason === "Remediating" ? "healing" : "progressing", cause: ready };
}

/** A deployment that is paused or OnDelete is Ready with its old Machines, which prove nothing. */
function healthOfWorkers(cluster: Cluster): Verdict {
  const count = (field: string): number => countAt(cluster, `status.workers.${field}`) ?? 0;
  const outdated = count("replicas") - count("upToDateReplicas");
  if (outdated <= 0) return { health: "ready" };
  const message = `${outdated} of its workers are outdated; unpause their MachineDeployment, or with the strategy OnDelete, delete their Machines`;
  return { health: "outdated", cause: { reason: "NotUpToDate", message } };
}

/** With machines off no Cluster need ever be Ready, so Slipway's part and any provider's decide. */
function isDoneWithoutMachines(cluster: Cluster, topology: Condition): boolean {
  return (
    (topology.status === "True" || topology.reason === POOL_UNSUPPORTED) &&
    completionOf(cluster).state === "done" &&
    valueAt(cluster, "status.class.awaitsProvider") !== true
  );
}
