import { once } from "node:events";
import { join, resolve } from "node:path";
import type { Stack } from "../../infra/local/stack.ts";
import { kubeconfigPath } from "../client/kubeconfig.ts";
import { shellWord } from "../init/paths.ts";
import { Interrupted, withStack, type StackFlags } from "../local-stack.ts";
import { indent, table } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";

export async function serve(flags: StackFlags, terminal: Terminal): Promise<void> {
  try {
    await withStack(flags, async (stack, signal) => {
      terminal.print([terminal.colors.bold("Slipway is ready."), ...directions(stack, flags)]);
      await once(signal, "abort");
      signal.throwIfAborted();
    });
  } catch (error) {
    // For a server, an interrupt is a normal exit.
    if (!(error instanceof Interrupted)) throw error;
    terminal.print(["Stopped."]);
  }
}

function directions(stack: Stack, flags: StackFlags): string[] {
  const { api, arm } = stack.endpoints;
  const places = table([
    ["API", api],
    ["Console", stack.consoleLink],
    ["Azure", arm ? `simulated at ${arm}; nothing real is created` : "REAL, with your own sign-in"],
    ["Kubeconfig", stack.kubeconfigPath],
    ["Endpoints", resolve(join(flags.data, "endpoints.json"))],
    ["Log", stack.logPath],
  ]);
  const kubeconfig = resolve(stack.kubeconfigPath);
  const found = resolve(kubeconfigPath(undefined)) === kubeconfig;
  const program = process.env["npm_command"] === "exec" ? "npx slipway" : "slipway";
  const commands = [
    ...(found ? [] : [`export SLIPWAY_KUBECONFIG=${shellWord(kubeconfig)}`]),
    `${program} apply -f FILE --wait`,
    `${program} get azureclusters`,
  ];
  const usage = ["In another terminal:", ...indent(commands)];
  return ["", ...indent(places), "", ...usage, "", "Press Ctrl-C to stop."];
}
