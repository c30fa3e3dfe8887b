import { Option, type Command } from "commander";
import { systemClock } from "../../shared/runtime/clock.ts";
import { Client } from "../client/client.ts";
import { kubeconfigPath, readClusterKubeconfig, readKubeconfig } from "../client/kubeconfig.ts";
import { httpsTransport } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { kubeconfigOption, namespaceOption, parsePath, timeoutOption } from "../flags.ts";
import { Api } from "../import/api.ts";
import { discoverKinds, SLIPWAY_KINDS } from "../import/discovery.ts";
import { moveClusters, type Mode } from "../import/move.ts";
import { renderReport, summaryOf, type ClusterReport } from "../import/report.ts";
import { selectClusters } from "../import/select.ts";
import type { Sides } from "../import/sides.ts";
import { renderData } from "../render/list.ts";
import type { Terminal } from "../terminal.ts";

export interface ImportFlags {
  namespace?: string;
  selector?: string;
  all?: boolean;
  takeOver?: boolean;
  undo?: boolean;
  allowChanges?: boolean;
  controllersStopped?: boolean;
  output?: "json";
  timeout: number;
}

interface Flags extends ImportFlags {
  from: string;
  context?: string;
  kubeconfig?: string;
}

/** The two APIs, and the time. */
export type Connections = Pick<Sides, "source" | "slipway" | "sourceAuthority" | "clock">;

const NEXT_STEP: Record<Mode, string> = {
  observe:
    "Nothing was changed at the source or in Azure. To take a cluster over, name it and add --take-over.",
  "take-over": "Leave the source's objects paused. docs/moving-in.md says how to retire them.",
  undo: "Slipway keeps its copies, and only observes.",
};

export function addImportCommand(program: Command, terminal: Terminal): void {
  const namespace = namespaceOption();
  namespace.description = "the source's namespace (default: all)";
  program
    .command("import")
    .description("copy clusters from a management cluster, observe-only, or take them over")
    .argument("[names...]", "the Clusters (default: all)")
    .addOption(
      new Option("--from <kubeconfig>", "the management cluster")
        .argParser(parsePath)
        .makeOptionMandatory(),
    )
    .option("--context <name>", "in that kubeconfig (default: its current one)")
    .addOption(namespace)
    .option("-l, --selector <labels>", "only the Clusters with these labels")
    .addOption(
      new Option("--all", "every Cluster; --take-over and --undo need this, names or -l").conflicts(
        "selector",
      ),
    )
    .option("--take-over", "pause the source, and let Slipway run the clusters")
    .addOption(
      new Option("--undo", "stop Slipway, and hand the clusters back").conflicts("takeOver"),
    )
    .option(
      "--allow-changes",
      "go on even if the side that starts would change Azure; never replaces a VM",
    )
    .option(
      "--controllers-stopped",
      "you have stopped the source's controllers, so do not wait for them",
    )
    .addOption(new Option("-o, --output <format>", "instead of text").choices(["json"]))
    .addOption(timeoutOption("5m"))
    .addOption(kubeconfigOption())
    .action(async (names: string[], flags: Flags) => {
      checkSelection(names, flags);
      await importClusters(await connectBoth(flags), names, flags, terminal);
    });
}

export async function importClusters(
  connections: Connections,
  names: string[],
  flags: ImportFlags,
  terminal: Terminal,
): Promise<void> {
  const { namespace, selector, timeout, output } = flags;
  const mode = flags.undo ? "undo" : flags.takeOver ? "take-over" : "observe";
  const suspension = await new Client(connections.slipway.send).suspension();
  if (suspension) throw new CliError(suspension);
  const keys = await selectClusters(connections.source, { names, namespace, selector });
  const sides: Sides = {
    ...connections,
    timeout,
    allowsChanges: flags.allowChanges === true,
    areControllersStopped: flags.controllersStopped === true,
    progress: (text) => terminal.note(text),
  };
  const reports: ClusterReport[] = [];
  for await (const report of moveClusters(sides, keys, mode)) {
    reports.push(report);
    if (!output) terminal.print(renderReport(report, terminal.colors));
  }
  if (output) terminal.print([renderData({ clusters: reports }, output)]);

  const [first] = reports.filter(({ problems }) => problems.length > 0);
  if (!first) return terminal.note(`${summaryOf(reports)}. ${NEXT_STEP[mode]}`);
  const isHalfDone = mode !== "observe" && reports.some(({ outcome }) => outcome === "failed");
  const advice = isHalfDone
    ? ". Run the command again: if a move has begun, neither side runs that cluster until it ends"
    : "";
  throw new CliError(
    `Cluster ${first.namespace}/${first.name}: ${first.problems[0]} (${summaryOf(reports)})${advice}`,
  );
}

function checkSelection(names: string[], { all, selector, takeOver, undo }: Flags): void {
  if (all && names.length > 0) throw new CliError("name Clusters or pass --all, not both");
  if ((takeOver ?? undo) && names.length === 0 && !selector && !all) {
    throw new CliError(
      `${undo ? "--undo" : "--take-over"} needs the names of Clusters, -l or --all`,
    );
  }
}

async function connectBoth({ from, context, kubeconfig }: Flags): Promise<Connections> {
  const theirs = await readClusterKubeconfig(from, context);
  const ours = await readKubeconfig(kubeconfigPath(kubeconfig));
  if (theirs.server === ours.server) {
    throw new CliError(
      `${from} names this Slipway; --from takes the management cluster's kubeconfig`,
    );
  }
  const send = httpsTransport(theirs);
  return {
    source: new Api(theirs.server, await discoverKinds(send, theirs.server), send, systemClock),
    slipway: new Api(ours.server, SLIPWAY_KINDS, httpsTransport(ours), systemClock),
    sourceAuthority: theirs.ca,
    clock: systemClock,
  };
}
