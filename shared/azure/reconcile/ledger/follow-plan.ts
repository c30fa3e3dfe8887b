import type { RunCause } from "../../../engine/pipeline.ts";
import { digest } from "../../../store/keys.ts";
import {
  addEntry,
  beginRun,
  cutSetbackShort,
  markPlanned,
  markRetained,
  outdateFailure,
  retire,
  retryNow,
} from "./transitions.ts";
import { entriesOf, entryOf, type Ledger, type OwnerTag, type TypedLedger } from "./ledger.ts";
import { groupIdOf } from "../../client/resource-id.ts";
import { invalidateIndex } from "./ledger-index.ts";
import { redact } from "../diff/secrets.ts";
import { CURRENT_REVISION } from "./revisions.ts";
import { isSettled, relevantEntries } from "../status/resource-conditions.ts";
import type { ResourcePlan } from "../plan.ts";

/** Begins a full run. Backoffs are cut short; Retry-After and operations are kept. */
export function refresh(ledger: Ledger, cause?: RunCause): void {
  if (cause?.isRequested) entriesOf(ledger).forEach(cutSetbackShort);
  if (ledger.current && relevantEntries(ledger).every(isSettled)) ledger.wasBuilt = true;
  ledger.isRepair = undefined;
  ledger.current = false;
  ledger.lookedOver = undefined;
  retryNow(ledger);
  entriesOf(ledger).forEach(beginRun);
}

/** An edit may have fixed what failed, so until their next attempt those resources only wait. */
export function followGeneration({ ledger, types }: TypedLedger, generation: number): void {
  if (ledger.generation === generation) return;
  ledger.generation = generation;
  for (const entry of entriesOf(ledger)) {
    if (entry.unconfirmed) outdateFailure(entry, types.describe(entry));
  }
}

/** Brings the entries into line with a plan. True if there are new entries, which must be saved. */
export function followPlan(ledger: Ledger, plan: ResourcePlan, uid: string): boolean {
  const unplanned = new Set(entriesOf(ledger));
  let grew = false;
  for (const resource of plan.resources) {
    const { type, id, desired, prerequisites, usedAs = uid } = resource;
    const known = entryOf(ledger, id);
    grew ||= !known;
    const fields = { id, type: type.name, prerequisites, usedAs, revision: CURRENT_REVISION };
    const entry = known ?? addEntry(ledger, fields);
    unplanned.delete(entry);
    // Even a digest would let a weak secret be guessed.
    markPlanned(entry, resource, digest(JSON.stringify(redact(type, desired))).slice(0, 16));
  }
  unplanned.forEach(retire);
  (plan.released ?? []).flatMap((id) => entryOf(ledger, id) ?? []).forEach(markRetained);
  invalidateIndex(ledger);
  const groups = plan.resources.map(({ id }) => groupIdOf(id).toLowerCase());
  ledger.groups = [...new Set([...(ledger.groups ?? []), ...groups])];
  followOwnerTag(ledger, plan.ownerTag);
  ledger.current = true;
  return grew;
}

function followOwnerTag(ledger: Ledger, tag: OwnerTag): void {
  const { ownerTag: former, formerOwnerTags = [] } = ledger;
  if (former && former.name !== tag.name) {
    const others = formerOwnerTags.filter(({ name }) => name !== former.name);
    ledger.formerOwnerTags = [...others, former];
  }
  ledger.ownerTag = tag;
}
