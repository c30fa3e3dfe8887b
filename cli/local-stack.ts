import { constants } from "node:os";
import type { Stack } from "../infra/local/stack.ts";
import { CliError, ListedError, messageOf } from "./errors.ts";
import { whenLauncherEnds } from "./launcher.ts";

export interface StackFlags {
  port: number;
  data: string;
  arm: "simulator" | "azure";
  speed: number;
  workers: number;
  machines?: boolean;
  /** Both in milliseconds. */
  coldStart?: number;
  armLatency?: number;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export class Interrupted extends CliError {
  override name = "Interrupted";
  /** What a shell reports for a process that this signal ended. */
  readonly exitCode: number;

  constructor(signal: (typeof SIGNALS)[number]) {
    super(`stopped by ${signal}`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

/**
 * Runs `work` on the local stack, and stops the stack whatever happens. The abort signal fires
 * when the process is told to end or a part of the stack dies; its reason is then thrown.
 */
export async function withStack(
  { port, data, arm, speed, workers, machines, coldStart, armLatency }: StackFlags,
  work: (stack: Stack, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  // Repeats change nothing: under npm, one Ctrl-C arrives twice.
  for (const name of SIGNALS) process.on(name, () => controller.abort(new Interrupted(name)));
  whenLauncherEnds(() => controller.abort(new Interrupted("SIGHUP")));

  // Imported late, so that client commands do not load a broker and a simulator.
  const { startStack } = await import("../infra/local/stack.ts");
  signal.throwIfAborted();
  const settings = machines ? { SLIPWAY_MACHINES: "true" } : undefined;
  const options = { port, dataDir: data, arm, speed, workers, settings, coldStart, armLatency };
  const stack = await startStack(options).catch((error: unknown) => {
    signal.throwIfAborted();
    // Wrong settings come one to a line.
    const [summary, ...details] = messageOf(error).split(/:?\n\s*/);
    throw new ListedError(`the local stack did not start: ${summary}`, details);
  });
  void stack.failed.then((error) =>
    controller.abort(new CliError(`the local stack failed: ${error.message} (${stack.logPath})`)),
  );
  try {
    signal.throwIfAborted();
    await work(stack, signal);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    await stack.stop();
  }
}
