import { Blocked } from "../../engine/blocked.ts";
import { stampConditions, withOthersConditions, type Verdict } from "../../engine/conditions.ts";
import type { Job, Phase, Report, ReportInput } from "../../engine/pipeline.ts";
import { backoff } from "../../engine/runs/schedule.ts";
import { conditionsOf } from "../../model/condition.ts";
import { KubeError } from "../../kube/client.ts";
import { connect, type KubeServices } from "../../kube/connect.ts";
import type { WorkloadCluster } from "../../kube/workload-cluster-kind.ts";

export const CHECK_CONNECTION = "check-connection";

/** A stored format: add fields, never change them. */
interface Memory {
  server?: string | undefined;
  version?: string | undefined;
  /** Absent until the cluster has been asked. */
  verdict?: Omit<Verdict, "type"> | undefined;
  failures: number;
  retryAt?: number | undefined;
}

const checkConnection: Phase<KubeServices, Memory> = {
  name: CHECK_CONNECTION,
  dueAt: ({ verdict, retryAt }) => (verdict ? retryAt : 0),
  async run(context) {
    const { object, memory, clock, timing } = context;
    Object.assign(memory, { server: undefined, version: undefined, retryAt: undefined });
    try {
      const client = await connect(context, object as WorkloadCluster);
      memory.server = client.server;
      // Anyone may read the version, but wrong credentials are refused all the same.
      memory.version = await client.version();
      memory.verdict = { status: "True", reason: "Connected" };
      memory.failures = 0;
      return { outcome: "Done" };
    } catch (error) {
      if (!(error instanceof Blocked || error instanceof KubeError)) throw error;
      const { reason, message } = error;
      const isMinor = error instanceof KubeError && !error.isSevere;
      memory.verdict = {
        status: "False",
        severity: isMinor ? "Warning" : "Error",
        reason,
        message,
      };
      memory.failures += 1;
      if (isMinor) memory.retryAt = clock.now() + backoff(memory.failures, timing);
      return { outcome: "Failed", message };
    }
  },
};

/** Tells whether a WorkloadCluster can be reached. Those that use it connect for themselves. */
export const connectionJob: Job<KubeServices, Memory> = {
  newMemory: () => ({ failures: 0 }),
  reconcile: {
    name: "connection",
    phases: [checkConnection],
    refresh: (memory) => delete memory.verdict,
    report,
  },
};

function report({ object, memory, setbacks, now }: ReportInput<Memory>): Report {
  const { generation } = object.metadata;
  const { reason = "Connecting", message } = setbacks[CHECK_CONNECTION] ?? {};
  const verdict = memory.verdict ?? { status: "False", severity: "Warning", reason, message };
  const before = conditionsOf(object);
  const own = stampConditions([{ type: "Ready", ...verdict }], before, { generation, now });
  const conditions = withOthersConditions(own, before);
  const { server, version } = memory;
  return {
    object: { ...object, status: { observedGeneration: generation, conditions, server, version } },
    outcome: verdict.status === "True" ? "Succeeded" : "Failed",
  };
}
