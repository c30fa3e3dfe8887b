import { InvalidArgumentError, Option, type Command } from "commander";
import { DEFAULT_NAMESPACE, isName } from "../../shared/model/admission/metadata.ts";
import { count } from "../../shared/model/doctor-check.ts";
import { describeKey, type ObjectKey } from "../../shared/model/object.ts";
import { previewResume, resumeCluster, suspendCluster } from "../backup/cluster-hold.ts";
import { restoreCluster } from "../backup/cluster-restore.ts";
import { pickCluster } from "../backup/cluster-rows.ts";
import { openExport } from "../backup/export-file.ts";
import { exportTo, type ExportOptions } from "../backup/export.ts";
import { PASSPHRASE_VARIABLE, readPassphrase } from "../backup/passphrase.ts";
import { restoreFrom } from "../backup/restore.ts";
import { ask, connectServer } from "../backup/server.ts";
import { kubeconfigPath } from "../client/kubeconfig.ts";
import { runChecks } from "../doctor/run-checks.ts";
import { renderChecks } from "../doctor/report.ts";
import { CliError } from "../errors.ts";
import { kubeconfigOption, namespaceOption, parseSubscription } from "../flags.ts";
import { renderData } from "../render/list.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";

interface ServerFlags {
  kubeconfig?: string;
}

/** Without `cluster`, a command is for the whole installation. */
interface ScopeFlags extends ServerFlags {
  cluster?: string;
  namespace?: string;
}

interface ResumeFlags extends ScopeFlags {
  dryRun?: boolean;
  force?: boolean;
}

interface DoctorFlags extends ServerFlags {
  identity?: string;
  namespace?: string;
  subscription?: string;
  output?: "json";
}

interface ExportFlags extends ScopeFlags, Omit<ExportOptions, "passphrase" | "cluster"> {
  passphraseFile?: string;
}

interface RestoreFlags extends ScopeFlags {
  passphraseFile?: string;
  check?: boolean;
  startOver?: boolean;
}

export function addOperationsCommands(program: Command, terminal: Terminal): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).addOption(kubeconfigOption());
  const scoped = (name: string, description: string): Command =>
    command(name, description)
      .option("--cluster <name>", "only this Cluster, while the others carry on", parseName)
      .addOption(namespaceOption('the namespace of --cluster (default: "default")'));
  const passphrase = (): Option =>
    new Option(
      "--passphrase-file <file>",
      `encrypts the Secrets (default: $${PASSPHRASE_VARIABLE})`,
    );

  command("doctor", "check the API, tables, queues and identities, and say how to fix each")
    .option("--identity <name>", "check this AzureClusterIdentity, used or not", parseName)
    .addOption(namespaceOption())
    .option("--subscription <id>", "check access to this subscription only", parseSubscription)
    .addOption(new Option("-o, --output <format>", "instead of text").choices(["json"]))
    .action((flags: DoctorFlags) => doctor(flags, terminal));

  scoped("export", "write everything that Slipway knows, or one cluster, to a file")
    .argument("<file>", "where to write it", parseFile)
    .addOption(passphrase())
    .option("--force", "replace the file, once the new export is complete")
    .option("--skip-unreadable", "leave out the Secrets that the server cannot decrypt")
    .action((path: string, flags: ExportFlags) => exportAll(path, flags, terminal));

  scoped("restore", "load a whole export into an empty Slipway, or one cluster into any, suspended")
    .argument("<file>", 'from "slipway export"', parseFile)
    .addOption(passphrase())
    .addOption(new Option("--check", "only check the file; use no server").conflicts("startOver"))
    .option("--start-over", "first erase an earlier restore that was never resumed")
    .action((path: string, flags: RestoreFlags) => restore(path, flags, terminal));

  scoped(
    "suspend",
    "stop all reconciling, and refuse all changes; or hold one cluster back",
  ).action((flags: ScopeFlags) => suspend(flags, terminal));
  scoped("resume", "carry on after suspend or restore")
    .option("--dry-run", "with --cluster: show what Slipway would then do, and change nothing")
    .option(
      "--force",
      "with --cluster: even if it was exported, is being deleted, or leaves a sharer behind",
    )
    .action((flags: ResumeFlags) => resume(flags, terminal));
}

