import type { RunRow } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { withRun } from "./journal.ts";
import { runEnded } from "./observability.ts";
import { beginFullRun } from "./positions.ts";
import type { RunState } from "./step.ts";

/** Ends a run that an edit or an urgent wake-up has overtaken, and starts a full run in its place. */
export async function supersedeRun(environment: Environment, step: RunState): Promise<RunRow> {
  const { store, clock } = environment;
  const { key, row } = step;
  const journal = await store.journals.read(key);
  const next = beginFullRun(environment, { ...row, events: [] }, step, "Change");
  await store.commit(key, [
    store.runs.write(next, step),
    store.journals.write(withRun(journal?.value, step, "Superseded", clock.now()), journal),
  ]);
  runEnded(environment, step, "Superseded");
  return next;
}
