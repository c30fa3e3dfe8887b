import { ArmError } from "../client/arm-error.ts";
import type { Accepted, ArmBody, ArmWrite } from "../client/arm.ts";
import { isTooEarlyToPoll, laterLooks } from "./early-reads.ts";
import { addressOf } from "./ownership/identify.ts";
import {
  beginWrite,
  disown,
  dropOperation,
  markActionAccepted,
  markExisted,
  markPolled,
  markRead,
  markWriteAccepted,
  markWriteRefused,
  markWriteUnfinished,
  postpone,
} from "./ledger/transitions.ts";
import { noteCreateReply } from "./ownership/creates.ts";
import type { Entry } from "./ledger/entry.ts";
import { invalidateIndex } from "./ledger/ledger-index.ts";
import { isReadable } from "./ledger/stored-operation.ts";
import { apiVersionOf } from "./ledger/ledger.ts";
import { nextPollAt, SLOW_REREAD } from "./slow/polling.ts";
import { waitForAzure } from "./slow/waits.ts";
import type { Scope } from "./scope.ts";
import type { PlannedAction } from "./plan.ts";

/** After this many polls in a row have failed, reading the resource is the better way to know. */
const MAX_FAILED_POLLS = 5;

export type Write = Pick<ArmWrite, "method" | "body" | "ifMatch"> & {
  activity: NonNullable<Entry["activity"]>;
};

/** Sends a write, having first saved that it may have been sent. It never waits for the result. */
export async function send(
  scope: Scope,
  entry: Entry,
  { activity, ...write }: Write,
): Promise<Accepted> {
  const { context, ledger, types, arm } = scope;
  const type = types.get(entry.type);
  const before = { ...entry };
  const until = context.clock.now() + context.timing.settle;
  beginWrite(entry, { activity, until, sentAddress: addressOf(type, write.body) });
  await context.saveCheckpoint();

  let accepted: Accepted;
  try {
    const creates = activity === "Creating";
    const query = write.method === "DELETE" ? type.query?.delete : undefined;
    const address = { id: entry.id, apiVersion: apiVersionOf(types, entry), query };
    accepted = await arm.write({ ...write, creates, ...address, wantsReply: Boolean(type.slow) });
  } catch (error) {
    if (error instanceof ArmError && !error.fault.unanswered) {
      markWriteRefused(entry, before, error.fault.status);
      if (type.slow?.isConflict(error.fault)) throw waitForAzure();
    }
    throw error;
  }
  if (type.slow && "operation" in accepted) accepted.operation.startedAt = context.clock.now();
  if (activity === "Creating" && "operation" in accepted) {
    const { operation } = accepted;
    operation.looksAt = laterLooks(operation.pollAt, context.clock.now(), type.createTime);
  }
  markWriteAccepted(entry, before, accepted);
  invalidateIndex(ledger);
  if (accepted.createReply) await noteCreateReply(scope, entry, accepted.createReply);
  return accepted;
}

/** The first planned action that is not done yet. */
export function nextAction(
  entry: Entry,
  actual: ArmBody,
  actions: PlannedAction[] = [],
): PlannedAction | undefined {
  return actions
    .filter((action) => action.appliesTo?.(actual) ?? true)
    .find(({ name, token = "" }) => entry.posted?.[name] !== token);
}

/** POSTs an action. If it is long-running, `pollOperation` delivers its result. */
export async function post(scope: Scope, entry: Entry, action: PlannedAction): Promise<Accepted> {
  const { name, body, token = "" } = action;
  const apiVersion = apiVersionOf(scope.types, entry);
  await scope.context.saveCheckpoint();
  const id = `${entry.id}/${name}`;
  const accepted = await scope.arm.write({ method: "POST", id, apiVersion, body });
  if ("finished" in accepted) await action.onResult?.(accepted.finished);
  markActionAccepted(entry, { name, token }, accepted);
  invalidateIndex(scope.ledger);
  return "operation" in accepted ? accepted : { finished: undefined };
}

/** Polls the entry's operation, if it has one. True once there is none. */
export async function pollOperation(
  scope: Scope,
  entry: Entry,
  actions: PlannedAction[] = [],
): Promise<boolean> {
  const { context, arm, types } = scope;
  const { operation, posting } = entry;
  if (!operation) return true;
  if (!isReadable(operation)) {
    dropOperation(entry);
    throw new ArmError({ code: "OperationUnreadable", message: "the stored operation is damaged" });
  }
  if ((entry.failures ?? 0) >= MAX_FAILED_POLLS && entry.failure) {
    dropOperation(entry);
    return true;
  }
  if (await isTooEarlyToPoll(scope, entry)) return false;
  const progress = await arm.poll(operation);
  if (progress.state === "succeeded") {
    await actions.find(({ name }) => name === posting?.name)?.onResult?.(progress.result);
  }
  const usualTime = entry.activity && types.get(entry.type).slow?.usualTime[entry.activity];
  if (progress.state === "running" && usualTime && operation.startedAt !== undefined) {
    const paced = nextPollAt(operation.startedAt, usualTime, context.clock.now());
    progress.pollAt = Math.max(progress.pollAt, paced);
  }
  markPolled(entry, progress);
  if (progress.state === "succeeded" && types.get(entry.type).createdOnce) markExisted(entry);
  if (progress.state !== "ended") return progress.state === "succeeded";
  // A provider that answers 202 may check If-None-Match only afterwards.
  if (entry.justCreated && progress.error.fault.code === "PreconditionFailed") disown(entry);
  markWriteUnfinished(entry);
  const isPreempted = types.get(entry.type).slow?.isConflict(progress.error.fault);
  throw isPreempted ? waitForAzure() : progress.error;
}

/**
 * True if a create that got no answer may still take effect, in which case it must be neither sent
 * again nor given up. Otherwise records the read in the entry.
 */
export function mayYetAppear(
  { context, types }: Scope,
  entry: Entry,
  actual: ArmBody | undefined,
): boolean {
  const now = context.clock.now();
  if (!actual && entry.unanswered?.creates && now < entry.unanswered.until) return true;
  markRead(entry, types.get(entry.type), actual, now);
  return false;
}

/** For a resource that someone is writing to, or that has an unanswered write. */
export function readAgainSoon({ context, types }: Scope, entry: Entry): void {
  const least = types.get(entry.type).slow ? SLOW_REREAD : 0;
  postpone(entry, context.clock.now() + Math.max(context.timing.poll, least));
}
