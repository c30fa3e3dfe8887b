import { applyPatch } from "../../shared/model/admission/three-way.ts";
import { dependsOnOrder } from "../../shared/model/cluster-api/write-order.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { parsePath } from "../../shared/model/problem.ts";
import { IN_USE } from "../../shared/jobs/topology/rules/class-in-use.ts";
import { connect, type Address, type Client, type Written } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { CliError, ListedError } from "../errors.ts";
import { InputError, type Diagnostic } from "../manifests/diagnostic.ts";
import type { Terminal } from "../terminal.ts";
import { checkClusters } from "./cluster-check.ts";
import { checkDraft, labelOf, problemsAsNew, type Draft, type Drafts } from "./drafts.ts";
import { standaloneEdits, withStandalone, type StandaloneEdit } from "./standalone.ts";

/** The HTTP statuses that mean the object is invalid, rather than that the request failed. */
const REFUSALS = new Set([400, 413, 422]);

export interface Write {
  address: Address;
  live: StoredObject | undefined;
  /** The object to create, or the patch for the live one. */
  body: JsonObject;
  /** The change to its standalone annotation. */
  edit?: StandaloneEdit | undefined;
  /** Absent if only the standalone annotation of a stored object changes. */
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
    throw hasAnswered(error) ? error : withFileProblems(error, input);
  }
}

/** False if the failure kept the stored objects from being read. */
function hasAnswered(error: CliError): boolean {
  return error instanceof ListedError || (error instanceof ApiError && error.code === 403);
}

/** The files can be checked without a server, but an update may be valid only with the stored object. */
function withFileProblems(cause: CliError, input: Drafts): CliError {
  const problems = problemsAsNew(input);
  if (problems.length === 0) return cause;
  const { message, lines } = new InputError(problems);
  const heading = "The files were checked without the server, as if their objects were new:";
  return new ListedError(message, [`error: ${cause.message}`, heading, ...lines]);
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
    edits: writes.flatMap(({ edit }) => edit ?? []),
    warn: (message) => terminal?.warn(message),
  });
  return writes;
}

/** Works out every write and tries each as a dry run. */
async function dryRunAll(client: Client, { drafts, problems }: Drafts): Promise<Write[]> {
  const subjects = await Promise.all(
    drafts.map(async (draft) => ({ draft, live: await client.find(draft.address) })),
  );
  // Checked locally first, so that an object that was only partly parsed is never sent.
  const local = subjects.flatMap(({ draft, live }) => checkDraft(draft, live));
  if (problems.length + local.length > 0) throw new InputError([...problems, ...local]);

  const edits = await standaloneEdits(client, subjects);
  const unplaced = new Map(edits.map((edit) => [labelOf(edit.address), edit]));
  const inOrder = subjects.map(({ draft, live }): Write & { draft: Draft } => {
    const { address, manifest } = draft;
    const edit = unplaced.get(labelOf(address));
    unplaced.delete(labelOf(address));
    const body = withStandalone(applyPatch(manifest, live, address.kind), edit);
    return { address, live, body, edit, draft };
  });
  const refusals = await Promise.all(inOrder.map((write) => dryRunWrite(client, write)));
  // A class may drop a part that Clusters in the files stop using. checkClusters checks both edits.
  const clusters = inOrder.filter(({ address, live }) => live && address.kind.kind === "Cluster");
  const isClassInUse = ({ message }: Diagnostic): boolean =>
    clusters.length > 0 && message.includes(IN_USE);
  // So it does for an edit to an AKS cluster that another edit in the files may make sound.
  const mayPassLater = ({ message }: Diagnostic): boolean =>
    inOrder.length > 1 && dependsOnOrder(message);
  // Neither would have stopped the apply, so beside a real cause they would only mislead.
  const causes = refusals.flat().filter((each) => !isClassInUse(each) && !mayPassLater(each));
  if (causes.length > 0) throw new InputError(causes);

  const firstRefused = refusals.findIndex((each) => each.some(isClassInUse));
  const writes: Write[] =
    firstRefused < 0
      ? inOrder
      : [...new Set([...inOrder.slice(0, firstRefused), ...clusters, ...inOrder])];
  for (const edit of unplaced.values()) {
    const { address } = edit;
    writes.push({ address, edit, live: await client.get(address), body: withStandalone({}, edit) });
  }
  return writes;
}

export function send(client: Client, write: Write, { dryRun = false } = {}): Promise<Written> {
  const { address, live, body } = write;
  return live ? client.patch(address, body, { dryRun }) : client.create(address, body, { dryRun });
}

async function dryRunWrite(client: Client, write: Write & { draft: Draft }): Promise<Diagnostic[]> {
  try {
    await send(client, write, { dryRun: true });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError) || !REFUSALS.has(error.code)) throw error;
    const causes = error.causes.length > 0 ? error.causes : [{ field: "", message: error.message }];
    const { entry } = write.draft;
    return causes.map(({ field, message }) => entry.place({ path: parsePath(field), message }));
  }
}
