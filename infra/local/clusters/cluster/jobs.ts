import { SECOND, timestamp } from "../../../../shared/runtime/clock.ts";
import {
  type Condition,
  conditionOf,
  isReady,
  type KubeObject,
  listAt,
  mapAt,
  textAt,
} from "../api/object.ts";
import { JOBS, PODS, SERVICE_ACCOUNTS } from "../api/resources.ts";
import { withConditions } from "./conditions.ts";
import { runHelm } from "./helm.ts";
import { setStatus } from "./pods.ts";
import type { Sync } from "./sync.ts";

type Outcome = Omit<Condition, "status">;

const DEADLINE = {
  type: "Failed",
  reason: "DeadlineExceeded",
  message: "Job was active longer than specified deadline",
};
const FAILED = {
  type: "Failed",
  reason: "BackoffLimitExceeded",
  message: "Job has reached the specified backoff limit",
};
const COMPLETE = { type: "Complete", reason: "CompletionsReached" };

/** Each Job gets one pod. Only Helm's has an effect: any other just succeeds. */
export function syncJobs(sync: Sync): void {
  const { store } = sync;
  for (const job of store.list(JOBS)) {
    const { uid, namespace, creationTimestamp } = job.metadata;
    const hasPassed = (field: string, start = ""): boolean =>
      textAt(job, field) !== "" &&
      sync.hasCome(Date.parse(start) + Number(textAt(job, field)) * SECOND);
    const ended = conditionOf(job, "Complete") ?? conditionOf(job, "Failed");
    const pod = store
      .list(PODS, namespace)
      .find(({ metadata }) => metadata.ownerReferences?.[0]?.uid === uid);
    if (ended) {
      if (hasPassed("spec.ttlSecondsAfterFinished", ended.lastTransitionTime))
        store.remove(JOBS, job);
    } else if (hasPassed("spec.activeDeadlineSeconds", creationTimestamp)) {
      if (pod) store.remove(PODS, pod);
      finish(job, DEADLINE, sync);
    } else if (!pod) {
      start(job, sync);
    } else if (
      isReady(pod) &&
      sync.hasCome(sync.since(pod.metadata.uid ?? "") + sync.durations.helmJob)
    ) {
      finish(job, runToEnd(pod, sync), sync);
    }
  }
}

function start(job: KubeObject, { store, now }: Sync): void {
  const { name, namespace, uid = "" } = job.metadata;
  const account = textAt(job, "spec.template.spec.serviceAccountName") || "default";
  if (account !== "default" && !store.get(SERVICE_ACCOUNTS, account, namespace)) return;
  const labels = mapAt(job, "spec.template.metadata.labels") as Record<string, string>;
  store.put(PODS, {
    metadata: {
      name: `${name}-${uid.slice(0, 5)}`,
      namespace,
      labels: { ...labels, "job-name": name, "batch.kubernetes.io/job-name": name },
      ownerReferences: [{ apiVersion: "batch/v1", kind: "Job", name, uid, controller: true }],
    },
    spec: mapAt(job, "spec.template.spec"),
    status: { phase: "Pending" },
  });
  store.put(JOBS, { ...job, status: { startTime: timestamp(now), active: 1 } });
}

function runToEnd(pod: KubeObject, sync: Sync): Outcome {
  const [container] = listAt<{ name: string; command?: string[]; args?: string[] }>(
    pod,
    "spec.containers",
  );
  const [program, ...args] = [container?.command ?? [], container?.args ?? []].flat();
  const message = program === "helm" ? runHelm(args.map(String), sync.store) : undefined;
  const terminated = message
    ? { exitCode: 1, reason: "Error", message }
    : { exitCode: 0, reason: "Completed" };
  const containerStatuses = [
    { name: container?.name, ready: false, restartCount: 0, state: { terminated } },
  ];
  setStatus(
    pod,
    { phase: message ? "Failed" : "Succeeded", containerStatuses },
    { Ready: "False" },
    sync,
  );
  return message ? FAILED : COMPLETE;
}

function finish(job: KubeObject, outcome: Outcome, { store, now }: Sync): void {
  const counts =
    outcome === COMPLETE ? { succeeded: 1, completionTime: timestamp(now) } : { failed: 1 };
  const conditions = withConditions(job, [{ ...outcome, status: "True" }], now);
  store.put(JOBS, {
    ...job,
    status: { ...mapAt(job, "status"), active: undefined, ...counts, conditions },
  });
}
