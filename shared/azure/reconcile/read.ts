import type { Arm, ArmBody } from "../client/arm.ts";
import { groupIdOf, sameId } from "../client/resource-id.ts";
import { guidOf, hasFormerOwnerTag, hasOwnerTag } from "./decide.ts";
import { entriesOf, type Entry, type Ledger } from "./ledger/ledger.ts";
import { typeNamed } from "../types/index.ts";
import { resourceGroup } from "../types/resource-group.ts";

interface Reader {
  arm: Pick<Arm, "get">;
  ledger: Ledger;
}

/**
 * Reads a resource. A group has no GUID to tell it from a namesake, so one of ours that has lost
 * its tag stays ours only while it still holds something that we made.
 */
export async function read(reader: Reader, entry: Entry): Promise<ArmBody | undefined> {
  const actual = await get(reader, entry);
  const isInDoubt =
    entry.type === resourceGroup.name &&
    entry.made &&
    actual &&
    !hasOwnerTag(reader.ledger, actual) &&
    !hasFormerOwnerTag(reader.ledger, entry, actual);
  if (isInDoubt && !(await holdsOurs(reader, entry))) entry.made = false;
  return actual;
}

async function holdsOurs(reader: Reader, group: Entry): Promise<boolean> {
  for (const entry of entriesOf(reader.ledger)) {
    if (!entry.guid || !sameId(groupIdOf(entry.id), group.id)) continue;
    const actual = await get(reader, entry);
    if (actual && guidOf(actual) === entry.guid) return true;
  }
  return false;
}

function get({ arm }: Reader, { id, type }: Entry): Promise<ArmBody | undefined> {
  return arm.get({ id, apiVersion: typeNamed(type).apiVersion });
}
