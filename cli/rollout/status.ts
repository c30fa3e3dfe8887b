import type { StoredObject } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import { follow } from "../apply/follow.ts";
import type { Address, Client } from "../client/client.ts";
import { CliError, ListedError } from "../errors.ts";
import { renderData } from "../render/list.ts";
import { headlineOf, historyLines } from "../render/release.ts";
import type { Terminal } from "../terminal.ts";
import { ReleaseWatch } from "./release-watch.ts";
import { phaseOf, statusOf } from "./state.ts";
import { openView, renderRelease } from "./view.ts";

export interface StatusOptions {
  watch: boolean;
  json: boolean;
  /** Both in milliseconds. */
  timeout: number;
  interval: number;
}

/** Throws if the Rollout is Degraded when the command ends. */
export async function showStatus(
  client: Pick<Client, "get" | "find">,
  address: Address,
  { watch, json, ...timing }: StatusOptions,
  terminal: Terminal,
): Promise<void> {
  const release = new ReleaseWatch(client, address, await client.get(address));
  try {
    const progress = watch && !json ? openView(release, terminal) : undefined;
    await (watch ? follow([release], { ...timing, progress }) : release.poll());
  } finally {
    const data = { rollout: release.object, analysisRuns: release.runs };
    if (json) terminal.print([renderData(data, "json")]);
  }
  if (!watch && !json) terminal.print(renderRelease(release, terminal.colors));
  if (phaseOf(release.object) === "Degraded") throw degradedError(address, release.object);
}

function degradedError(address: Address, rollout: StoredObject): CliError {
  const { abort, history = [] } = statusOf(rollout);
  const entry = abort ? history.findLast(({ action }) => action === "Aborted") : undefined;
  const message = `${labelOf(address)} is ${headlineOf(rollout)}`;
  return new ListedError(message, entry ? historyLines(entry) : []);
}
