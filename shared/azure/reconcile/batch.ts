import { ArmError } from "../client/arm-error.ts";
import type { ArmBody } from "../client/arm.ts";
import { nameOf } from "../client/resource-id.ts";
import { groupBy } from "../../model/group-by.ts";
import { withProperties } from "./diff/body.ts";
import { childrenIn } from "./children.ts";
import { prepareWrite } from "./converge.ts";
import { isBusy, isOurs } from "./decide.ts";
import { ignoreExpected, isExpected } from "./failures.ts";
import { entryOf, parentIdOf, type Entry } from "./ledger/ledger.ts";
import { observe, type Subject } from "./observe.ts";
import { operationIsOver, send } from "./operations.ts";
import type { PlannedResource } from "./plan.ts";
import { isDue } from "./scheduling.ts";
import { read } from "./read.ts";
import { takeTurn } from "./turns.ts";
import type { Visit } from "./visit.ts";

// Azure takes one write at a time under a VNet, so 3,000 subnets would take 3,000 runs. One write
// of the VNet can carry them all. It is only a shortcut: what it fails to write is then written one
// at a time, which also finds the subnet that Azure objects to.

/** Fewer than this are written one at a time, so that an error names its subnet at once. */
const MIN_BATCH = 10;
/** Keeps the body well within ARM's 4 MB, and the claims within one phase. */
const MAX_BATCH = 500;

/** Writes children through their parent, where the parent is ours and many of them are due. */
export async function writeInBatches(visit: Visit, resources: PlannedResource[]): Promise<void> {
  const { context, ledger } = visit;
  const subjects = resources.flatMap((resource) => {
    const entry = resource.type.child?.batches && entryOf(ledger, resource.id);
    return entry ? { resource, entry } : [];
  });
  const due = subjects.filter(
    ({ entry }) =>
      // The read of the parent has shown that these need a write.
      entry.activity &&
      !(entry.writes ?? entry.operation ?? entry.unanswered) &&
      isDue(ledger, entry, context.clock.now()),
  );
  const byParent = groupBy(due, ({ entry }) => entryOf(ledger, parentIdOf(entry) ?? ""));
  for (const [parent, children] of byParent) {
    const mayWrite = parent.standing === "ours" && parent.checked && !parent.unanswered;
    if (!mayWrite || children.length < MIN_BATCH) continue;
    if (!takeTurn(visit, [parent])) return;
    await writeBatch(visit, parent, children.slice(0, MAX_BATCH)).catch(ignoreExpected);
  }
}

/** Polls a batch. True once it has ended, whether or not it succeeded. */
export async function batchIsOver(visit: Visit, parent: Entry): Promise<boolean> {
  const { writes } = parent;
  try {
    if (!(await operationIsOver(visit, parent))) return false;
  } catch (error) {
    if (parent.operation || !isExpected(error)) throw error;
  }
  // It counts as a write of each child, and not of the parent.
  parent.writes = writes;
  parent.isBatch = undefined;
  return true;
}

async function writeBatch(visit: Visit, parent: Entry, subjects: Subject[]): Promise<void> {
  const { context, ledger } = visit;
  const actual = await read(visit, parent);
  if (!actual || isBusy(actual) || !isOurs(ledger, parent, actual)) return;
  const list = subjects[0]?.resource.type.child?.list ?? "";
  const children = childrenIn(actual, list);
  const batch: { entry: Entry; creates: boolean }[] = [];
  for (const subject of subjects) {
    const { entry } = subject;
    const key = entry.id.toLowerCase();
    const found = children.get(key);
    const body = await bodyToWrite(visit, subject, found).catch(ignoreExpected);
    if (!body) continue;
    children.set(key, { name: nameOf(entry.id), ...body });
    batch.push({ entry, creates: !found });
  }
  if (batch.length === 0) return;

  const until = context.clock.now() + context.timing.settle;
  for (const { entry, creates } of batch) {
    Object.assign(entry, { made: true, writes: 1, unanswered: { until, creates } });
  }
  Object.assign(parent, { checked: false, isBatch: true });
  const body = withProperties(actual, {
    [list.replace("properties.", "")]: [...children.values()],
  });
  try {
    await send(visit, parent, { method: "PUT", body, ifMatch: actual.etag, activity: "Updating" });
    for (const { entry } of batch) Object.assign(entry, { unanswered: undefined, usable: false });
  } catch (error) {
    if (!(error instanceof ArmError) || parent.unanswered) throw error;
    // Azure wrote nothing. Unless it refused the content, the next run may try a batch again.
    const writes = error.isSevere ? 1 : undefined;
    for (const { entry, creates } of batch) {
      Object.assign(entry, { made: !creates, writes, unanswered: undefined });
    }
  }
}

async function bodyToWrite(
  visit: Visit,
  subject: Subject,
  actual: ArmBody | undefined,
): Promise<ArmBody | undefined> {
  const change = await observe(visit, subject, actual);
  if (!change || change.action === "discard") return undefined;
  await prepareWrite(visit, subject, change, actual);
  return change.body;
}
