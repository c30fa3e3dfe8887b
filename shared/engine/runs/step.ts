import type { ObjectKey, StoredObject } from "../../model/object.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import type { Work } from "../environment.ts";

/** One handling of a phase's message: the run's current position, and the rows read for it. */
export interface Step {
  key: ObjectKey;
  object: StoredObject;
  objectEtag: string;
  work: Work;
  row: RunRow;
  /** The same object as `row.run`. */
  run: Run;
  etag: string;
}

/** What it takes to end a run, which a wake-up may do outside any step. */
export type RunState = Omit<Step, "objectEtag">;
