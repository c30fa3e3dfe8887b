import { applyFiles } from "../../../cli/apply/apply-files.ts";
import { loadDrafts } from "../../../cli/apply/load.ts";
import { review } from "../../../cli/apply/review.ts";
import { Client } from "../../../cli/client/client.ts";
import { ApiError } from "../../../cli/client/transport.ts";
import { setOptionsOf, type PruneFlags } from "../../../cli/prune/flags.ts";
import { planPrune } from "../../../cli/prune/plan.ts";
import { World } from "../../support/world.ts";
import { fileOf, machineCommand } from "../machines.ts";
import { recordingTerminal } from "../terminal.ts";

export interface SetFlags extends PruneFlags {
  /** More files. */
  also?: string[];
  wait?: boolean;
  /** Runs before each request that is no dry run, such as `DELETE a`. */
  before?: (request: string) => unknown;
}

export function note(name: string, metadata: object = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ...metadata }, data: { a: "b" } };
}

function clientOf(world: World, before: SetFlags["before"]) {
  return new Client(async (method, path, sent) => {
    if (!path.includes("dryRun")) await before?.(`${method} ${path.split(/[/]/).at(-1)}`);
    const { status, body } = await world.api.request(method, path, sent);
    if (status >= 300) throw new ApiError(status, body.message, body.details?.causes);
    return { body, warnings: [] };
  });
}

async function load(objects: object[], { also = [], ...given }: SetFlags) {
  const { terminal, lines } = recordingTerminal();
  const flags = { applyset: "fleet", prune: true, ...given };
  const input = await loadDrafts({ ...flags, filename: [fileOf(objects), ...also] }, terminal);
  return { terminal, lines, input, set: setOptionsOf(flags) };
}

/** As `slipway apply --applyset fleet --prune`. Resolves with what it printed. */
export async function applySet(world: World, objects: object[], flags: SetFlags = {}) {
  const { terminal, lines, input, set } = await load(objects, flags);
  const paced = machineCommand(world);
  const client = flags.wait ? paced.client : clientOf(world, flags.before);
  const wait = flags.wait ? () => paced.wait : undefined;
  await applyFiles(client, { input, writes: await review(client, input) }, { set, wait }, terminal);
  return lines;
}

export async function planSet(world: World, objects: object[], flags: SetFlags = {}) {
  const { input, set } = await load(objects, flags);
  return (await planPrune(clientOf(world, flags.before), set!, input)).prune;
}

/** The lines of the refusal, and then its message. */
export async function refusalOf(applying: Promise<unknown>) {
  const error = await applying.then(
    () => Promise.reject(new Error("it was not refused")),
    (thrown) => thrown,
  );
  return [...(error.lines ?? []), error.message].join("\n");
}

/** The ConfigMaps with one-letter names, which leaves out the sets' records. */
export async function notesIn(world: World) {
  const { items } = (await world.api.request("GET", "/api/v1/configmaps")).body;
  return items.map(({ metadata }) => metadata.name).filter((name) => name.length === 1);
}

export async function worldWith(...objects: object[]) {
  const world = new World();
  await applySet(world, objects);
  return world;
}
