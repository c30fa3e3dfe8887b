import { Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addAddonsCommands } from "./commands/addons.ts";
import { apply, type ApplyFlags } from "./commands/apply.ts";
import { addCompletionCommands } from "./commands/completion.ts";
import { deleteObjects, type DeleteFlags } from "./commands/delete.ts";
import { describe } from "./commands/describe.ts";
import { getKubeconfig } from "./commands/get-kubeconfig.ts";
import { get, type GetFlags } from "./commands/get.ts";
import { addImportCommand } from "./commands/import.ts";
import { addInitCommand } from "./commands/init.ts";
import { addOperationsCommands } from "./commands/operations.ts";
import { plan, type PlanFlags } from "./commands/plan.ts";
import { addReconcileCommand } from "./commands/reconcile.ts";
import { addRolloutCommands } from "./commands/rollout.ts";
import { run, type RunFlags } from "./commands/run.ts";
import { addScaleCommand } from "./commands/scale.ts";
import { loadSelection, select, type SelectionFlags } from "./commands/selection.ts";
import { serve } from "./commands/serve.ts";
import { addWavesCommands } from "./commands/waves.ts";
import {
  createIdentitiesOption,
  kubeconfigOption,
  manifestOptions,
  namespaceOption,
  selectionOptions,
  selectorOption,
  stackOptions,
} from "./flags.ts";
import type { StackFlags } from "./local-stack.ts";
import { pruneOptions } from "./prune/flags.ts";
import type { Terminal } from "./terminal.ts";

const KIND_HELP = "such as azurecluster or secrets; KIND/NAME works too";
const FILES_NAMESPACE = "the namespace of the objects that name none";

export function createProgram(terminal: Terminal): Command {
  const program = new Command("slipway")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("(add --help to see the usage)");
  const command = (name: string, description: string, options: Option[]): Command => {
    const created = program.command(name).description(description);
    for (const option of options) created.addOption(option);
    return created;
  };

  command("run", "start the local stack, apply, wait until all is ready, and stop", [
    ...manifestOptions(),
    namespaceOption(FILES_NAMESPACE),
    ...stackOptions({ port: 0, workers: 1 }),
    createIdentitiesOption(),
  ]).action((flags: RunFlags) => run(flags, terminal));

  command("serve", "run the local stack until stopped", [
    ...stackOptions({ port: 7443, workers: 2 }),
  ]).action((flags: StackFlags) => serve(flags, terminal));

  command("apply", "create or update objects; if any is invalid, none is stored", [
    ...manifestOptions(),
    namespaceOption(FILES_NAMESPACE),
    new Option("--wait", "show progress until all is ready"),
    ...pruneOptions(),
    createIdentitiesOption(),
    kubeconfigOption(),
  ]).action((flags: ApplyFlags) => apply(flags, terminal));

  command("plan", "show what apply would do or, with no files, how the fleet has drifted", [
    ...manifestOptions({ mandatory: false }),
    namespaceOption(`${FILES_NAMESPACE}; with no files, only this one`),
    selectorOption().conflicts("filename"),
    new Option("--offline", "use no server, and assume an empty subscription"),
    new Option("--machines", "with --offline: plan as a server with machines on would"),
    createIdentitiesOption(),
    new Option("-o, --output <format>", "instead of text").choices(["json", "markdown"]),
    ...pruneOptions(),
    new Option("--detailed-exitcode", "exit 2 when there are changes, 0 when not, 1 on an error"),
    kubeconfigOption(),
  ]).action(async (flags: PlanFlags) => {
    process.exitCode = await plan(flags, terminal);
  });

  command("get", "list objects, or print one, or a Cluster's kubeconfig", [
    new Option("-o, --output <format>", "instead of a table").choices(["json", "yaml", "name"]),
    new Option("-w, --watch", "then print each change, until stopped"),
    new Option("--show-managed-fields", "keep managedFields in JSON and YAML"),
    ...selectionOptions(),
  ])
    .argument("<kind>", KIND_HELP)
    .argument("[name]")
    .action((kind: string, name: string | undefined, flags: GetFlags) => {
      const subject = select(kind, name, flags);
      return (subject.word === "kubeconfig" ? getKubeconfig : get)(subject, flags, terminal);
    });

  command("describe", "show an object's conditions, resources, runs and events", [
    new Option("--all-machines", "in a Cluster's tree, give every Machine its own row"),
    ...selectionOptions(),
  ])
    .argument("<kind>", KIND_HELP)
    .argument("[name]")
    .action(
      async (
        kind: string,
        name: string | undefined,
        flags: SelectionFlags & { allMachines?: boolean },
      ) => describe(await loadSelection(select(kind, name, flags)), terminal, flags),
    );

  command("delete", "delete objects, and what they made in Azure", [
    ...manifestOptions({ mandatory: false }),
    namespaceOption(),
    new Option("--wait", "show progress until all is gone, then what stayed in Azure"),
    new Option("--orphan", "leave the resources in Azure, and a Rollout's ReplicaSets"),
    new Option("--dry-run", "say what would be deleted, and change nothing").conflicts("wait"),
    new Option("--ignore-not-found", "succeed even if an object does not exist"),
    kubeconfigOption(),
  ])
    .argument("[objects...]", "KIND NAME… or KIND/NAME…")
    .action((words: string[], flags: DeleteFlags) => deleteObjects(words, flags, terminal));

  addScaleCommand(program, terminal);
  addReconcileCommand(program, terminal);
  addAddonsCommands(program, terminal);
  addInitCommand(program, terminal);
  addImportCommand(program, terminal);
  addRolloutCommands(program, terminal);
  addWavesCommands(program, terminal);
  addOperationsCommands(program, terminal);
  addCompletionCommands(program, terminal);
  return program;
}
