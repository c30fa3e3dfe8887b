import { setTimeout as delay } from "node:timers/promises";
import { stackStateIn } from "../../infra/local/data-folder.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import type { Terminal } from "../terminal.ts";
import { DEFAULT_DATA_DIR, DEFAULT_KUBECONFIG, kubeconfigPath } from "./kubeconfig.ts";

/** A `serve` that was started at the same moment may not have taken its folder yet. */
const HEAD_START = 2 * SECOND;
const LONGEST_START = 120 * SECOND;
const CHECK_EVERY = 100;

/** Lets a command follow `slipway serve &` at once. If no stack comes, connecting says so. */
export async function waitForStartingStack(
  kubeconfigFlag: string | undefined,
  terminal: Terminal,
): Promise<void> {
  if (kubeconfigPath(kubeconfigFlag) !== DEFAULT_KUBECONFIG) return;
  await waitWhile("absent", HEAD_START);
  if (stackStateIn(DEFAULT_DATA_DIR) !== "changing") return;
  terminal.note("Waiting for the local stack to start...");
  await waitWhile("changing", LONGEST_START);
}

async function waitWhile(state: ReturnType<typeof stackStateIn>, limit: number): Promise<void> {
  const deadline = Date.now() + limit;
  while (stackStateIn(DEFAULT_DATA_DIR) === state && Date.now() < deadline)
    await delay(CHECK_EVERY);
}
