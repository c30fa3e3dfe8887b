import type { ObjectKey } from "../../model/object.ts";
import type { RunRow } from "../../store/rows.ts";
import type { SideRow } from "../../store/side-row.ts";

/** A hold on the run row. Each save presents the last one's ETag, so a lost lease cannot write. */
export class Lease {
  private latest: Promise<{ etag: string }>;

  constructor(
    private readonly runs: SideRow<RunRow>,
    private readonly key: ObjectKey,
    etag: string,
  ) {
    this.latest = Promise.resolve({ etag });
  }

  /** Saves go out in turn. Once one has failed the ETag is unknown, and all later ones fail too. */
  async save(row: RunRow): Promise<void> {
    this.latest = this.latest.then((read) => this.runs.save(this.key, row, read));
    await this.latest;
  }
}
