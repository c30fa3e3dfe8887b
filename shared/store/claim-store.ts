import type { ObjectKey } from "../model/object.ts";
import { retryOnConflict } from "./errors.ts";
import { digest, tableKey } from "./keys.ts";
import type { ObjectStore } from "./object-store.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import { allRows, type Row, type Table } from "./table.ts";

export interface Holder {
  key: ObjectKey;
  uid: string;
}

export interface ClaimTarget {
  /** An ARM id, in any case. */
  id: string;
  /** Set when the resource is used but not owned. Uses under different names do not compete. */
  usedAs?: string | undefined;
}

export interface Claim extends ClaimTarget {
  holder: Holder;
  /** The rules, tags and other entries inside the resource that the holder put there. */
  parts: string[];
  /** On a group that is about to be deleted whole. Nothing new can be claimed in it. */
  deleting?: boolean | undefined;
}

export type Acquisition =
  | { granted: true; /** The `parts` of an abandoned claim. */ inherited: string[] }
  | { granted: false; rival: Claim };

/** Which object each Azure resource belongs to. A resource group's claims share a partition. */
export class ClaimStore {
  constructor(
    private readonly table: Table,
    private readonly objects: ObjectStore,
  ) {}

  /** The claim on a resource, unless its holder has gone without releasing it. */
  async get(target: ClaimTarget): Promise<Claim | undefined> {
    const claim = (await this.read(target))?.value;
    return claim && (await this.isHeld(claim)) ? claim : undefined;
  }

  async acquire(claim: Claim): Promise<Acquisition> {
    const result = await retryOnConflict(async (): Promise<Acquisition> => {
      const current = await this.read(claim);
      const isRival = current && current.value.holder.uid !== claim.holder.uid;
      if (isRival && (await this.isHeld(current.value))) {
        return { granted: false, rival: current.value };
      }
      const inherited = isRival ? current.value.parts : [];
      const parts = [...new Set([...inherited, ...claim.parts])];
      const [partition, row] = keysOf(claim);
      const fields = encodeRow({ ...claim, id: claim.id.toLowerCase(), parts });
      await this.table.put(partition, conditionalWrite(row, fields, current));
      return { granted: true, inherited };
    });
    if (!result.granted) return result;

    // A claim is written and then the mark is read; a deletion marks and then reads the claims.
    // Whichever order they meet in, at least one of the two sees the other.
    const group = (await this.read({ id: groupIdOf(claim.id) }))?.value;
    if (group?.deleting && group.holder.uid !== claim.holder.uid && (await this.isHeld(group))) {
      await this.release(claim, claim.holder.uid);
      return { granted: false, rival: group };
    }
    return result;
  }

  async release(target: ClaimTarget, uid: string): Promise<void> {
    await retryOnConflict(async () => {
      const current = await this.read(target);
      if (current?.value.holder.uid !== uid) return;
      await this.table.delete(...keysOf(target), current.etag);
    });
  }

  /** What other objects own or use in the resource group of this id. */
  async othersInGroup(id: string, uid: string): Promise<Claim[]> {
    const others: Claim[] = [];
    for await (const { claim, isHeld } of this.inGroup(id, uid)) {
      if (isHeld) others.push(claim);
    }
    return others;
  }

  /** Removes the claims in a group whose holders have gone. Readers already ignore them. */
  async dropAbandoned(groupId: string): Promise<void> {
    for await (const { row, isHeld } of this.inGroup(groupId)) {
      if (!isHeld) await this.table.delete(row.partition, row.row, row.etag);
    }
  }

  /** The claims in the resource group of this id. Each holder is read once, however many it has. */
  private async *inGroup(
    id: string,
    exceptUid?: string,
  ): AsyncGenerator<{ row: Row; claim: Claim; isHeld: boolean }> {
    const [partition] = keysOf({ id });
    const held = new Map<string, boolean>();
    for await (const row of allRows(this.table, { partition, limit: 1000 })) {
      const claim = decodeRow<Claim>(row).value;
      if (claim.holder.uid === exceptUid) continue;
      const isHeld = held.get(claim.holder.uid) ?? (await this.isHeld(claim));
      held.set(claim.holder.uid, isHeld);
      yield { row, claim, isHeld };
    }
  }

  private async read(target: ClaimTarget): Promise<Versioned<Claim> | undefined> {
    const row = await this.table.get(...keysOf(target));
    return row && decodeRow(row);
  }

  private async isHeld({ holder }: Claim): Promise<boolean> {
    return (await this.objects.get(holder.key))?.metadata.uid === holder.uid;
  }
}

/** `/subscriptions/S/resourceGroups/G`, from any id within it. */
function groupIdOf(id: string): string {
  return id.toLowerCase().split("/").slice(0, 5).join("/");
}

function keysOf({ id, usedAs }: ClaimTarget): [string, string] {
  // An ARM id, once escaped, can be longer than a key.
  const resource = digest(id.toLowerCase());
  const row = usedAs === undefined ? resource : tableKey(resource, digest(usedAs));
  return [tableKey("claims", groupIdOf(id)), row];
}
