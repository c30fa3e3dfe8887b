import { withoutManagedFields } from "../model/field-management/tracked.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../model/object.ts";
import { DecryptionError, type Cipher } from "./cipher.ts";
import { TooLargeError } from "./errors.ts";
import { objectKeyOf, partitionOf, partitionPrefixOf, tableKey } from "./keys.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import { allRows, type Query, type Table, type Write } from "./table.ts";

export const OBJECT_ROW = "object";

type GroupKind = Pick<ObjectKey, "group" | "kind">;

export interface ListQuery {
  group: string;
  kind: string;
  /** Absent for every namespace. */
  namespace?: string | undefined;
  /** Needs a namespace. */
  namePrefix?: string | undefined;
  limit: number;
  /** A previous page's `next`. */
  from?: string | undefined;
}

export interface ListPage {
  /** Ordered by namespace and name. A page may be short, even empty, and still have a next. */
  items: StoredObject[];
  next: string | undefined;
}

/** The bodies of objects. Writes are returned, not made, so that they can join a transaction. */
export class ObjectStore {
  constructor(
    private readonly table: Table,
    private readonly cipher: Cipher,
    private readonly isSecret: (key: ObjectKey) => boolean,
  ) {}

  async read(key: ObjectKey): Promise<Versioned<StoredObject> | undefined> {
    const row = await this.table.get(partitionOf(key), OBJECT_ROW);
    return row && decodeRow(row, this.cipher);
  }

  async get(key: ObjectKey): Promise<StoredObject | undefined> {
    return (await this.read(key))?.value;
  }

  async list({ limit, from, namePrefix = "", ...scope }: ListQuery): Promise<ListPage> {
    const partitionPrefix = partitionPrefixOf(scope) + tableKey(namePrefix);
    const { rows, next } = await this.table.page({ partitionPrefix, row: OBJECT_ROW, limit, from });
    return { items: rows.map((row) => decodeRow<StoredObject>(row, this.cipher).value), next };
  }

  /** Every page of a list, each read only when it is asked for. */
  async *pages(query: Omit<ListQuery, "from">): AsyncGenerator<StoredObject[]> {
    let from: string | undefined;
    do {
      const page = await this.list({ ...query, from });
      yield page.items;
      from = page.next;
    } while (from !== undefined);
  }

  async *keys(kind: GroupKind): AsyncGenerator<ObjectKey> {
    const query = { ...rowsOf(kind), keysOnly: true, limit: 1000 };
    for await (const { partition } of allRows(this.table, query)) yield objectKeyOf(partition);
  }

  /** For each object of a kind, why it cannot be decrypted; undefined if it can. */
  async *decryptionProblems(kind: GroupKind): AsyncGenerator<string | undefined> {
    for await (const row of allRows(this.table, { ...rowsOf(kind), limit: 100 })) {
      try {
        decodeRow(row, this.cipher);
        yield undefined;
      } catch (error) {
        if (!(error instanceof DecryptionError)) throw error;
        yield error.message.replace(row.partition, describeKey(objectKeyOf(row.partition)));
      }
    }
  }

  /** Encrypts an object with the current key. False if it already is, or has gone. */
  async reseal(key: ObjectKey): Promise<boolean> {
    const row = await this.table.get(partitionOf(key), OBJECT_ROW);
    if (!row || row.fields["keyId"] === this.cipher.keyId) return false;
    const { value } = decodeRow<StoredObject>(row, this.cipher);
    await this.table.commit(partitionOf(key), [this.write(value, row)]);
    return true;
  }

  write(object: StoredObject, read: { etag: string } | undefined): Write {
    const key = keyOf(object);
    const sealing = this.isSecret(key)
      ? { cipher: this.cipher, place: partitionOf(key) }
      : undefined;
    try {
      return conditionalWrite(OBJECT_ROW, encodeRow(object, { sealing }), read);
    } catch (error) {
      if (!(error instanceof TooLargeError && object.metadata.managedFields)) throw error;
      // As in Kubernetes, tracking stops before it keeps a write or a status from being stored.
      return this.write(withoutManagedFields(object), read);
    }
  }

  /** The object that a transaction stores, if it stores one. */
  writtenBy(key: ObjectKey, writes: Write[]): StoredObject | undefined {
    const write = writes.find(({ row }) => row === OBJECT_ROW);
    if (!write || write.action === "delete") return undefined;
    const row = { ...write, partition: partitionOf(key), etag: "" };
    return decodeRow<StoredObject>(row, this.cipher).value;
  }

  erase(): Write {
    return { action: "delete", row: OBJECT_ROW };
  }
}

function rowsOf({ group, kind }: GroupKind): Pick<Query, "partitionPrefix" | "row"> {
  return { partitionPrefix: partitionPrefixOf({ group, kind }), row: OBJECT_ROW };
}

/** Rises with each write, and follows the clock so that a recreated object never repeats one. */
export function withNextVersion(object: StoredObject, now: number): StoredObject {
  const resourceVersion = String(Math.max(Number(object.metadata.resourceVersion) + 1, now));
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}
