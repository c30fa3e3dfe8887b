import type { ArmBody } from "../../client/arm.ts";
import { isOurs } from "../decide.ts";
import { entriesOf, entryOf, parentIdOf, type Entry, type Ledger } from "../ledger/ledger.ts";
import { read } from "../read.ts";
import { typeNamed } from "../../types/index.ts";
import type { Visit } from "../visit.ts";

/** Whether the cluster has claimed a resource, and made or adopted it. */
export function isOwned(ledger: Ledger, id: string): boolean {
  const entry = entryOf(ledger, id);
  return entry?.claimed === "owner" && entry.made === true;
}

/** As `isOurs`, but a child that is ours by its parent has that parent read again. */
export async function isStillOurs(visit: Visit, entry: Entry, actual: ArmBody): Promise<boolean> {
  const { ledger } = visit;
  if (!isOurs(ledger, entry, actual)) return false;
  const parent = entryOf(ledger, parentIdOf(entry) ?? "");
  if (parent?.standing !== "ours" || typeNamed(entry.type).child?.hasTags) return true;
  const body = await read(visit, parent);
  return !body || isOurs(ledger, parent, body);
}

/** Those ids that are neither this cluster's nor made by Azure for a resource that is. */
export function foreignAmong(ledger: Ledger, ids: string[]): string[] {
  const others = ids.filter((id) => !isOwned(ledger, id));
  if (others.length === 0) return [];
  const companions = new Set(
    entriesOf(ledger)
      .flatMap((entry) => (isOwned(ledger, entry.id) ? (entry.companions ?? []) : []))
      .map((id) => id.toLowerCase()),
  );
  return others.filter((id) => !companions.has(id.toLowerCase()));
}
