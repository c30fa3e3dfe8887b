import { readdir } from "node:fs/promises";
import { problemsAsNew } from "../apply/drafts.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { review } from "../apply/review.ts";
import { store } from "../apply/store.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { Client } from "../client/client.ts";
import { httpsTransport } from "../client/transport.ts";
import { withStack, type StackFlags } from "../local-stack.ts";
import { InputError } from "../manifests/diagnostic.ts";
import { printResults } from "../render/network.ts";
import { openProgress } from "../render/progress.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";

export interface RunFlags extends ManifestFlags, StackFlags {
  timeout: number;
}

export async function run(flags: RunFlags, terminal: Terminal): Promise<void> {
  const input = await loadDrafts(flags, terminal);
  // An update may be valid only together with the stored object, and reading that needs the stack.
  if (input.problems.length > 0 || (await isEmpty(flags.data))) {
    const problems = problemsAsNew(input);
    if (problems.length > 0) throw new InputError(problems);
  }

  const { colors } = terminal;
  const simulated = flags.arm === "simulator";
  terminal.print([`Starting Slipway against ${simulated ? "simulated" : "real"} Azure...`]);
  await withStack(flags, async ({ endpoints: { api, token, ca } }, signal) => {
    const client = new Client(httpsTransport({ server: api, token, ca }, signal));
    const applied = await store(client, await review(client, input, terminal), terminal);
    const progress = openProgress(terminal);
    const options = { timeout: flags.timeout, interval: 200, progress, signal };
    printResults(await waitUntilReady(client, applied, options), terminal);
    if (simulated) {
      terminal.print(["", colors.yellow("Azure was simulated: nothing real was created.")]);
    }
    const kept = `The state is kept in ${printable(flags.data)}, for another run or for serve.`;
    terminal.print([colors.dim(kept)]);
  });
}

async function isEmpty(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch(() => []);
  return names.length === 0;
}
