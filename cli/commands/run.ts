import { readdir } from "node:fs/promises";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { problemsAsNew } from "../apply/drafts.ts";
import { waitOptionsOf, type WaitFlags } from "../apply/follow.ts";
import { loadDrafts, type ManifestFlags } from "../apply/load.ts";
import { kubeconfigCommand, printResults } from "../apply/results.ts";
import { review } from "../apply/review.ts";
import { store } from "../apply/store.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { Client } from "../client/client.ts";
import { httpsTransport } from "../client/transport.ts";
import { withStack, type StackFlags } from "../local-stack.ts";
import { InputError } from "../manifests/diagnostic.ts";
import { printable } from "../render/text.ts";
import { simulatorAt } from "../simulator/connection.ts";
import { createMissingIdentities } from "../simulator/identities.ts";
import type { Terminal } from "../terminal.ts";

export interface RunFlags extends ManifestFlags, StackFlags, WaitFlags {
  createIdentities?: boolean;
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
  await withStack(flags, async ({ endpoints }, signal) => {
    const { api, token, ca } = endpoints;
    const send = httpsTransport({ server: api, token, ca }, signal);
    // The API's own cold start may be longer than a request's usual timeout.
    if (flags.coldStart) {
      await send("GET", "/version", undefined, { timeout: flags.coldStart / flags.speed + MINUTE });
    }
    const client = new Client(send);
    const writes = await review(client, input, terminal);
    const simulator = flags.createIdentities && simulatorAt(endpoints);
    if (simulator) await createMissingIdentities(simulator, client, writes, terminal);
    const applied = await store(client, writes, terminal);
    const options = { ...waitOptionsOf(flags, terminal), interval: 200, signal };
    const objects = await waitUntilReady(client, applied, options);
    await printResults(client, objects, terminal);
    if (simulated) {
      terminal.print(["", colors.yellow("Azure was simulated: nothing real was created.")]);
    }
    const kept = `The state is kept in ${printable(flags.data)}, for another run or for serve.`;
    terminal.print([colors.dim(kept)]);
    const command = kubeconfigCommand(objects);
    const serve = `slipway serve${flags.machines ? " --machines" : ""}`;
    if (command)
      terminal.print([colors.dim(`For kubectl, start "${serve}" on it, then "${command}".`)]);
  });
}

async function isEmpty(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch(() => []);
  return names.length === 0;
}
