import type { ArmBody } from "../../client/arm.ts";
import { groupIdOf } from "../../client/resource-id.ts";
import { isOurs } from "../ownership/identify.ts";
import { entriesOf, entryOf, parentIdOf, type Ledger } from "../ledger/ledger.ts";
import { followPlan } from "../ledger/follow-plan.ts";
import type { ResourcePlan } from "../plan.ts";
import type { Entry } from "../ledger/entry.ts";
import { isSkipped } from "../scheduling.ts";
import { read, type Reader } from "../read.ts";
import { assume } from "../ledger/transitions.ts";
import { childrenIn } from "../diff/body.ts";

/** What Azure has for each entry that was worth reading. */
export type Readings = Map<Entry, ArmBody | undefined>;

/** A copy of the ledger that follows the plan, and knows whose each resource is. It only reads. */
export async function surveyed(reader: Reader, plan: ResourcePlan, uid: string): Promise<Ledger> {
  const ledger = structuredClone(reader.ledger);
  followPlan(ledger, plan, uid);
  await readEntries({ ...reader, ledger });
  return ledger;
}

/** Reads every resource, and notes in the ledger whose each resource is. */
export async function readEntries(scope: Reader): Promise<Readings> {
  const { ledger, types } = scope;
  const readings: Readings = new Map();
  const children = new Map<string, ArmBody>();
  const readOne = async (entry: Entry): Promise<ArmBody | undefined> => {
    const container = entryOf(ledger, parentIdOf(entry) ?? groupIdOf(entry.id));
    if (container && readings.has(container)) {
      if (!readings.get(container)) return undefined;
      // The list lacks whatever the parent's API version does not know.
      const isListed = (entry.apiVersion ?? container.apiVersion) === container.apiVersion;
      if (types.get(entry.type).child?.list && isListed)
        return children.get(entry.id.toLowerCase());
    }
    return read(scope, entry);
  };
  const entries = types.sort(entriesOf(ledger));
  // An entry with `neededBy` comes after the entries whose ownership decides whether it is needed.
  const ordered = [
    ...entries.filter(({ neededBy }) => !neededBy),
    ...entries.filter(({ neededBy }) => neededBy).toReversed(),
  ];
  for (const entry of ordered) {
    if (isSkipped(ledger, entry)) continue;
    const actual = await readOne(entry);
    readings.set(entry, actual);
    childrenIn(actual, types.listedIn(entry.type)).forEach((child, id) => children.set(id, child));
    const isOursToBe = actual ? isOurs(scope, entry, actual) : !entry.external;
    assume(entry, { standing: isOursToBe ? "ours" : "foreign" });
  }
  return readings;
}
