import { checkDraft } from "../apply/drafts.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { review } from "../apply/review.ts";
import { store } from "../apply/store.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { connect } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { InputError } from "../manifests/diagnostic.ts";
import { driftWarnings } from "../render/conditions.ts";
import { renderResult } from "../render/network.ts";
import { openProgress } from "../render/progress.ts";
import type { Terminal } from "../terminal.ts";

export interface ApplyFlags extends ManifestFlags {
  kubeconfig?: string;
  wait?: boolean;
  timeout: number;
}

export async function apply(flags: ApplyFlags, terminal: Terminal): Promise<void> {
  const input = await loadDrafts(flags, terminal);
  const { client, writes } = await connect(flags.kubeconfig)
    .then(async (client) => ({ client, writes: await review(client, input) }))
    .catch((error: unknown) => {
      if (!(error instanceof CliError) || error instanceof InputError) throw error;
      // The files can be checked without a server, and both failures are worth knowing of.
      const problems = [...input.problems, ...input.drafts.flatMap((draft) => checkDraft(draft))];
      if (problems.length === 0) throw error;
      terminal.warn(error.message);
      throw new InputError(problems);
    });

  const applied = await store(client, writes, terminal);
  if (!flags.wait) return;
  const options = { timeout: flags.timeout, interval: 500, progress: openProgress(terminal) };
  const ready = await waitUntilReady(client, applied, options);
  for (const object of ready) terminal.print(renderResult(object, terminal.colors));
  for (const warning of driftWarnings(ready)) terminal.warn(warning);
}
