import type { Arm, ArmBody } from "../../client/arm.ts";
import { groupIdOf } from "../../client/resource-id.ts";
import { listedChildren } from "../children.ts";
import { isOurs } from "../decide.ts";
import { entriesOf, entryOf, parentIdOf, type Entry, type Ledger } from "../ledger/ledger.ts";
import { isSkipped } from "../scheduling.ts";
import { read } from "../read.ts";
import { RESOURCE_TYPES, typeNamed } from "../../types/index.ts";

/** What Azure has for each entry that was worth reading. */
export type Readings = Map<Entry, ArmBody | undefined>;

/** Reads a whole network at once, and notes in the ledger whose each resource is. */
export async function readNetwork(ledger: Ledger, arm: Pick<Arm, "get">): Promise<Readings> {
  const readings: Readings = new Map();
  const children = new Map<string, ArmBody>();
  const entries = inTypeOrder(entriesOf(ledger));
  // Whether some are needed at all depends on whose the others are.
  const ordered = [
    ...entries.filter(({ neededBy }) => !neededBy),
    ...entries.filter(({ neededBy }) => neededBy).toReversed(),
  ];
  for (const entry of ordered) {
    if (isSkipped(ledger, entry)) continue;
    const actual = await readOne({ ledger, arm }, { readings, children }, entry);
    readings.set(entry, actual);
    listedChildren(entry.type, actual)?.forEach((child, id) => children.set(id, child));
    const isOursToBe = actual ? isOurs(ledger, entry, actual) : !entry.external;
    entry.standing = isOursToBe ? "ours" : "foreign";
  }
  return readings;
}

export function inTypeOrder<T extends Pick<Entry, "type">>(entries: T[]): T[] {
  const rank = ({ type }: T): number => RESOURCE_TYPES.indexOf(typeNamed(type));
  return entries.toSorted((a, b) => rank(a) - rank(b));
}

async function readOne(
  { ledger, arm }: { ledger: Ledger; arm: Pick<Arm, "get"> },
  { readings, children }: { readings: Readings; children: Map<string, ArmBody> },
  entry: Entry,
): Promise<ArmBody | undefined> {
  const { id, type } = entry;
  const { child } = typeNamed(type);
  const container = entryOf(ledger, parentIdOf(entry) ?? groupIdOf(id));
  if (container && readings.has(container)) {
    const body = readings.get(container);
    if (!body) return undefined;
    if (child?.list) return children.get(id.toLowerCase());
  }
  return read({ arm, ledger }, entry);
}
