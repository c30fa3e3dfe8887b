import pLimit from "p-limit";
import { infrastructureKey, isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { holdOn } from "../../shared/model/cluster-api/cluster-hold.ts";
import {
  describeKey,
  keyOf,
  type ObjectKey,
  type StoredObject,
} from "../../shared/model/object.ts";
import { asksForPause, pauseOf } from "../../shared/model/pause.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { CLUSTER, kindOf } from "../apply/standalone.ts";
import type { Server } from "../backup/server.ts";
import { Client } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError, ListedError } from "../errors.ts";
import { describeBlocker, describeMachineBlocker } from "./items.ts";
import { planStored } from "./stored.ts";

/** A request must end within the server's limit on a plan, and leave ARM's budget to the runs. */
const BATCH_SIZE = 10;
const CONCURRENCY = 2;

/** The networks that need no Cluster. */
const NETWORKS = [
  { group: "infrastructure.cluster.x-k8s.io", kind: "AzureCluster" },
  { group: "extensions.gardener.cloud", kind: "Infrastructure" },
];

export interface FleetOptions {
  /** Absent for every namespace. */
  namespace?: string | undefined;
  selector?: string | undefined;
  /** For each request, in milliseconds. */
  timeout: number;
}

/** The plans of many clusters as one, and what became of each cluster. */
export interface FleetPlan extends Plan {
  fleet: {
    planned: string[];
    /** Those of `planned` whose drift stays until they are unpaused. */
    paused: string[];
    /** Something else may be changing these, so they are not compared. */
    skipped: { object: string; reason: string }[];
    failed: { object: string; message: string }[];
  };
}

/** How Azure differs from what is stored. One cluster that cannot be planned hides no other's drift. */
export async function planFleet(server: Server, options: FleetOptions): Promise<FleetPlan> {
  const fleet: FleetPlan["fleet"] = { planned: [], paused: [], skipped: [], failed: [] };
  const keys: ObjectKey[] = [];
  for (const subject of await listSubjects(new Client(server.send), options)) {
    const reason = whySkipped(subject);
    if (reason) fleet.skipped.push({ object: describeKey(keyOf(subject)), reason });
    else keys.push(keyOf(subject));
    if (!reason && asksForPause(subject)) fleet.paused.push(describeKey(keyOf(subject)));
  }

  const planBatch = async (batch: ObjectKey[]): Promise<Plan[]> => {
    try {
      const plan = await planStored(server, batch, { timeout: options.timeout, unpaused: true });
      fleet.planned.push(...batch.map(describeKey));
      return [plan];
    } catch (error) {
      // Without a server or the right to plan, every other batch would fail in the same way.
      if (!(error instanceof ApiError) || error.code === 401 || error.code === 403) throw error;
      const [only] = batch;
      if (only && batch.length === 1) {
        const object = describeKey(only);
        if (error.code === 404) fleet.skipped.push({ object, reason: "gone" });
        else fleet.failed.push({ object, message: error.message });
        return [];
      }
      const plans: Plan[] = [];
      for (const key of batch) plans.push(...(await planBatch([key])));
      return plans;
    }
  };
  const batches = Array.from({ length: Math.ceil(keys.length / BATCH_SIZE) }, (_, index) =>
    keys.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
  const limit = pLimit(CONCURRENCY);
  const plans = await limit.map(batches, planBatch).finally(() => limit.clearQueue());
  fleet.planned.sort();
  fleet.failed.sort((a, b) => a.object.localeCompare(b.object));
  return { ...merged(plans.flat()), fleet };
}

/** Throws if the plan is incomplete, or has drift that Slipway cannot repair. */
export function requireAllPlanned(plan: FleetPlan): void {
  const { planned, failed } = plan.fleet;
  if (failed.length > 0) {
    const lines = failed.map(({ object, message }) =>
      message.startsWith(object) ? message : `${object}: ${message}`,
    );
    const share = `${failed.length} of ${failed.length + planned.length}`;
    throw new ListedError(`${share} clusters could not be planned.`, lines);
  }
  const blocker = describeBlocker(plan) ?? describeMachineBlocker(plan);
  if (blocker) throw new CliError(blocker);
}

/** The selected Clusters, and the selected networks that have no Cluster. */
async function listSubjects(client: Client, options: FleetOptions): Promise<StoredObject[]> {
  const { namespace = "", selector } = options;
  const list = (
    kind: Pick<ObjectKey, "group" | "kind">,
    labels?: string,
  ): Promise<StoredObject[]> => client.list({ kind: kindOf(kind), namespace }, labels);
  const clusters = await list(CLUSTER, selector);
  const networks = (await Promise.all(NETWORKS.map((kind) => list(kind, selector)))).flat();
  const owners = selector && networks.length > 0 ? await list(CLUSTER) : clusters;
  const owned = new Set(
    owners.flatMap((each) => (isCluster(each) && infrastructureKey(each)) || []).map(describeKey),
  );
  return [...clusters, ...networks.filter((network) => !owned.has(describeKey(keyOf(network))))];
}

function whySkipped(object: StoredObject): string | undefined {
  if (object.metadata.deletionTimestamp) return "being deleted";
  if (holdOn(object)) return "suspended";
  return pauseOf(object)?.reason === "ExternallyManaged" ? "externally managed" : undefined;
}

/** Every field of a plan is a list. */
function merged(plans: Plan[]): Plan {
  const all: Record<string, unknown[]> = {};
  for (const [field, items] of plans.flatMap((plan) => Object.entries(plan))) {
    (all[field] ??= []).push(...(items as unknown[]));
  }
  const plan = { resources: [], warnings: [], ...all } as Plan;
  return { ...plan, warnings: [...new Set(plan.warnings)] };
}
