import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { startStack, type StackOptions } from "../../infra/local/stack.ts";
import { clientsFor } from "./stack-clients.ts";

/** Takes a step that cleans up. By default that is taken when the current test ends. */
export type AtEnd = (cleanUp: () => void | Promise<void>) => void;

/** An empty folder that lasts for the current test. */
export function dataFolder(atEnd: AtEnd = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-stack-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The real stack, on simulated Azure, for the length of the current test. */
export async function startLocalStack(options: Partial<Omit<StackOptions, "arm">> = {}) {
  const dataDir = options.dataDir ?? dataFolder();
  const defaults = { port: 0, speed: 20, workers: 1 };
  const stack = await startStack({ ...defaults, ...options, dataDir, arm: "simulator" });
  onTestFinished(() => stack.stop());
  return { ...stack, ...clientsFor(stack.endpoints), dataDir };
}

/** Resolves with the first truthy answer. The limit is spent only when a test fails. */
export function until<T>(condition: () => T | Promise<T>) {
  return vi.waitUntil(condition, { timeout: 120_000, interval: 50 });
}
