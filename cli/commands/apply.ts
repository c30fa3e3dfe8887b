import { applyFiles } from "../apply/apply-files.ts";
import { waitOptionsOf, type WaitFlags, type WaitOptions } from "../apply/follow.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { connectAndReview } from "../apply/review.ts";
import { waitForStartingStack } from "../client/starting-stack.ts";
import { setOptionsOf, type PruneFlags } from "../prune/flags.ts";
import { simulatorBehind } from "../simulator/connection.ts";
import { createMissingIdentities } from "../simulator/identities.ts";
import type { Terminal } from "../terminal.ts";

export interface ApplyFlags extends ManifestFlags, WaitFlags, PruneFlags {
  kubeconfig?: string;
  wait?: boolean;
  createIdentities?: boolean;
}

export async function apply(flags: ApplyFlags, terminal: Terminal): Promise<void> {
  const set = setOptionsOf(flags);
  const input = await loadDrafts(flags, terminal);
  await waitForStartingStack(flags.kubeconfig, terminal);
  const { client, writes } = await connectAndReview(flags.kubeconfig, input, terminal);
  const simulator = flags.createIdentities && (await simulatorBehind(flags.kubeconfig));
  if (simulator) await createMissingIdentities(simulator, client, writes, terminal);
  const wait = flags.wait ? (): WaitOptions => waitOptionsOf(flags, terminal) : undefined;
  await applyFiles(client, { input, writes }, { set, wait }, terminal);
}
