import { Option, type Command } from "commander";
import { lastRenderedOf } from "../../shared/jobs/topology/reconcile/cluster-objects.ts";
import { isMachinePool } from "../../shared/model/cluster-api/aks.ts";
import { isEnrolled } from "../../shared/model/cluster-api/enrolment.ts";
import {
  hasManagedReplicas,
  REPLICAS_MANAGED_BY,
} from "../../shared/model/cluster-api/machine-pool.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { labelOf } from "../apply/drafts.ts";
import { waitOptionsOf, type WaitFlags, type WaitOptions } from "../apply/follow.ts";
import { printResults } from "../apply/results.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { connect, type Address, type Client } from "../client/client.ts";
import { pauseOn } from "../cluster/shown.ts";
import { CliError } from "../errors.ts";
import { kubeconfigOption, namespaceOption, timeoutOption, wholeNumber } from "../flags.ts";
import { causeOf } from "../render/conditions.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { addressOf, type SelectionFlags } from "./selection.ts";

interface Flags extends SelectionFlags, WaitFlags {
  replicas: number;
  wait?: boolean;
}

export function addScaleCommand(program: Command, terminal: Terminal): void {
  const replicas = new Option("--replicas <number>", "how many there should be");
  program
    .command("scale")
    .description("set the replicas of a control plane, a MachineDeployment or a MachinePool")
    .argument("<kind>", "such as kcp, md or mp; KIND/NAME works too")
    .argument("[name]")
    .addOption(replicas.argParser(wholeNumber(0, 2 ** 31 - 1)).makeOptionMandatory())
    .addOption(new Option("--wait", "show progress until all is ready"))
    .addOption(timeoutOption("30m"))
    .addOption(namespaceOption())
    .addOption(kubeconfigOption())
    .action(async (word: string, name: string | undefined, flags: Flags) => {
      const address = await addressOf(word, name, flags);
      const wait = flags.wait ? waitOptionsOf(flags, terminal) : undefined;
      const client = await connect(flags.kubeconfig);
      await scale(client, address, { replicas: flags.replicas, wait }, terminal);
    });
}

export async function scale(
  client: Client,
  address: Address,
  { replicas, wait }: { replicas: number; wait?: WaitOptions | undefined },
  terminal: Terminal,
): Promise<void> {
  const label = labelOf(address);
  if (!address.kind.scale) throw new CliError(`${label} has no replicas to scale`);
  const live = await client.find(address);
  if (!live) throw new CliError(`${label} does not exist`);
  if (valueAt(lastRenderedOf(live), "spec.replicas") !== undefined) {
    throw new CliError(
      `${label} takes its replicas from Cluster ${clusterNameOf(live)}, which would set them back; change them in its spec.topology`,
    );
  }
  if (isMachinePool(live) && isEnrolled(live) && hasManagedReplicas(live)) {
    throw new CliError(
      `${label} takes its replicas from an autoscaler (${REPLICAS_MANAGED_BY}), which would set them back; edit the autoscaler's range, or switch it off`,
    );
  }
  const warnings = await client.scale(address, replicas);
  for (const warning of warnings) terminal.warn(warning);
  terminal.print([printable(`${label} scaled to ${replicas}`)]);
  const pause = await pauseOn(client, address, live);
  if (pause && !wait) terminal.warn(`${label} is paused, and may not act on it: ${causeOf(pause)}`);
  if (!wait) return;
  const scaled = { address, object: live, outcome: "configured" as const, warnings };
  await printResults(client, await waitUntilReady(client, [scaled], wait), terminal);
}
