import { ArmError } from "../client/arm-error.ts";
import type { Arm } from "../client/arm.ts";
import type { Outcome, Phase } from "../../engine/pipeline.ts";
import { pollBatch, writeInBatches } from "./batch.ts";
import { converge } from "./converge.ts";
import { beginAttempt, clearFailure, recheck } from "./ledger/transitions.ts";
import { recordFailure } from "./failures.ts";
import { entriesOf, entryOf, type TypedLedger } from "./ledger/ledger.ts";
import { followGeneration, followPlan } from "./ledger/follow-plan.ts";
import type { Entry } from "./ledger/entry.ts";
import { readAllResources } from "./read-all.ts";
import type { ResourcePlan } from "./plan.ts";
import { dueAt, isDue, retryAt } from "./scheduling.ts";
import { remove } from "./deletion/remove.ts";
import { roundsOf } from "./rounds.ts";
import { together } from "./together.ts";
import { takeTurn, waitsForTurn } from "./turns.ts";
import {
  ledgerIn,
  scopeFor,
  type AzureContext,
  type AzureServices,
  type ManagedResources,
  type Scope,
} from "./scope.ts";
import { redactError } from "./diff/secrets.ts";
import { conditionFor, relevantEntries } from "./status/resource-conditions.ts";

/** What a job gives the reconciler. Each function throws Blocked when it cannot go on. */
export interface Source<
  Checkpoint,
  Connection extends Arm = Arm,
> extends ManagedResources<Checkpoint> {
  /** Runs first in every phase: a pause must not wait for the next run. */
  permit(context: AzureContext<Checkpoint>): Promise<void>;
  connect(context: AzureContext<Checkpoint>): Promise<Connection>;
  plan(context: AzureContext<Checkpoint>, arm: Connection): Promise<ResourcePlan>;
  /** Whether the last plan leaves something out until a deletion has finished. */
  hasInterimPlan?(checkpoint: Checkpoint): boolean;
  /** Runs before a deletion, to claim resources of the object that no run has claimed yet. */
  inherit?(context: AzureContext<Checkpoint>): Promise<void>;
  /** Whether the object's deletion leaves its resources in Azure. */
  orphans(context: AzureContext<Checkpoint>): boolean;
}

export type AzurePhase<Checkpoint> = Phase<AzureServices, Checkpoint>;

/** The phases that make Azure match a plan, each for its own types of resource. */
export function reconcilePhases<Checkpoint, Connection extends Arm>(
  source: Source<Checkpoint, Connection>,
): AzurePhase<Checkpoint>[] {
  return source.types.phases.map((name) =>
    ledgerPhase(source, name, async (context) => {
      const ledger = source.ledgerOf(context.checkpoint);
      await source.permit(context);
      const arm = await source.connect(context);
      const plan = await source.plan(context, arm);
      const beginsResync = context.run.trigger === "Resync" && !ledger.current;
      if (followPlan(ledger, plan, context.object.metadata.uid)) await context.saveCheckpoint();

      const scope = scopeFor(source, context, arm);
      if (beginsResync) {
        await readAllResources(scope, plan);
        ledger.lookedOver = true;
      }
      const resources = new Map(plan.resources.map((each) => [entryOf(ledger, each.id), each]));
      await writeInBatches(
        scope,
        plan.resources.filter(({ type }) => type.phase === name),
      );
      await forEachDue(scope, name, async (entry) => {
        const resource = resources.get(entry);
        if (!resource) return remove(scope, entry);
        await converge(scope, plan, { resource, entry }).catch((error: unknown) => {
          const redacted = redactError(resource, error);
          throw redacted instanceof ArmError && resource.explain
            ? resource.explain(redacted)
            : redacted;
        });
      });
      // Otherwise a run that ends with that deletion would report Ready with resources missing.
      if (source.hasInterimPlan?.(context.checkpoint)) {
        followPlan(ledger, await source.plan(context, arm), context.object.metadata.uid);
      }
    }),
  );
}

/** A phase that is due whenever one of its entries is, and that records failures in the ledger. */
export function ledgerPhase<Checkpoint>(
  managed: ManagedResources<Checkpoint>,
  name: string,
  work: (context: AzureContext<Checkpoint>) => Promise<void>,
): AzurePhase<Checkpoint> {
  const { types } = managed;
  const isOptional = types.all.every(({ phase, optional }) => phase !== name || optional);
  return {
    name,
    isNeeded(checkpoint) {
      const scope = ledgerIn(managed, checkpoint);
      // A run's first phase is chosen while the ledger is still the last run's.
      return scope.ledger.lookedOver && name !== types.phases[0]
        ? phaseDueAt(scope, name) !== undefined
        : !isOptional || entriesIn(scope, name).length > 0;
    },
    dueAt: (checkpoint) => phaseDueAt(ledgerIn(managed, checkpoint), name),
    async run(context) {
      const scope = ledgerIn(managed, context.checkpoint);
      const { ledger } = scope;
      followGeneration(scope, context.object.metadata.generation);
      if ((ledger.notBefore ?? 0) <= context.clock.now()) {
        try {
          await work(context);
          clearFailure(ledger);
        } catch (error) {
          recordFailure(context, ledger, error);
        }
      }
      return outcomeOf(scope, name, context.clock.now());
    },
  };
}

/** Acts on each of the phase's entries that is due. One that fails does not stop the others. */
export async function forEachDue(
  scope: Scope,
  phase: string,
  act: (entry: Entry) => Promise<void>,
): Promise<void> {
  const { context, ledger, types } = scope;
  const entries = entriesIn(scope, phase);
  const due = entries.filter((entry) => isDue(scope, entry, context.clock.now()));
  if (due.length === 0 || !takeTurn(scope, due)) return;
  const attempt = async (entry: Entry): Promise<void> => {
    beginAttempt(entry);
    try {
      if (!entry.isBatch || (await pollBatch(scope, entry))) await act(entry);
    } catch (error) {
      recordFailure(context, entry, error, types.describe(entry));
      if (error instanceof ArmError && error.lacksPrerequisite) {
        entry.prerequisites.flatMap((id) => entryOf(ledger, id) ?? []).forEach(recheck);
      }
    }
  };
  for (const round of roundsOf(scope, entries, () => context.clock.now())) {
    await together(round, attempt);
  }
}

function entriesIn({ ledger, types }: TypedLedger, phase: string): Entry[] {
  return entriesOf(ledger).filter(({ type }) => types.get(type).phase === phase);
}

function phaseDueAt(scope: TypedLedger, phase: string): number | undefined {
  const { ledger } = scope;
  if (ledger.failure) return retryAt(ledger);
  if (!ledger.current) return ledger.notBefore ?? 0;
  const times = entriesIn(scope, phase).flatMap((entry) => dueAt(scope, entry) ?? []);
  return times.length > 0 ? Math.max(Math.min(...times), ledger.turn?.at ?? 0) : undefined;
}

function outcomeOf(scope: TypedLedger, phase: string, now: number): Outcome {
  const { ledger } = scope;
  if (!ledger.failure && waitsForTurn(ledger, now)) {
    return { outcome: "Waiting", message: "queued for ARM's request budget", halt: true };
  }
  const { severity, message } =
    ledger.failure ?? conditionFor(scope, relevantEntries(ledger, entriesIn(scope, phase)));
  if (!severity) return { outcome: "Done" };
  const outcome = severity === "Info" ? "Waiting" : "Failed";
  return { outcome, message, halt: ledger.failure !== undefined };
}
