import type { ObjectKey } from "../../model/object.ts";
import type { RunRow } from "../../store/rows.ts";
import type { SideRow } from "../../store/side-row.ts";

/** A lease on the run row. Each save needs the previous ETag, so a lost lease cannot write. */
export class Lease {
  private latest: Promise<{ etag: string }>;
  /** The row of the latest save, until that save begins. */
  private queued: RunRow | undefined;

  constructor(
    private readonly runs: SideRow<RunRow>,
    private readonly key: ObjectKey,
    etag: string,
  ) {
    this.latest = Promise.resolve({ etag });
  }

  /**
   * Saves are sent in order. After a failed save the ETag is unknown, so later saves fail too. A save
   * stores the row as it is when its turn comes, so callers that wait for the same turn share it.
   */
  async save(row: RunRow): Promise<void> {
    if (this.queued !== row) {
      this.queued = row;
      this.latest = this.latest.then((read) => {
        if (this.queued === row) this.queued = undefined;
        return this.runs.save(this.key, row, read);
      });
    }
    await this.latest;
  }
}
