import type { ObjectKey, StoredObject } from "../../model/object.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import type { Work } from "../environment.ts";

/** A run's current position, with all that was read to take it. */
export interface Step {
  key: ObjectKey;
  object: StoredObject;
  work: Work;
  row: RunRow;
  /** The same object as `row.run`. */
  run: Run;
  etag: string;
}
