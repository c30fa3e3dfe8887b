import { provisioningState, type ArmBody } from "../client/arm.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { textAt, withProperties } from "./diff/body.ts";
import { satisfies, toWire } from "./diff/compare.ts";
import type { Difference } from "./diff/difference.ts";
import { entryOf, parentIdOf, type Entry, type Ledger } from "./ledger/ledger.ts";
import { merge, type Merged } from "./diff/merge.ts";
import { attachmentsOf, partsOf } from "./diff/parts.ts";
import type { PlannedResource } from "./plan.ts";
import { isSkipped } from "./scheduling.ts";
import { typeNamed } from "../types/index.ts";

export type Decision =
  | { action: "create"; body: ArmBody; parts: string[] }
  | ({ action: "update" | "keep"; parts: string[] } & Merged)
  /** It is someone else's. `lacks` is what the cluster needs of it and does not find. */
  | { action: "use"; lacks: Difference[] }
  /** It is ours and beyond repair, so it is deleted, and then made again. */
  | { action: "discard"; changes: Difference[] }
  /** It does not exist, and is not ours to make. */
  | { action: "missing" }
  /** Something is being done to it. */
  | { action: "wait"; state: string };

/** What to do about one resource, given what Azure has. */
export function decide(
  ledger: Ledger,
  entry: Entry,
  resource: PlannedResource,
  actual: ArmBody | undefined,
): Decision {
  const { type } = resource;
  const desired = withoutSkipped(ledger, withKnownAddress(ledger, resource));
  const parts = partsOf(type, desired);
  // A group or VNet that was lent to us is its owner's to put back.
  const wasBorrowed = entry.claimed === "user" && type.shareable && !type.child;
  if (!actual && (resource.external || wasBorrowed)) return { action: "missing" };
  if (!actual) {
    const body = resource.createOnly ? withProperties(desired, resource.createOnly) : desired;
    return { action: "create", body: toWire(body), parts };
  }

  const state = provisioningState(actual);
  if (state === "Deleting") return { action: "wait", state };
  const ruin = type.ruin?.(actual);
  if (!isOurs(ledger, entry, actual)) {
    return { action: "use", lacks: ruin ? [ruin] : lacksOf(resource, desired, actual) };
  }
  if (isBusy(actual)) return { action: "wait", state };
  if (ruin) return { action: "discard", changes: [ruin] };

  // Azure cannot renumber a subnet with machines in it.
  const isOccupied = type.child !== undefined && (type.users?.(actual).length ?? 0) > 0;

  const merged = merge({
    type,
    desired,
    actual,
    applied: entry.parts,
    keepAddresses: !entry.addressed || isOccupied,
  });
  if (state !== "Succeeded") {
    merged.changes.push({ field: "provisioningState", from: state, to: "Succeeded" });
  }
  // A part that has to stay for now is still ours to remove later.
  const lingering = partsOf(type, merged.body).filter((part) => entry.parts.includes(part));
  const action = merged.changes.length > 0 ? "update" : "keep";
  return { action, parts: [...new Set([...parts, ...lingering])], ...merged };
}

export function isBusy(actual: ArmBody): boolean {
  return !["Succeeded", "Failed", "Canceled"].includes(provisioningState(actual));
}

/** Whether an existing resource is this cluster's. Claims then decide between objects. */
export function isOurs(ledger: Ledger, entry: Entry, actual: ArmBody): boolean {
  if (entry.external) return false;
  if (entry.handedOver) return true;
  const parentId = parentIdOf(entry);
  if (parentId && !typeNamed(entry.type).child?.hasTags) {
    if (entryOf(ledger, parentId)?.standing === "ours") return true;
    // With no tag and no GUID, only its address can tell it from a namesake that has replaced it.
    const address = entry.activity ? undefined : entry.facts?.address;
    const isAsWeLeftIt = !address || address === typeNamed(entry.type).facts?.(actual).address;
    return entry.made === true && isAsWeLeftIt;
  }
  if (hasOwnerTag(ledger, actual) || hasFormerOwnerTag(ledger, entry, actual)) return true;
  // Ours stays ours when someone strips its tags, but a namesake of it is not.
  return entry.made === true && !entry.unanswered?.creates && entry.guid === guidOf(actual);
}

export function hasOwnerTag({ ownerTag }: Pick<Ledger, "ownerTag">, { tags }: ArmBody): boolean {
  return Object.entries(tags ?? {}).some(
    ([name, value]) =>
      name.toLowerCase() === ownerTag?.name.toLowerCase() && value === ownerTag.value,
  );
}

/** We made it before another Cluster took the network over, and have yet to tag it again. */
export function hasFormerOwnerTag(ledger: Ledger, { made }: Entry, actual: ArmBody): boolean {
  const tags = made ? (ledger.formerOwnerTags ?? []) : [];
  return tags.some((ownerTag) => hasOwnerTag({ ownerTag }, actual));
}

export function guidOf(actual: ArmBody): string | undefined {
  // A private DNS zone has its own name for it.
  return textAt(actual, "properties.resourceGuid") ?? textAt(actual, "properties.internalId");
}

function lacksOf(
  { type, exact }: PlannedResource,
  desired: ArmBody,
  actual: ArmBody,
): Difference[] {
  if (type.usedAsFound && !exact) return [];
  if (type.essential) {
    return type.essential.flatMap((path) => {
      const field = path.replace("properties.", "");
      const [from, to] = [valueAt(actual, path), valueAt(desired, path)];
      return satisfies(from, to, field) ? [] : { field, from, to };
    });
  }
  const needed = { ...desired, tags: {} };
  return merge({ type, desired: needed, actual, applied: [], keepAddresses: false }).changes;
}

function withKnownAddress(ledger: Ledger, { desired, pointsAt }: PlannedResource): ArmBody {
  const address = pointsAt && entryOf(ledger, pointsAt.id)?.facts?.address;
  return address ? withProperties(desired, pointsAt.properties(address)) : desired;
}

/** Nothing can be attached that will not be made. */
function withoutSkipped(ledger: Ledger, desired: ArmBody): ArmBody {
  if (!desired.properties) return desired;
  const properties = { ...desired.properties };
  for (const [field, id] of attachmentsOf(desired)) {
    const target = entryOf(ledger, id);
    if (target && isSkipped(ledger, target)) delete properties[field];
  }
  return { ...desired, properties };
}
