import { groupBy } from "../../../model/group-by.ts";
import type { Entry } from "./entry.ts";
import type { Ledger } from "./ledger.ts";

/**
 * Lookups that would otherwise scan the ledger once for each entry. They return candidates, which
 * the caller checks again, so the index is only out of date once an entry, a prerequisite or an
 * operation has been added. Code that adds one calls `invalidateIndex`.
 */
class LedgerIndex {
  private readonly withOperation: Entry[];
  private byUsedId: Map<string, { entry: Entry }[]> | undefined;
  private readonly consumers = new Map<Entry, Set<Entry>>();

  constructor(private readonly entries: Ledger["entries"]) {
    this.withOperation = Object.values(entries).filter(({ operation }) => operation);
  }

  /** The entries that have an operation in flight. */
  writing(): Entry[] {
    return this.withOperation.filter((entry) => entry.operation && this.has(entry));
  }

  /** The first entry that refers to this one, or did, and that passes the test. */
  findUser({ id }: Entry, test: (user: Entry) => boolean): Entry | undefined {
    this.byUsedId ??= groupBy(
      Object.values(this.entries).flatMap((entry) =>
        usedIds(entry).map((used) => ({ entry, used })),
      ),
      ({ used }) => used.toLowerCase(),
    );
    const key = id.toLowerCase();
    const uses = (entry: Entry): boolean => usedIds(entry).some((u) => u.toLowerCase() === key);
    const candidates = this.byUsedId.get(key) ?? [];
    return candidates.find(({ entry }) => test(entry) && this.has(entry) && uses(entry))?.entry;
  }

  /** The entries that this one's `neededBy` names. */
  consumersOf(entry: Entry): ReadonlySet<Entry> {
    const found =
      this.consumers.get(entry) ??
      new Set((entry.neededBy ?? []).flatMap((id) => this.entries[id.toLowerCase()] ?? []));
    this.consumers.set(entry, found);
    return found;
  }

  private has(entry: Entry): boolean {
    return this.entries[entry.id.toLowerCase()] === entry;
  }
}

const indexes = new WeakMap<Ledger, LedgerIndex>();

export function indexOf(ledger: Ledger): LedgerIndex {
  const index = indexes.get(ledger) ?? new LedgerIndex(ledger.entries);
  indexes.set(ledger, index);
  return index;
}

export function invalidateIndex(ledger: Ledger): void {
  indexes.delete(ledger);
}

/** The ids that a resource refers to, by the plan or still in Azure. */
export function usedIds({ prerequisites, stillUses = [] }: Entry): string[] {
  return [...prerequisites, ...stillUses];
}
