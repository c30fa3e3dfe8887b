import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { connectAndReview } from "../apply/review.ts";
import { store } from "../apply/store.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { printResults } from "../render/network.ts";
import { openProgress } from "../render/progress.ts";
import type { Terminal } from "../terminal.ts";

export interface ApplyFlags extends ManifestFlags {
  kubeconfig?: string;
  wait?: boolean;
  timeout: number;
}

export async function apply(flags: ApplyFlags, terminal: Terminal): Promise<void> {
  const input = await loadDrafts(flags, terminal);
  const { client, writes } = await connectAndReview(flags.kubeconfig, input, terminal);
  const applied = await store(client, writes, terminal);
  if (!flags.wait) return;
  const options = { timeout: flags.timeout, interval: 500, progress: openProgress(terminal) };
  printResults(await waitUntilReady(client, applied, options), terminal);
}
