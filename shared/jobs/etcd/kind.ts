import { z } from "zod";
import { workloadClusterKey } from "../../kube/workload-cluster-kind.ts";
import { withAnnotation } from "../../model/annotations.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { conditionsOf } from "../../model/condition.ts";
import { durationText, millisecondsOf } from "../../model/duration.ts";
import { namespaceName, objectName } from "../../model/fields.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { Kind } from "../../model/kind.ts";
import { querySelector } from "../../model/label-selector.ts";
import type { Manifest, ObjectKey, Stored } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { commonStatus } from "../../model/reported-status.ts";
import { HOUR, SECOND } from "../../runtime/clock.ts";

/** A new value starts a new wait. `reconcile` sets it, and so can `kubectl annotate`. */
export const RESTARTED_AT = "etcd.slipway.dev/restarted-at";

const LONGEST_WAIT = 24 * HOUR;

const readinessSpec = z.strictObject({
  workloadClusterRef: z
    .strictObject({ name: objectName.describe("A WorkloadCluster in this namespace.") })
    .describe("The cluster that holds the Etcd objects."),
  namespace: namespaceName.describe("Their namespace in that cluster."),
  selector: querySelector
    .optional()
    .describe("Which of them count. Defaults to Gardener's control-plane role."),
  count: z.int().min(1).max(1000).default(2).describe("How many there must be, at least."),
  interval: durationText.default("5s").describe("From one poll to the next."),
  severeThreshold: durationText.default("3m").describe("How long an Etcd's error is put up with."),
  timeout: durationText.default("5m").describe("How long to wait in all."),
});

export type ReadinessSpec = z.infer<typeof readinessSpec>;
export type EtcdReadiness = Stored<{ spec: ReadinessSpec }>;

const time = z.iso.datetime({ offset: true }).optional();

export const etcdReadinessKind: Kind<{ spec: ReadinessSpec }> = {
  group: "slipway.dev",
  versions: ["v1alpha1"],
  kind: "EtcdReadiness",
  plural: "etcdreadinesses",
  shortNames: ["er"],
  namespaced: true,
  schema: z.strictObject({ spec: readinessSpec.describe("What to wait for, and how long.") }),
  status: z.strictObject({
    ...commonStatus,
    phase: z.enum(["Waiting", "Ready", "Failed", "TimedOut"]).optional().describe("The outcome."),
    polls: z.int().min(0).optional().describe("How many polls this wait has made."),
    findings: z.array(z.string()).optional().describe("What the latest poll found wrong."),
    startedAt: time.describe("When this wait began."),
    deadline: time.describe("When it times out."),
    finishedAt: time.describe("When the wait ended."),
  }),
  columns: [
    ...READY_COLUMNS,
    {
      name: "Polls",
      description: "How many polls this wait has made.",
      value: (wait) => Number(valueAt(wait, "status.polls") ?? 0),
    },
  ],
  validate: ({ spec }) => ({ problems: [...timingProblems(spec)], warnings: [] }),
  references: (wait) => [{ target: clusterKeyOf(wait) }],

  restart(wait, now) {
    const last = Date.parse(restartOf(wait) ?? "") || 0;
    return withAnnotation(wait, RESTARTED_AT, new Date(last === now ? now + 1 : now).toISOString());
  },
  // The same write clears the last result, so that nobody takes it for the new wait's.
  statusAfter(wait, previous) {
    const isRestart = restartOf(wait) !== undefined && restartOf(wait) !== restartOf(previous);
    if (!isRestart) return undefined;
    const others = conditionsOf(previous).filter(({ type }) => type !== "Ready");
    return { phase: "Waiting", polls: 0, ...(others.length > 0 && { conditions: others }) };
  },
};

export function clusterKeyOf(wait: Manifest & { spec: ReadinessSpec }): ObjectKey {
  return workloadClusterKey(wait, wait.spec.workloadClusterRef.name);
}

function restartOf({ metadata }: Manifest): string | undefined {
  return metadata.annotations?.[RESTARTED_AT];
}

function* timingProblems({ interval, timeout }: ReadinessSpec): Iterable<Problem> {
  if (millisecondsOf(interval) < SECOND) {
    yield { path: ["spec", "interval"], message: "must be at least 1s" };
  }
  if (millisecondsOf(timeout) < SECOND || millisecondsOf(timeout) > LONGEST_WAIT) {
    yield { path: ["spec", "timeout"], message: "must be from 1s to 24h" };
  }
}
