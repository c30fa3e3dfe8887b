import { setTimeout as sleep } from "node:timers/promises";
import { InvalidArgumentError, Option, type Command } from "commander";
import { DEFAULT_NAMESPACE, isName } from "../../shared/model/admission/metadata.ts";
import { count } from "../../shared/model/doctor-check.ts";
import { openExport } from "../backup/export-file.ts";
import { exportTo, type ExportOptions } from "../backup/export.ts";
import { PASSPHRASE_VARIABLE, readPassphrase } from "../backup/passphrase.ts";
import { restoreFrom } from "../backup/restore.ts";
import { ask, type Server } from "../backup/server.ts";
import { kubeconfigPath, readKubeconfig } from "../client/kubeconfig.ts";
import { httpsTransport } from "../client/transport.ts";
import { runChecks } from "../doctor/run-checks.ts";
import { renderChecks } from "../doctor/report.ts";
import { kubeconfigOption, namespaceOption, parseSubscription } from "../flags.ts";
import { renderData } from "../render/list.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";

interface ServerFlags {
  kubeconfig?: string;
}

interface DoctorFlags extends ServerFlags {
  identity?: string;
  namespace?: string;
  subscription?: string;
  output?: "json";
}

interface ExportFlags extends ServerFlags, Omit<ExportOptions, "passphrase"> {
  passphraseFile?: string;
}

interface RestoreFlags extends ServerFlags {
  passphraseFile?: string;
  check?: boolean;
  startOver?: boolean;
}

export function addOperationsCommands(program: Command, terminal: Terminal): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).addOption(kubeconfigOption());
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

  command("export", "write everything that Slipway knows to a file")
    .argument("<file>", "where to write it", parseFile)
    .addOption(passphrase())
    .option("--force", "replace the file, once the new export is complete")
    .option("--skip-unreadable", "leave out the Secrets that the server cannot decrypt")
    .action((path: string, flags: ExportFlags) => exportAll(path, flags, terminal));

  command("restore", "load an export into an empty Slipway, and leave that suspended")
    .argument("<file>", 'from "slipway export"', parseFile)
    .addOption(passphrase())
    .addOption(new Option("--check", "only check the file; use no server").conflicts("startOver"))
    .option("--start-over", "first erase an earlier restore that was never resumed")
    .action((path: string, flags: RestoreFlags) => restore(path, flags, terminal));

  command("suspend", "stop all reconciling, and refuse all changes").action((flags: ServerFlags) =>
    suspend(flags, terminal),
  );
  command("resume", "carry on after suspend or restore").action((flags: ServerFlags) =>
    resume(flags, terminal),
  );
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
  const passphrase = await readPassphrase(flags.passphraseFile);
  const exported = await exportTo(await serverOf(flags), path, { ...flags, passphrase });
  for (const secret of exported.skipped) terminal.warn(`${secret} is left out; apply it again`);
  terminal.print([printable(`Exported ${contentsOf(exported)}, to ${path}.`)]);
}

async function restore(path: string, flags: RestoreFlags, terminal: Terminal): Promise<void> {
  const file = await openExport(path, await readPassphrase(flags.passphraseFile));
  const contents = `${contentsOf(file)} at ${file.createdAt}`;
  if (flags.check) return terminal.print([printable(`${path} is intact: ${contents}.`)]);

  const note = (text: string): void => terminal.note(text);
  await restoreFrom(await serverOf(flags), file, { startOver: flags.startOver, note });
  terminal.print([printable(`Restored ${contents}.`)]);
  if (!file.frozen)
    terminal.warn("resuming undoes any edit since; apply the latest manifests then");
  note(
    'Nothing is reconciled yet. Once the other Slipway is suspended or gone, run "slipway resume".',
  );
}

async function suspend(flags: ServerFlags, terminal: Terminal): Promise<void> {
  const { wait } = await ask<{ wait: number }>(await serverOf(flags), "POST", "/suspend");
  if (wait > 0) terminal.note(`Waiting ${Math.ceil(wait / 1000)}s for every worker to stop.`);
  await sleep(wait);
  terminal.print(['Suspended. Nothing changes until "slipway resume".']);
}

async function resume(flags: ServerFlags, terminal: Terminal): Promise<void> {
  const { resumed } = await ask<{ resumed: boolean }>(await serverOf(flags), "POST", "/resume");
  terminal.print([resumed ? "Resumed." : "It was not suspended."]);
}

async function serverOf({ kubeconfig }: ServerFlags): Promise<Server> {
  return { send: httpsTransport(await readKubeconfig(kubeconfigPath(kubeconfig))), sleep };
}

function contentsOf(file: { objects: number; rows: number; frozen: boolean }): string {
  const state = file.frozen ? "suspended" : "running";
  return `${count(file.objects, "object")} in ${count(file.rows, "row")}, read while ${state}`;
}

function parseName(text: string): string {
  if (isName(text)) return text;
  throw new InvalidArgumentError("Use the identity's name, and -n for its namespace.");
}

function parseFile(text: string): string {
  if (text && text !== "-") return text;
  throw new InvalidArgumentError("Name a file.");
}
