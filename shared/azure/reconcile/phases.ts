import { ArmError } from "../client/arm-error.ts";
import type { Arm } from "../client/arm.ts";
import type { Outcome, Phase } from "../../engine/pipeline.ts";
import { batchIsOver, writeInBatches } from "./batch.ts";
import { converge } from "./converge.ts";
import { clearFailure, recordFailure } from "./failures.ts";
import {
  describeEntry,
  entriesOf,
  entryOf,
  followGeneration,
  followPlan,
  recheck,
  type Entry,
  type Ledger,
} from "./ledger/ledger.ts";
import { lookOver } from "./read-all.ts";
import type { NetworkPlan } from "./plan.ts";
import { dueAt, isDue, retryAt } from "./scheduling.ts";
import { remove } from "./deletion/remove.ts";
import { takeTurn, waitsForTurn } from "./turns.ts";
import { NETWORK_PHASES, RESOURCE_TYPES, typeNamed } from "../types/index.ts";
import { phaseVerdict } from "./status/resource-conditions.ts";
import type { NetworkContext, NetworkCheckpoint, NetworkServices, Visit } from "./visit.ts";

/** How a job's object leads to Azure. Each function throws Blocked when it cannot go on. */
export interface NetworkSource<Checkpoint, Connection extends Arm = Arm> {
  /** Asked before anything else, in every phase: a pause must not wait for the next run. */
  permit(context: NetworkContext<Checkpoint>): Promise<void>;
  connect(context: NetworkContext<Checkpoint>): Promise<Connection>;
  plan(context: NetworkContext<Checkpoint>, arm: Connection): Promise<NetworkPlan>;
  /** Whether the last plan leaves something out until a deletion has finished. */
  hasInterimPlan?(checkpoint: Checkpoint): boolean;
  /** Comes before a deletion, to claim what is the object's though no run has claimed it yet. */
  inherit?(context: NetworkContext<Checkpoint>): Promise<void>;
  /** Whether the object's deletion leaves its resources in Azure. */
  orphans(context: NetworkContext<Checkpoint>): boolean;
}

export type NetworkPhase<Checkpoint> = Phase<NetworkServices, Checkpoint>;

/** The phases that make Azure match a plan, each for its own types of resource. */
export function reconcilePhases<Checkpoint extends NetworkCheckpoint, Connection extends Arm>(
  source: NetworkSource<Checkpoint, Connection>,
): NetworkPhase<Checkpoint>[] {
  return NETWORK_PHASES.map((name) =>
    networkPhase<Checkpoint>(name, async (context) => {
      const ledger = context.checkpoint.network;
      await source.permit(context);
      const arm = await source.connect(context);
      const plan = await source.plan(context, arm);
      const beginsResync = context.run.trigger === "Resync" && !ledger.current;
      if (followPlan(ledger, plan, context.object.metadata.uid)) await context.saveCheckpoint();

      const visit = { context, ledger, arm };
      if (beginsResync) {
        await lookOver(visit, plan);
        ledger.lookedOver = true;
      }
      const resources = new Map(plan.resources.map((each) => [entryOf(ledger, each.id), each]));
      await writeInBatches(
        visit,
        plan.resources.filter(({ type }) => type.phase === name),
      );
      await visitDue(visit, name, (entry) => {
        const resource = resources.get(entry);
        return resource ? converge(visit, plan, { resource, entry }) : remove(visit, entry);
      });
      // Otherwise a run that ends with that deletion would report an incomplete network as ready.
      if (source.hasInterimPlan?.(context.checkpoint)) {
        followPlan(ledger, await source.plan(context, arm), context.object.metadata.uid);
      }
    }),
  );
}

export function networkPhase<Checkpoint extends NetworkCheckpoint>(
  name: string,
  work: (context: NetworkContext<Checkpoint>) => Promise<void>,
): NetworkPhase<Checkpoint> {
  const isOptional = RESOURCE_TYPES.every(({ phase, optional }) => phase !== name || optional);
  return {
    name,
    isNeeded: ({ network }) =>
      // A run's first phase is chosen while the ledger is still the last run's.
      network.lookedOver && name !== NETWORK_PHASES[0]
        ? phaseDueAt(network, name) !== undefined
        : !isOptional || entriesIn(network, name).length > 0,
    dueAt: ({ network }) => phaseDueAt(network, name),
    async run(context) {
      const ledger = context.checkpoint.network;
      followGeneration(ledger, context.object.metadata.generation);
      if ((ledger.notBefore ?? 0) <= context.clock.now()) {
        try {
          await work(context);
          clearFailure(ledger);
        } catch (error) {
          recordFailure(context, ledger, error);
        }
      }
      return outcomeOf(ledger, name, context.clock.now());
    },
  };
}

/** Acts on each of the phase's entries that is due. One that fails does not stop the others. */
export async function visitDue(
  visit: Visit,
  phase: string,
  act: (entry: Entry) => Promise<void>,
): Promise<void> {
  const { context, ledger } = visit;
  // What is to go comes first: its name or addresses may be wanted for something new.
  const entries = entriesIn(ledger, phase).toSorted(
    (a, b) => Number(a.wanted !== undefined) - Number(b.wanted !== undefined),
  );
  const due = entries.filter((entry) => isDue(ledger, entry, context.clock.now()));
  if (due.length === 0 || !takeTurn(visit, due)) return;
  for (const entry of entries) {
    if (!isDue(ledger, entry, context.clock.now())) continue;
    entry.unconfirmed = undefined;
    try {
      if (!entry.isBatch || (await batchIsOver(visit, entry))) await act(entry);
    } catch (error) {
      recordFailure(context, entry, error, describeEntry(entry));
      if (error instanceof ArmError && error.lacksPrerequisite) {
        entry.prerequisites.flatMap((id) => entryOf(ledger, id) ?? []).forEach(recheck);
      }
    }
  }
}

function entriesIn(ledger: Ledger, phase: string): Entry[] {
  return entriesOf(ledger).filter(({ type }) => typeNamed(type).phase === phase);
}

function phaseDueAt(ledger: Ledger, phase: string): number | undefined {
  if (ledger.failure) return retryAt(ledger);
  if (!ledger.current) return ledger.notBefore ?? 0;
  const times = entriesIn(ledger, phase).flatMap((entry) => dueAt(ledger, entry) ?? []);
  return times.length > 0 ? Math.max(Math.min(...times), ledger.turn?.at ?? 0) : undefined;
}

function outcomeOf(ledger: Ledger, phase: string, now: number): Outcome {
  if (!ledger.failure && waitsForTurn(ledger, now)) {
    return { outcome: "Waiting", message: "others are first in line for ARM's budget", halt: true };
  }
  const { severity, message } = ledger.failure ?? phaseVerdict(ledger, phase);
  if (!severity) return { outcome: "Done" };
  const outcome = severity === "Info" ? "Waiting" : "Failed";
  return { outcome, message, halt: ledger.failure !== undefined };
}
