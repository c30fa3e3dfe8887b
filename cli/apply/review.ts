import { applyPatch } from "../../shared/api/three-way.ts";
import type { JsonObject } from "../../shared/objects/merge-patch.ts";
import type { StoredObject } from "../../shared/objects/object.ts";
import { parsePath } from "../../shared/objects/problem.ts";
import { connect, type Address, type Client, type Written } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { InputError, type Diagnostic } from "../manifests/diagnostic.ts";
import type { Terminal } from "../terminal.ts";
import { checkDraft, labelOf, problemsAsNew, type Draft, type Drafts } from "./drafts.ts";
import { markingsFor, withMarking, type Marking } from "./standalone.ts";

/** The statuses with which the API finds fault with an object, not with the request for it. */
const REFUSALS = new Set([400, 413, 422]);

export interface Write {
  address: Address;
  live: StoredObject | undefined;
  /** The object to create, or the patch for the live one. */
  body: JsonObject;
  marking?: Marking | undefined;
  /** Absent for a stored object that is only marked. */
  draft?: Draft;
}

export async function connectAndReview(
  kubeconfig: string | undefined,
  input: Drafts,
  terminal: Terminal,
): Promise<{ client: Client; writes: Write[] }> {
  try {
    const client = await connect(kubeconfig);
    return { client, writes: await review(client, input) };
  } catch (error) {
    if (!(error instanceof CliError) || error instanceof InputError) throw error;
    // The files can be checked without a server, and both failures are worth knowing of.
    const problems = problemsAsNew(input);
    if (problems.length === 0) throw error;
    terminal.warn(error.message);
    throw new InputError(problems);
  }
}

/** Works out every write and tries each as a dry run. Throws unless all of them would succeed. */
export async function review(client: Client, { drafts, problems }: Drafts): Promise<Write[]> {
  const subjects = await Promise.all(
    drafts.map(async (draft) => ({ draft, live: await client.find(draft.address) })),
  );
  // Checked here first: what the reader could only half make out is not for sending anywhere.
  const local = subjects.flatMap(({ draft, live }) => checkDraft(draft, live));
  if (problems.length + local.length > 0) throw new InputError([...problems, ...local]);

  const markings = await markingsFor(client, subjects);
  const unplaced = new Map(markings.map((marking) => [labelOf(marking.address), marking]));
  const planned = subjects.map(({ draft, live }) => {
    const marking = unplaced.get(labelOf(draft.address));
    unplaced.delete(labelOf(draft.address));
    const patch = applyPatch(draft.manifest, live, draft.address.kind);
    const body = marking ? withMarking(patch, marking) : patch;
    return { draft, write: { address: draft.address, live, body, marking, draft } };
  });
  const refusals = await Promise.all(
    planned.map(({ draft, write }) => tryOut(client, draft, write)),
  );
  if (refusals.flat().length > 0) throw new InputError(refusals.flat());

  const writes: Write[] = planned.map(({ write }) => write);
  for (const marking of unplaced.values()) {
    const { address } = marking;
    writes.push({
      address,
      marking,
      live: await client.get(address),
      body: withMarking({}, marking),
    });
  }
  return writes;
}

export function send(client: Client, write: Write, { dryRun = false } = {}): Promise<Written> {
  const { address, live, body } = write;
  return live ? client.patch(address, body, { dryRun }) : client.create(address, body, { dryRun });
}

async function tryOut(client: Client, { entry }: Draft, write: Write): Promise<Diagnostic[]> {
  try {
    await send(client, write, { dryRun: true });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError) || !REFUSALS.has(error.code)) throw error;
    const causes = error.causes.length > 0 ? error.causes : [{ field: "", message: error.message }];
    return causes.map(({ field, message }) => entry.place({ path: parsePath(field), message }));
  }
}
