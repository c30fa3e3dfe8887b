// Table Storage seeks by key, where Azurite filters and sorts a whole table for each query. This
// chooses which rows Azurite looks at. Its own code still judges filters, pages, ETags and batches.
import type { Collection, MetadataStore, RowKeys } from "./azurite-internals.ts";
import { overlap, partitionRangeOf, type PartitionRange } from "./partition-range.ts";

export function seekByKey(store: MetadataStore): void {
  const { getEntityCollection, queryTableEntities } = store;
  const orders = new WeakMap<Collection, KeyOrder>();
  const orderOf = (collection: Collection): KeyOrder => {
    const order = orders.get(collection) ?? replaceIndexes(collection);
    orders.set(collection, order);
    return order;
  };

  store.getEntityCollection = (...table) => {
    const collection = getEntityCollection.apply(store, table);
    orderOf(collection);
    return collection;
  };

  store.queryTableEntities = async (...query) => {
    const [context, account, table, { filter }, nextPartitionKey] = query;
    const order = orderOf(store.getEntityCollection(account, table, context));
    const remaining = { first: store.decodeContinuationHeader(nextPartitionKey) };
    const chain = (): Scan => new Scan(order, overlap(partitionRangeOf(filter), remaining));
    const narrowed = Object.create(store, { getEntityCollection: { value: () => ({ chain }) } });
    return queryTableEntities.apply(narrowed, query);
  };
}

function replaceIndexes(collection: Collection): KeyOrder {
  const order = new KeyOrder(collection.data);
  // LokiJS renumbers the whole of each of its indexes whenever a row is replaced.
  collection.binaryIndices = {};
  collection.findOne = (keys) => order.find(keys) ?? null;
  collection.on("insert", (row) => order.put(row));
  collection.on("update", (row) => order.put(row));
  collection.on("delete", (row) => order.delete(row));
  return order;
}

/** A table's rows, by PartitionKey and then RowKey. */
class KeyOrder {
  private readonly rows: RowKeys[];

  constructor(rows: RowKeys[]) {
    this.rows = rows.toSorted(compare);
  }

  find(keys: RowKeys): RowKeys | undefined {
    const row = this.rows[this.seek(keys)];
    return row && compare(row, keys) === 0 ? row : undefined;
  }

  put(row: RowKeys): void {
    this.rows.splice(this.seek(row), this.find(row) ? 1 : 0, row);
  }

  delete(row: RowKeys): void {
    if (this.find(row)) this.rows.splice(this.seek(row), 1);
  }

  take(range: PartitionRange, limit: number, matches: (row: RowKeys) => boolean): RowKeys[] {
    const { first = "", last } = range;
    const taken: RowKeys[] = [];
    for (let at = this.seek({ PartitionKey: first, RowKey: "" }); taken.length < limit; at += 1) {
      const row = this.rows[at];
      if (!row || (last !== undefined && row.PartitionKey > last)) break;
      if (matches(row)) taken.push(row);
    }
    return taken;
  }

  /** Where the row with these keys is, or would go. */
  private seek(keys: RowKeys): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(this.rows[middle]!, keys) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** The LokiJS query that Azurite builds, answered in key order and only until the page is full. */
class Scan {
  private readonly conditions: ((row: RowKeys) => boolean)[] = [];
  private most = Infinity;

  constructor(
    private readonly order: KeyOrder,
    private readonly range: PartitionRange,
  ) {}

  where(condition: (row: RowKeys) => boolean): this {
    this.conditions.push(condition);
    return this;
  }

  /** Azurite asks for the order that the rows are already in. */
  sort(): this {
    return this;
  }

  limit(most: number): this {
    this.most = most;
    return this;
  }

  data(): RowKeys[] {
    const { order, range, most, conditions } = this;
    return order.take(range, most, (row) => conditions.every((holds) => holds(row)));
  }
}

function compare(a: RowKeys, b: RowKeys): number {
  if (a.PartitionKey !== b.PartitionKey) return a.PartitionKey < b.PartitionKey ? -1 : 1;
  if (a.RowKey !== b.RowKey) return a.RowKey < b.RowKey ? -1 : 1;
  return 0;
}
