import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import { INSTALLATION_PARTITION } from "./suspension.ts";
import type { Table } from "./table.ts";

const ROW = "warm-ups";

/** The times for which a warm-up has been sent, by function. A stored format. */
export type WarmUpSchedule = Record<string, number[]>;

/** One row for the whole installation, so that all its jobs share their warm-ups. */
export class WarmUpStore {
  constructor(private readonly table: Table) {}

  async read(): Promise<Versioned<WarmUpSchedule> | undefined> {
    const row = await this.table.get(INSTALLATION_PARTITION, ROW);
    return row && decodeRow(row);
  }

  async save(schedule: WarmUpSchedule, read: { etag: string } | undefined): Promise<void> {
    await this.table.put(INSTALLATION_PARTITION, conditionalWrite(ROW, encodeRow(schedule), read));
  }
}
