import type { Client } from "../client/client.ts";
import type { SetOptions } from "../prune/flags.ts";
import { SetApply } from "../prune/set-apply.ts";
import type { Terminal } from "../terminal.ts";
import type { Drafts } from "./drafts.ts";
import type { WaitOptions } from "./follow.ts";
import { printResults } from "./results.ts";
import type { Write } from "./review.ts";
import { store } from "./store.ts";
import { waitUntilReady } from "./wait.ts";

export interface ApplyOptions {
  set?: SetOptions | undefined;
  /** Gives the options of each wait, as each has a progress display of its own. */
  wait?: (() => WaitOptions) | undefined;
}

/** Stores reviewed writes, waits, and prunes last: a replacement is ready before the old object goes. */
export async function applyFiles(
  client: Client,
  reviewed: { input: Drafts; writes: Write[] },
  { set, wait }: ApplyOptions,
  terminal: Terminal,
): Promise<void> {
  const begun = set && (await SetApply.begin(client, set, reviewed, terminal));
  const applied = await store(client, (begun ?? reviewed).writes, terminal);
  if (wait) await printResults(client, await waitUntilReady(client, applied, wait()), terminal);
  await begun?.setApply.finish(applied, wait?.());
}
