import { mostSevere, type ConditionUpdate } from "../../../engine/conditions.ts";
import { entriesOf, type Ledger, type TypedLedger } from "../ledger/ledger.ts";
import type { Entry } from "../ledger/entry.ts";
import { blockerOf, isSkipped } from "../scheduling.ts";
import { listFirst } from "./list-names.ts";

/** A condition without its type, which the job names. */
export type ConditionState = Omit<ConditionUpdate, "type">;

const MAX_MESSAGES = 3;

/** Leaves out the entries whose resources will not be created. */
export function relevantEntries(ledger: Ledger, entries = entriesOf(ledger)): Entry[] {
  return entries.filter((entry) => !isSkipped(ledger, entry));
}

/** It matched the plan when last read, and nothing has gone wrong with it since. */
export function isSettled(entry: Entry): boolean {
  const { wanted, agreed, usable, activity } = entry;
  const failure = entry.failure ?? entry.unconfirmed;
  return wanted !== undefined && agreed === wanted && usable && !failure && !activity;
}

export function conditionFor(scope: TypedLedger, entries: Entry[]): ConditionState {
  const states = entries.filter((entry) => !isSettled(entry)).map((e) => stateOf(scope, e));
  const worst = mostSevere(states.toSorted((a, b) => Number(isWaiting(a)) - Number(isWaiting(b))));
  if (!worst) return { status: "True", reason: entries.length > 0 ? "Succeeded" : "NotNeeded" };

  const alike = states.filter(({ reason }) => reason === worst.reason);
  const messages = alike.map(({ message = "" }) => message);
  return { ...worst, message: listFirst(MAX_MESSAGES, messages) };
}

/** Whether the condition says only that another resource must come first. */
export function isWaiting({ reason }: ConditionState): boolean {
  return reason === "Waiting";
}

function stateOf(scope: TypedLedger, entry: Entry): ConditionState {
  const { types } = scope;
  const other = entry.operation ? undefined : blockerOf(scope, entry);
  const failure = entry.failure ?? (other ? undefined : entry.unconfirmed);
  if (failure) {
    const { severity, reason, message } = failure;
    return { status: "False", severity, reason, message };
  }
  const subject = types.describe(entry);
  const progress = { status: "False", severity: "Info" } as const;
  if (other) {
    const message = `${subject} waits for ${types.describe(other)}`;
    return { ...progress, reason: "Waiting", message };
  }
  const reason = entry.activity ?? (entry.wanted === undefined ? "Deleting" : "Waiting");
  return { ...progress, reason, message: subject };
}
