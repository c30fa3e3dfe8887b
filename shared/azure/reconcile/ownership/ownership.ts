import type { ArmBody } from "../../client/arm.ts";
import { isOurs } from "./identify.ts";
import { entriesOf, entryOf, parentIdOf, type Ledger } from "../ledger/ledger.ts";
import type { Entry } from "../ledger/entry.ts";
import { read } from "../read.ts";
import type { Scope } from "../scope.ts";

/** Whether the cluster has claimed a resource, and made or adopted it. */
export function isOwned(ledger: Ledger, id: string): boolean {
  const entry = entryOf(ledger, id);
  return entry?.claimed === "owner" && entry.made === true;
}

/** As `isOurs`, but reads the parent again for a child that belongs to the parent's owner. */
export async function isStillOurs(scope: Scope, entry: Entry, actual: ArmBody): Promise<boolean> {
  const { ledger, types } = scope;
  if (!isOurs(scope, entry, actual)) return false;
  const parent = entryOf(ledger, parentIdOf(entry) ?? "");
  if (parent?.standing !== "ours" || types.get(entry.type).child?.hasTags) return true;
  const body = await read(scope, parent);
  return !body || isOurs(scope, parent, body);
}

/** The ids that are neither this cluster's resources nor their companions. */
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