async function doctor(flags: DoctorFlags, terminal: Terminal): Promise<void> {
  const { identity: name, namespace = DEFAULT_NAMESPACE, subscription } = flags;
  const identity = name === undefined ? undefined : { namespace, name };
  const checks = await runChecks(kubeconfigPath(flags.kubeconfig), { identity, subscription });
  const healthy = checks.every(({ result }) => result !== "failed");
  terminal.print(
    flags.output
      ? [renderData({ healthy, checks }, "json")]
      : renderChecks(checks, terminal.colors),
  );
  if (!healthy) process.exitCode = 1;
}

async function exportAll(path: string, flags: ExportFlags, terminal: Terminal): Promise<void> {
  const cluster = clusterIn(flags);
  const passphrase = await readPassphrase(flags.passphraseFile);
  const server = await connectServer(flags.kubeconfig);
  const exported = await exportTo(server, path, { ...flags, passphrase, cluster });
  for (const secret of exported.skipped) terminal.warn(`${secret} is left out; apply it again`);
  const subject = cluster ? `${describeKey(cluster)}: ` : "";
  terminal.print([printable(`Exported ${subject}${contentsOf(exported)}, to ${path}.`)]);
}

async function restore(path: string, flags: RestoreFlags, terminal: Terminal): Promise<void> {
  const named = clusterIn(flags);
  const file = await openExport(path, await readPassphrase(flags.passphraseFile));
  const cluster = named ?? (file.cluster && clusterKey(file.cluster));
  if (cluster && flags.startOver) {
    throw new CliError("--start-over erases a whole installation, so it is not for one cluster");
  }
  const picked = cluster && (await pickCluster(file.read(), cluster, path));
  const contents = `${contentsOf(file)} at ${file.createdAt}`;
  if (flags.check) {
    const share =
      picked && ` ${count(picked.own.length, "object")} belong to ${describeKey(cluster)}.`;
    return terminal.print([printable(`${path} is intact: ${contents}.${share ?? ""}`)]);
  }

  const server = await connectServer(flags.kubeconfig);
  if (picked) return restoreCluster(server, file, picked, terminal);
  const note = (text: string): void => terminal.note(text);
  await restoreFrom(server, file, { startOver: flags.startOver, note });
  terminal.print([printable(`Restored ${contents}.`)]);
  if (!file.frozen)
    terminal.warn("resuming undoes any edit since; apply the latest manifests then");
  note(
    'Nothing is reconciled yet. Once the other Slipway is suspended or gone, run "slipway resume".',
  );
}

async function suspend(flags: ScopeFlags, terminal: Terminal): Promise<void> {
  const cluster = clusterIn(flags);
  const server = await connectServer(flags.kubeconfig);
  if (cluster) return suspendCluster(server, cluster, terminal);
  const { wait } = await ask<{ wait: number }>(server, "POST", "/suspend");
  if (wait > 0) terminal.note(`Waiting ${Math.ceil(wait / 1000)}s for every worker to stop.`);
  await server.sleep(wait);
  terminal.print(['Suspended. Nothing changes until "slipway resume".']);
}

async function resume(flags: ResumeFlags, terminal: Terminal): Promise<void> {
  const cluster = clusterIn(flags);
  if (!cluster && (flags.dryRun || flags.force)) {
    throw new CliError(`${flags.dryRun ? "--dry-run" : "--force"} needs --cluster NAME`);
  }
  const server = await connectServer(flags.kubeconfig);
  if (cluster && flags.dryRun) return previewResume(server, cluster, terminal);
  if (cluster) return resumeCluster(server, cluster, flags, terminal);
  const { resumed } = await ask<{ resumed: boolean }>(server, "POST", "/resume");
  terminal.print([resumed ? "Resumed." : "It was not suspended."]);
}

function clusterIn({ cluster: name, namespace }: ScopeFlags): ObjectKey | undefined {
  if (name) return clusterKey({ name, namespace: namespace ?? DEFAULT_NAMESPACE });
  if (!namespace) return undefined;
  throw new CliError("-n needs --cluster NAME; without that, this is for the whole installation");
}

function clusterKey({ namespace, name }: Pick<ObjectKey, "namespace" | "name">): ObjectKey {
  return { group: "cluster.x-k8s.io", kind: "Cluster", namespace, name };
}

function contentsOf(file: { objects: number; rows: number; frozen: boolean }): string {
  const state = file.frozen ? "suspended" : "running";
  return `${count(file.objects, "object")} in ${count(file.rows, "row")}, read while ${state}`;
}

function parseName(text: string): string {
  if (isName(text)) return text;
  throw new InvalidArgumentError("Use the name alone, and -n for its namespace.");
}

function parseFile(text: string): string {
  if (text && text !== "-") return text;
  throw new InvalidArgumentError("Name a file.");
}
