import type { ConditionUpdate } from "../../engine/conditions.ts";
import { entriesOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import { isAsStored, asStored } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import { timestamp } from "../../runtime/clock.ts";
import { expectsState, operationOf } from "./annotations.ts";
import { errorCodesOf } from "./error-codes.ts";
import { statusOf, type LastError, type LastOperation } from "./status-schema.ts";

const PROGRESS = { Pending: 0, Processing: 1, Error: 50, Succeeded: 100 };

const DONE: Record<LastOperation["type"], string> = {
  Create: "The network has been created",
  Reconcile: "The network matches the spec",
  Delete: "The network has been deleted",
  Migrate: "The network has been left for another installation to restore",
  Restore: "The network has been restored from its state",
};

export interface RunSummary {
  object: StoredObject;
  ledger: Ledger;
  ready: ConditionUpdate;
  migrated: boolean;
  succeeded: boolean;
  now: number;
}

/** The run's outcome in Gardener's terms. A resync that finds all well changes neither field. */
export function progressOf(run: RunSummary): {
  lastOperation: LastOperation;
  lastError: LastError | undefined;
} {
  const { object, ready, succeeded, now } = run;
  const previous = statusOf(object);
  const operation = operationOf(object);
  const isResync = previous.observedGeneration === object.metadata.generation && !operation;
  if (succeeded && isResync && previous.lastOperation?.state === "Succeeded") {
    return { lastOperation: previous.lastOperation, lastError: undefined };
  }

  const type = typeOf(run);
  const underWay = operation === "wait-for-state" ? "Pending" : "Processing";
  const unfinished = ready.severity === "Info" ? underWay : "Error";
  const state = succeeded ? "Succeeded" : unfinished;
  const cause = [ready.reason, ready.message].filter(Boolean).join(": ");
  const description = succeeded ? DONE[type] : cause;
  const next: LastOperation = { type, state, progress: PROGRESS[state], description };
  const lastOperation = withUpdateTime(next, succeeded ? undefined : previous.lastOperation, now);
  if (state !== "Error") {
    return { lastOperation, lastError: succeeded ? undefined : previous.lastError };
  }
  const { ledger } = run;
  const others = ledger.failure ? [] : entriesOf(ledger).flatMap(({ failure }) => failure ?? []);
  const codes = errorCodesOf([ready, ...others]);
  const error: LastError = { description, codes: codes.length > 0 ? codes : undefined };
  return { lastOperation, lastError: withUpdateTime(error, previous.lastError, now) };
}

function typeOf({ object, migrated }: RunSummary): LastOperation["type"] {
  if (object.metadata.deletionTimestamp) return "Delete";
  if (expectsState(object)) return "Restore";
  if (operationOf(object) === "migrate" || migrated) return "Migrate";
  const { type = "Create", state } = statusOf(object).lastOperation ?? {};
  return type === "Create" && state !== "Succeeded" ? "Create" : "Reconcile";
}

function withUpdateTime<T extends LastOperation | LastError>(
  next: T,
  previous: T | undefined,
  now: number,
): T {
  const undated = { ...next, lastUpdateTime: previous?.lastUpdateTime };
  const isSame = previous !== undefined && isAsStored(undated, asStored(previous));
  return isSame ? previous : { ...next, lastUpdateTime: timestamp(now) };
}
