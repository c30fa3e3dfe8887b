import pLimit from "p-limit";
import { conditionsOf } from "../../shared/model/condition.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { ApiClient } from "../support/api-client.ts";
import { azureCluster, identity } from "../support/manifests.ts";
import { subscriptionNumber } from "./arm-calls.ts";
import { cpuTimeOf, peakMemoryOf, startCollector } from "./meters.ts";
import { say, seconds } from "./result.ts";
import { poll, withStack } from "./stack.ts";

export interface FleetPlan {
  clusters: number;
  subscriptions: number;
  speed: number;
}

/** As on Azure. The local stack's own are shorter, to recover quickly from a kill. */
export const AS_DEPLOYED = { SLIPWAY_TIMER_SCHEDULE: "0 * * * * *", SLIPWAY_OVERDUE_AFTER: "1m" };
const TABLE_REQUESTS = "slipway.table.request.duration";
const APPLIES_AT_ONCE = 8;
const READY =
  /"message":"run ended","object":"AzureCluster default\/([^"]+)".*"outcome":"Succeeded"/;
const LIST = "/apis/infrastructure.cluster.x-k8s.io/v1beta1/azureclusters";

/** Applies default networks to an empty stack, and measures until all are Ready. */
export async function buildFleet({ clusters, subscriptions, speed }: FleetPlan) {
  const collector = await startCollector();
  // The log tells when to stop, so that watching adds nothing to what is counted.
  const readyAt = new Map<string, number>();
  const log = (line: string) => {
    const name = READY.exec(line)?.[1];
    if (!name || readyAt.has(name)) return;
    readyAt.set(name, Date.now());
    if (readyAt.size % 100 === 0) say(`${readyAt.size} of ${clusters} are ready`);
  };
  const settings = { ...AS_DEPLOYED, ...collector.settings };
  try {
    return await withStack({ speed, settings, log }, async (stack) => {
      const { api, simulator, broker } = stack;
      const pids = stack.workerPids();
      await api.apply(identity());
      const before = await collector.read();
      const cpuBefore = cpuTimeOf(pids);

      const began = Date.now();
      await pLimit(APPLIES_AT_ONCE).map(Array.from({ length: clusters }), (_, index) => {
        const subscriptionID = subscriptionNumber((index % subscriptions) + 1);
        return api.apply(azureCluster(`fleet-${index}`, { subscriptionID }));
      });
      await poll(() => readyAt.size === clusters, 100, 3_600_000);
      const duration = Math.max(...readyAt.values()) - began;
      const cpu = cpuTimeOf(pids) - cpuBefore;
      const memory = peakMemoryOf(pids);
      const requests = await simulator.requests();
      const after = await collector.read();
      say(`${clusters} clusters took ${seconds(duration)}`);

      const total = (field: "sent" | "deadLettered") =>
        Object.values(broker.counts()).reduce((sum, queue) => sum + queue[field], 0);
      return {
        duration,
        requests,
        memory,
        ready: await countReady(api),
        deadLetters: total("deadLettered"),
        perCluster: {
          cpu: cpu / clusters,
          messages: total("sent") / clusters,
          tableOperations: (after(TABLE_REQUESTS) - before(TABLE_REQUESTS)) / clusters,
        },
      };
    });
  } finally {
    collector.stop();
  }
}

async function countReady(api: ApiClient) {
  let ready = 0;
  for (let from: string | undefined = ""; from !== undefined;) {
    const { body } = await api.request(
      "GET",
      `${LIST}?limit=200&continue=${encodeURIComponent(from)}`,
    );
    const conditions = (body.items as StoredObject[]).flatMap(conditionsOf);
    ready += conditions.filter(({ type, status }) => type === "Ready" && status === "True").length;
    from = body.metadata.continue;
  }
  return ready;
}
