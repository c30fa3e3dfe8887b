import { planManifests } from "../../shared/api/plan.ts";
import { StatusError } from "../../shared/api/status.ts";
import { kindsFor } from "../../shared/kinds.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { offlinePlannerFor } from "../../shared/offline.ts";
import { problemsAsNew, type Drafts } from "../apply/drafts.ts";
import { explainStandalone, standaloneEdits } from "../apply/standalone.ts";
import { InputError } from "../manifests/diagnostic.ts";
import type { Terminal } from "../terminal.ts";
import { itemsFor, locateRefusal } from "./items.ts";

const EMPTY_SERVER = { find: async () => undefined, list: async () => [] };

/** Plans in this process, as if nothing existed yet. */
export async function planOffline(
  input: Drafts,
  terminal: Terminal,
  { machines = false } = {},
): Promise<Plan> {
  const problems = problemsAsNew(input);
  if (problems.length > 0) throw new InputError(problems);

  const { drafts } = input;
  const subjects = drafts.map((draft) => ({ draft, live: undefined }));
  const edits = await standaloneEdits(EMPTY_SERVER, subjects);
  terminal.note("Planning offline: this assumes an empty subscription, and zones 1 to 3.");
  for (const edit of edits) terminal.note(explainStandalone(edit, "would be"));
  try {
    return await planManifests(
      offlinePlannerFor({ machines }),
      kindsFor({ onByDefault: machines }),
      itemsFor(drafts, edits),
    );
  } catch (error) {
    if (!(error instanceof StatusError)) throw error;
    throw locateRefusal(drafts, error.message, error.details?.causes ?? []);
  }
}
