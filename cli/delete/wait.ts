import { labelOf } from "../apply/drafts.ts";
import { follow, type WaitOptions } from "../apply/follow.ts";
import type { Client } from "../client/client.ts";
import { isNotFound } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import type { Progress } from "../render/progress.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { DeletionWatch } from "./deletion-watch.ts";
import type { Target } from "./read-targets.ts";

const LEFT_BEHIND = new Set(["Kept", "Orphaned"]);

/** Follows the targets and what they own until they have gone, and tells what stayed in Azure. */
export async function waitUntilGone(
  client: Client,
  targets: Target[],
  options: WaitOptions & { orphaned: boolean },
  terminal: Terminal,
): Promise<void> {
  const watches = watchesOf(client, targets, options.orphaned);
  const progress: Progress = {
    update(_, elapsed) {
      const begun = watches.filter((watch) => watch.begun);
      options.progress?.update(begun, elapsed);
    },
    close: () => options.progress?.close(),
  };
  try {
    await follow(watches, { ...options, progress });
  } finally {
    // A later command cannot name a deleted object, so report these even if another is stuck.
    const gone = watches.filter((watch) => watch.gone);
    const stayed = await Promise.all(gone.map((one) => leftBehind(client, one, terminal)));
    const lines = [...gone.map(({ address }) => `${labelOf(address)} is gone.`), ...stayed.flat()];
    if (lines.length > 0) terminal.print(["", ...lines.map(printable)]);
  }
}

function watchesOf(client: Client, targets: Target[], orphaned: boolean): DeletionWatch[] {
  const named = new Set(targets.map(({ address }) => labelOf(address)));
  const unnamed = new Map<string, DeletionWatch>();
  const watches = targets.map((target) => {
    const owner = new DeletionWatch(client, target, orphaned);
    for (const owned of target.owned) {
      const label = labelOf(owned.address);
      if (named.has(label)) continue;
      const watch = unnamed.get(label) ?? new DeletionWatch(client, owned, orphaned);
      watch.owners.push(owner);
      unnamed.set(label, watch);
    }
    return owner;
  });
  return [...watches, ...unnamed.values()];
}

async function leftBehind(
  client: Client,
  { address, uid }: DeletionWatch,
  terminal: Terminal,
): Promise<string[]> {
  const label = labelOf(address);
  const events = await client.events(address).catch((error: unknown) => {
    if (!(error instanceof CliError)) throw error;
    // An object that has gone and had no events is not found.
    if (!isNotFound(error)) terminal.warn(`cannot tell what ${label} left: ${error.message}`);
    return [];
  });
  return events
    .filter((event) => event.uid === uid && LEFT_BEHIND.has(event.reason))
    .map(({ reason, message }) => `${reason}: ${label}: ${message}`);
}
