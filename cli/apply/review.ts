import { applyPatch } from "../../shared/model/admission/three-way.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { parsePath } from "../../shared/model/problem.ts";
import { IN_USE } from "../../shared/jobs/topology/rules/class-in-use.ts";
import { connect, type Address, type Client, type Written } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { InputError, type Diagnostic } from "../manifests/diagnostic.ts";
import type { Terminal } from "../terminal.ts";
import { checkClusters } from "./cluster-check.ts";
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
  purpose: "apply" | "plan" = "apply",
): Promise<{ client: Client; writes: Write[] }> {
  try {
    const client = await connect(kubeconfig);
    const writes = purpose === "plan" ? dryRunAll(client, input) : review(client, input, terminal);
    return { client, writes: await writes };
  } catch (error) {
    if (!(error instanceof CliError) || error instanceof InputError) throw error;
    // The files can be checked without a server, and both failures are worth knowing of.
    const problems = problemsAsNew(input);
    if (problems.length === 0) throw error;
    terminal.warn(error.message);
    throw new InputError(problems);
  }
}

/** The writes to make. Throws unless all of them would succeed, and would break no cluster. */
export async function review(
  client: Client,
  input: Drafts,
  terminal?: Pick<Terminal, "warn">,
): Promise<Write[]> {
  const writes = await dryRunAll(client, input);
  await checkClusters(client, {
    drafts: input.drafts,
    markings: writes.flatMap(({ marking }) => marking ?? []),
    warn: (message) => terminal?.warn(message),
  });
  return writes;
}

/** Works out every write and tries each as a dry run. */
async function dryRunAll(client: Client, { drafts, problems }: Drafts): Promise<Write[]> {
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
  const inOrder: Write[] = planned.map(({ write }) => write);
  // The files may also take their Clusters off what a class drops. A plan judges the two together.
  const clusters = inOrder.filter(({ address, live }) => live && address.kind.kind === "Cluster");
  const mayBeLifted = ({ message }: Diagnostic): boolean =>
    clusters.length > 0 && message.includes(IN_USE);
  if (!refusals.flat().every(mayBeLifted)) throw new InputError(refusals.flat());

  const firstRefused = refusals.findIndex((each) => each.length > 0);
  const writes =
    firstRefused < 0
      ? inOrder
      : [...new Set([...inOrder.slice(0, firstRefused), ...clusters, ...inOrder])];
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
