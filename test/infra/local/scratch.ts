import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** For `expect.poll` and `vi.waitFor`: generous, because it is spent only when a test fails. */
export const EVENTUALLY = { timeout: 40_000, interval: 20 };

/** An empty folder that lasts for the current test. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "slipway-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
