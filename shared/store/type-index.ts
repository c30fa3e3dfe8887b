import type { ObjectType } from "../model/provider-kinds.ts";
import { partsOf, tableKey } from "./keys.ts";
import { encodeRow } from "./row-format.ts";
import { allRows, type Table } from "./table.ts";

export const TYPES_PARTITION = tableKey("types");

/**
 * The kinds outside the table of kinds, and their versions, that objects have been stored in.
 * Nothing is taken out, so no entry can go missing in a race with a deletion.
 */
export class TypeIndex {
  private readonly recorded = new Set<string>();

  constructor(private readonly table: Table) {}

  async record(type: ObjectType): Promise<void> {
    const row = tableKey(type.group, type.kind, type.version);
    if (this.recorded.has(row)) return;
    await this.table.put(TYPES_PARTITION, { action: "upsert", row, fields: encodeRow({}) });
    this.recorded.add(row);
  }

  async list(): Promise<ObjectType[]> {
    const types: ObjectType[] = [];
    const query = { partition: TYPES_PARTITION, keysOnly: true, limit: 1000 };
    for await (const { row } of allRows(this.table, query)) {
      const [group = "", kind = "", version = ""] = partsOf(row);
      types.push({ group, kind, version });
    }
    return types;
  }
}
