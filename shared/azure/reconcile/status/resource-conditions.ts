import { gravest, type ConditionUpdate } from "../../../engine/conditions.ts";
import { describeEntry, entriesOf, type Entry, type Ledger } from "../ledger/ledger.ts";
import { awaited, isSkipped } from "../scheduling.ts";
import { typeNamed } from "../../types/index.ts";

/** A condition, less its type, which is the job's to name. */
export type Finding = Omit<ConditionUpdate, "type">;

const MAX_MESSAGES = 3;

/** The entries that say something about the network: all but those that will not be made. */
export function relevantEntries(ledger: Ledger): Entry[] {
  return entriesOf(ledger).filter((entry) => !isSkipped(ledger, entry));
}

/** It matched the plan when last read, and nothing has gone wrong with it since. */
export function isSettled(entry: Entry): boolean {
  const { wanted, agreed, usable, activity } = entry;
  const failure = entry.failure ?? entry.unconfirmed;
  return wanted !== undefined && agreed === wanted && usable && !failure && !activity;
}

export function phaseVerdict(ledger: Ledger, phase: string): Finding {
  const entries = relevantEntries(ledger).filter(({ type }) => typeNamed(type).phase === phase);
  return verdictOn(ledger, entries);
}

export function verdictOn(ledger: Ledger, entries: Entry[]): Finding {
  const findings = entries.filter((entry) => !isSettled(entry)).map((e) => findingOf(ledger, e));
  const worst = gravest(findings.toSorted((a, b) => Number(isIdle(a)) - Number(isIdle(b))));
  if (!worst) return { status: "True", reason: entries.length > 0 ? "Succeeded" : "NotNeeded" };

  const alike = findings.filter(({ reason }) => reason === worst.reason);
  const messages = alike.slice(0, MAX_MESSAGES).map(({ message }) => message);
  if (alike.length > MAX_MESSAGES) messages.push(`and ${alike.length - MAX_MESSAGES} more`);
  return { ...worst, message: messages.join("; ") };
}

/** Says nothing but that something else must happen first. */
export function isIdle({ reason }: Finding): boolean {
  return reason === "Waiting";
}

function findingOf(ledger: Ledger, entry: Entry): Finding {
  const other = entry.operation ? undefined : awaited(ledger, entry);
  const failure = entry.failure ?? (other ? undefined : entry.unconfirmed);
  if (failure) {
    const { severity, reason, message } = failure;
    return { status: "False", severity, reason, message };
  }
  const subject = describeEntry(entry);
  const progress = { status: "False", severity: "Info" } as const;
  if (other) {
    const message = `${subject} waits for ${describeEntry(other)}`;
    return { ...progress, reason: "Waiting", message };
  }
  const reason = entry.activity ?? (entry.wanted === undefined ? "Deleting" : "Waiting");
  return { ...progress, reason, message: subject };
}
