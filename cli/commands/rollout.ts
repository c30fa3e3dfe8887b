import { Option, type Command } from "commander";
import { DEFAULT_NAMESPACE, isName } from "../../shared/model/admission/metadata.ts";
import { quote } from "../../shared/model/admission/wording.ts";
import { ARGO_GROUP } from "../../shared/jobs/rollout/target.ts";
import { kindOf } from "../apply/standalone.ts";
import { connect, type Address } from "../client/client.ts";
import { CliError } from "../errors.ts";
import { kubeconfigOption, namespaceOption, timeoutOption, wholeNumber } from "../flags.ts";
import { showStatus } from "../rollout/status.ts";
import { steer, type Steering } from "../rollout/steer.ts";
import type { Terminal } from "../terminal.ts";

interface Flags extends Omit<Steering, "action"> {
  namespace?: string;
  kubeconfig?: string;
  timeout?: number;
  watch?: boolean;
  output?: "json";
}

const LARGEST_NUMBER = 2 ** 31 - 1;

export function addRolloutCommands(program: Command, terminal: Terminal): void {
  const rollout = program.command("rollout").description("follow and steer a canary release");
  const command = (name: string, description: string, options: Option[]): Command => {
    const created = rollout.command(name).description(description);
    for (const option of [...options, namespaceOption(), kubeconfigOption()]) {
      created.addOption(option);
    }
    return created.argument("<name>", "the Rollout");
  };

  command("status", "follow a release until it is Healthy, or fail when it is Degraded", [
    new Option("-w, --watch", "keep following (the default)"),
    new Option("--no-watch", "show it once; --watch=false works too"),
    // kubectl's spellings. An optional value instead would swallow the name that follows --watch.
    new Option("--watch=true").implies({ watch: true }).hideHelp(),
    new Option("--watch=false").implies({ watch: false }).hideHelp(),
    new Option("-o, --output <format>", "print only the final state").choices(["json"]),
    timeoutOption(),
  ]).action(async (name: string, flags: Flags) => {
    const { watch = true, output, timeout = Infinity } = flags;
    const address = addressOf(name, flags);
    const options = { watch, json: output === "json", timeout, interval: 500 };
    await showStatus(await connect(flags.kubeconfig), address, options, terminal);
  });

  const steering = (action: Steering["action"], description: string, options: Option[]): void => {
    const all = [numberOption("revision", "only if this is the current one"), ...options];
    command(action, description, [...all, timeoutOption("30s")]).action(
      async (name: string, flags: Flags) => {
        const { revision, step, full, timeout = Infinity } = flags;
        const address = addressOf(name, flags);
        const client = await connect(flags.kubeconfig);
        const timing = { timeout, interval: 100 };
        await steer(client, address, { action, revision, step, full }, timing, terminal);
      },
    );
  };
  steering("promote", "let a paused release go on", [
    numberOption("step", "only if it is at this step, counted from 0"),
    new Option("--full", "skip all remaining steps and analyses"),
  ]);
  steering("abort", "return all traffic to the stable revision", []);
  steering("retry", "start an aborted release again, from step 0", []);
}

function numberOption(name: string, description: string): Option {
  return new Option(`--${name} <number>`, description).argParser(wholeNumber(0, LARGEST_NUMBER));
}

function addressOf(given: string, { namespace = DEFAULT_NAMESPACE }: Flags): Address {
  const name = given.replace(/^(ro|rollouts?)(\.argoproj\.io)?\//i, "");
  if (!isName(name)) throw new CliError(`${quote(given)} is not a valid name for a Rollout`);
  return { kind: kindOf({ group: ARGO_GROUP, kind: "Rollout" }), namespace, name };
}
