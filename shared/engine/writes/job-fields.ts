import { isDeepStrictEqual } from "node:util";
import { TOPOLOGY_MANAGER, withClassOwner } from "../../model/field-management/class-fields.ts";
import { recordUpdate } from "../../model/field-management/update.ts";
import { LAST_RENDERED } from "../../model/annotations.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { findKind } from "../../model/kind.ts";
import { keyOf, type Manifest, type StoredObject } from "../../model/object.ts";
import { timestamp } from "../../runtime/clock.ts";
import type { Environment } from "../environment.ts";

type Setting = Pick<Environment, "kinds" | "clock">;

export interface JobWrite {
  manager: string;
  live: StoredObject | undefined;
  next: StoredObject;
}

/** The field manager of an object's runs, or of a phase that another job adds to them. */
export function managerOf({ kinds }: Setting, object: StoredObject, hostedPhase?: string): string {
  const { reconcile } = findKind(kinds, keyOf(object))?.job ?? {};
  return `slipway-${hostedPhase ?? reconcile?.name ?? object.kind.toLowerCase()}`;
}

/** `next`, with the owners that follow from a job's write of `manifest`. */
export function recordWrite(
  { kinds, clock }: Setting,
  { manager, live, next }: JobWrite,
  manifest: Manifest,
): StoredObject {
  const kind = findKind(kinds, keyOf(next));
  // Nobody else can write such a kind.
  if (!kind || kind.readOnly) return next;
  const time = timestamp(clock.now());
  // A manifest that was made from an earlier read, or another object, brings no owners along.
  const requested = { ...manifest, metadata: { ...manifest.metadata, managedFields: undefined } };
  const recorded = recordUpdate(kind, { live, requested, next }, { manager, time });
  return LAST_RENDERED in (next.metadata.annotations ?? {}) && manager === TOPOLOGY_MANAGER
    ? withClassOwner(kind, recorded, time)
    : recorded;
}

/** The same for a run's report. A status has no owner, so most reports record nothing. */
export function recordReport(
  setting: Setting,
  write: JobWrite & { live: StoredObject },
): StoredObject {
  const { live, next } = write;
  const isSame = (field: string): boolean => isDeepStrictEqual(live[field], next[field]);
  if (!live.metadata.managedFields || (isSame("spec") && isSame("metadata"))) return next;
  const spec = withoutDeepChanges(live["spec"], next["spec"]);
  return recordWrite(setting, write, { ...next, spec });
}

/**
 * What a run fills in deep inside a spec, such as a subnet's id, is nobody's, like a default. If the
 * job owned it, a user could no longer drop the map around it, nor change a list without a conflict.
 */
function withoutDeepChanges(before: unknown, after: unknown): unknown {
  if (!isJsonObject(before) || !isJsonObject(after)) return after;
  const fields = Object.entries(after).map(([name, field]) => {
    const was = before[name];
    return [name, isJsonObject(was) && isJsonObject(field) ? withScalarsOf(was, field) : field];
  });
  return Object.fromEntries(fields);
}

function withScalarsOf(map: JsonObject, other: JsonObject): JsonObject {
  const scalars = Object.entries(other).filter(([, value]) => typeof value !== "object");
  return { ...map, ...Object.fromEntries(scalars) };
}
