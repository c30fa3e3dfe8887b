import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { hasCode } from "./system-error.ts";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** Replaces a file in one step, so that neither a reader nor a crash ever finds half of it. */
export function writePrivateFile(path: string, text: string): void {
  const partial = `${path}.partial`;
  writeFileSync(partial, text, { mode: PRIVATE_FILE, flush: true });
  renameSync(partial, path);
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}
