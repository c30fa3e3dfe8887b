import { retryOnConflict } from "./errors.ts";
import { tableKey } from "./keys.ts";
import { conditionalWrite, decodeRow, encodeRow } from "./row-format.ts";
import type { Table } from "./table.ts";

/** ARM keeps its budgets per subscription and principal. */
export interface ThrottleScope {
  subscription: string;
  principal: string;
}

export interface Throttle {
  until: number;
  code: string;
  requestId?: string | undefined;
}

/** The deadlines that Azure's 429s set, shared by every worker and kept across restarts. */
export class ThrottleStore {
  constructor(private readonly table: Table) {}

  async read(scope: ThrottleScope): Promise<Throttle | undefined> {
    const row = await this.table.get(...keysOf(scope));
    return row && decodeRow<Throttle>(row).value;
  }

  /** A deadline only ever moves later. */
  async extend(scope: ThrottleScope, throttle: Throttle): Promise<void> {
    const [partition, name] = keysOf(scope);
    await retryOnConflict(async () => {
      const row = await this.table.get(partition, name);
      if (row && decodeRow<Throttle>(row).value.until >= throttle.until) return;
      await this.table.put(partition, conditionalWrite(name, encodeRow(throttle), row));
    });
  }
}

function keysOf({ subscription, principal }: ThrottleScope): [string, string] {
  return [tableKey("throttles", subscription.toLowerCase()), tableKey(principal.toLowerCase())];
}
