import { describeKey, type ObjectKey } from "../../shared/model/object.ts";
import type { Resumed } from "../../shared/operations/cluster-suspension.ts";
import { unlessNotFound } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { planStored } from "../plan/stored.ts";
import { renderPlan } from "../render/plan.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { ask, requireRoute, type Server } from "./server.ts";

/** In milliseconds. It outlasts a run, and the server's limit on a plan. */
const PATIENCE = 15 * 60_000;

export function resumeCommand({ namespace, name }: ObjectKey): string {
  return `slipway resume --cluster ${name} -n ${namespace}`;
}

/** Returns once no work on the cluster is under way. */
export async function suspendCluster(
  server: Server,
  key: ObjectKey,
  terminal: Terminal,
): Promise<void> {
  const { namespace, name } = key;
  for (let waited = 0; ;) {
    const request = ask<{ wait: number }>(server, "POST", "/cluster/suspend", { namespace, name });
    const { wait } = await requireRoute(request, "suspend one cluster");
    if (wait === 0) break;
    if (waited > PATIENCE) {
      throw new CliError(
        `${describeKey(key)} is paused, but its last run has not ended; see "slipway doctor", and run this again`,
      );
    }
    if (waited === 0)
      terminal.note(`Waiting ${Math.ceil(wait / 1000)}s for all work on it to stop.`);
    await server.sleep(wait);
    waited += wait;
  }
  terminal.print([printable(`${describeKey(key)} is suspended until "${resumeCommand(key)}".`)]);
}

/** The last release has no such route, and suspends no single cluster either. */
export async function markExported(server: Server, { namespace, name }: ObjectKey): Promise<void> {
  await unlessNotFound(ask(server, "POST", "/cluster/exported", { namespace, name }));
}

export async function resumeCluster(
  server: Server,
  key: ObjectKey,
  { force }: { force?: boolean },
  terminal: Terminal,
): Promise<void> {
  const { namespace, name } = key;
  const request = ask<Resumed>(server, "POST", "/cluster/resume", { namespace, name, force });
  const { resumed, isPaused } = await requireRoute(request, "resume one cluster");
  const label = describeKey(key);
  terminal.print([printable(resumed ? `${label} is resumed.` : `${label} was not suspended.`)]);
  if (isPaused) terminal.warn(`${label} is still paused, by spec.paused or its annotation`);
}

export async function previewResume(
  server: Server,
  key: ObjectKey,
  terminal: Terminal,
): Promise<void> {
  const plan = await planStored(server, [key], { timeout: PATIENCE, resumed: true });
  terminal.print(renderPlan(plan, terminal.colors));
}
