import type { ArmBody, CreateReply } from "../../client/arm.ts";
import { guidOf, hasOwnerTag } from "../decide.ts";
import { describeEntry, type Entry } from "../ledger/ledger.ts";
import { typeNamed } from "../../types/index.ts";
import type { Visit } from "../visit.ts";

/**
 * Notes whose a resource is, from the reply to its create. Azure ignores If-None-Match on a group,
 * and may on other types, so a 200 means that someone else made the resource a moment before.
 */
export async function noteCreateReply(
  { context }: Visit,
  entry: Entry,
  { status, body }: CreateReply,
): Promise<void> {
  if (status !== 200) {
    entry.guid = body && guidOf(body);
    entry.justCreated = entry.guid === undefined || undefined;
    return;
  }
  disown(entry);
  entry.overwritten = true;
  entry.standing = undefined;
  const message = `${describeEntry(entry)} was made by someone else just before Slipway's create, which Azure took as an update; it stays theirs, but its tags and settings may have been replaced`;
  context.record({ type: "Warning", reason: "Overwritten", message });
  // The owner tag is on it, so only this record tells it from ours.
  await context.saveCheckpoint();
}

/** Someone else's create came first. */
export function disown(entry: Entry): void {
  const unmade = { made: false, justCreated: undefined, unanswered: undefined };
  Object.assign(entry, { ...unmade, activity: undefined, change: undefined });
}

/** Takes the owner tag off what our create overwrote. True once a read shows that it is off. */
export async function ownerTagIsWithdrawn(
  { context, ledger, arm }: Visit,
  entry: Entry,
  actual: ArmBody | undefined,
): Promise<boolean> {
  if (!entry.overwritten) return true;
  if (!actual || !hasOwnerTag(ledger, actual)) {
    entry.overwritten = undefined;
    return true;
  }
  const others = Object.entries(actual.tags ?? {}).filter(
    ([name, value]) => !hasOwnerTag(ledger, { tags: { [name]: value } }),
  );
  await context.saveCheckpoint();
  await arm.write({
    method: "PATCH",
    id: entry.id,
    apiVersion: typeNamed(entry.type).apiVersion,
    body: { tags: Object.fromEntries(others) },
    ifMatch: actual.etag,
  });
  return false;
}

/** All that tells a child with no tags from another of its name: its ranges or its address. */
export function addressOf(entry: Entry, body: ArmBody | undefined): string | undefined {
  const type = typeNamed(entry.type);
  const address =
    type.child && !type.child.hasTags && body ? type.facts?.(body).address : undefined;
  return address?.toLowerCase().split(", ").toSorted().join(", ");
}
