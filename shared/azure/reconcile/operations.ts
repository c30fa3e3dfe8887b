import { ArmError } from "../client/arm-error.ts";
import type { Accepted, ArmBody, ArmWrite } from "../client/arm.ts";
import { addressOf, disown, noteCreateReply } from "./ownership/creates.ts";
import { guidOf } from "./decide.ts";
import type { Entry } from "./ledger/ledger.ts";
import { invalidateIndex } from "./ledger/ledger-index.ts";
import { isReadable } from "./ledger/stored-operation.ts";
import { typeNamed } from "../types/index.ts";
import type { Visit } from "./visit.ts";

/** After this many polls in a row have failed, reading the resource is the better way to know. */
const MAX_FAILED_POLLS = 5;

export type Write = Pick<ArmWrite, "method" | "body" | "ifMatch"> & {
  activity: NonNullable<Entry["activity"]>;
};

/** Sends a write, having first saved that it may have been sent. It never waits for the result. */
export async function send(
  visit: Visit,
  entry: Entry,
  { activity, ...write }: Write,
): Promise<Accepted> {
  const { context, ledger, arm } = visit;
  const { clock, timing } = context;
  const before = { made: entry.made, unanswered: entry.unanswered };
  const creates = activity === "Creating";
  if (creates) entry.sentAddress = addressOf(entry, write.body);
  entry.made = true;
  entry.unanswered = { until: clock.now() + timing.settle, creates };
  entry.activity = activity;
  await context.saveCheckpoint();

  let accepted: Accepted;
  try {
    accepted = await arm.write({
      ...write,
      creates,
      id: entry.id,
      apiVersion: typeNamed(entry.type).apiVersion,
    });
  } catch (error) {
    if (error instanceof ArmError && !error.fault.unanswered) {
      // After a server error only a read can tell whether the write took effect.
      const mayHaveLanded = (error.fault.status ?? 0) >= 500;
      if (!mayHaveLanded) Object.assign(entry, before);
      else entry.unanswered = { until: before.unanswered?.until ?? 0, creates };
      if (creates && error.fault.status === 412) disown(entry);
    }
    throw error;
  }
  entry.unanswered = before.unanswered;
  entry.usable = false;
  entry.failure = undefined;
  if ("operation" in accepted) entry.operation = accepted.operation;
  else entry.writes = (entry.writes ?? 0) + 1;
  invalidateIndex(ledger);
  if (accepted.createReply) await noteCreateReply(visit, entry, accepted.createReply);
  return accepted;
}

/** Polls the entry's operation, if it has one. True once there is none. */
export async function operationIsOver({ arm }: Visit, entry: Entry): Promise<boolean> {
  const { operation } = entry;
  if (!operation) return true;
  if (!isReadable(operation)) {
    entry.operation = undefined;
    throw new ArmError({ code: "OperationUnreadable", message: "the stored operation is damaged" });
  }
  if ((entry.failures ?? 0) >= MAX_FAILED_POLLS && entry.failure) {
    entry.operation = undefined;
    return true;
  }
  const progress = await arm.poll(operation);
  entry.failure = undefined;
  if (progress.state === "running") {
    operation.pollAt = progress.pollAt;
    return false;
  }
  entry.operation = undefined;
  if (progress.state === "ended") {
    // A provider that answers 202 may check If-None-Match only afterwards.
    if (entry.justCreated && progress.error.fault.code === "PreconditionFailed") disown(entry);
    throw progress.error;
  }
  entry.writes = (entry.writes ?? 0) + 1;
  return true;
}

/**
 * Takes in what a read shows about a write that got no answer. True if that write may yet create
 * the resource, in which case it must be neither sent again nor given up.
 */
export function mayYetAppear(
  { context }: Visit,
  entry: Entry,
  actual: ArmBody | undefined,
): boolean {
  const { unanswered } = entry;
  const isOpen = unanswered !== undefined && context.clock.now() < unanswered.until;
  if (!actual) {
    if (isOpen && unanswered.creates) return true;
    Object.assign(entry, { made: false, guid: undefined, usable: false, facts: undefined });
    entry.justCreated = undefined;
  } else if (
    unanswered?.creates &&
    entry.sentAddress &&
    entry.sentAddress !== addressOf(entry, actual)
  ) {
    disown(entry);
  } else if (entry.justCreated) {
    entry.guid = guidOf(actual);
  }
  if (!isOpen && !(actual && unanswered?.creates)) entry.unanswered = undefined;
  return false;
}

/** Notes that the resource that exists is the one that we made or adopted. */
export function recognise(entry: Entry, actual: ArmBody): void {
  entry.made = true;
  entry.guid = guidOf(actual);
  entry.justCreated = undefined;
  entry.sentAddress = undefined;
  entry.companions = typeNamed(entry.type).companions?.(actual);
  if (entry.unanswered?.creates) entry.unanswered = undefined;
}

/** Someone is writing to the resource, or an unanswered write is outstanding: read it again soon. */
export function lookAgainSoon({ context }: Visit, entry: Entry): void {
  entry.failure = undefined;
  entry.notBefore = context.clock.now() + context.timing.poll;
}
