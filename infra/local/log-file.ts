import { appendFileSync, closeSync, fstatSync, openSync, renameSync } from "node:fs";
import { PRIVATE_FILE } from "./private-file.ts";

const DEFAULT_LIMIT = 8 * 1024 * 1024;

/** A log that moves to `PATH.1` when it reaches its limit, so that two files are all it takes. */
export class LogFile {
  #file: number | undefined;
  #size: number;

  constructor(
    private readonly path: string,
    private readonly limit = DEFAULT_LIMIT,
  ) {
    this.#file = openSync(path, "a", PRIVATE_FILE);
    this.#size = fstatSync(this.#file).size;
  }

  write(line: string): void {
    if (this.#file === undefined) return;
    const bytes = Buffer.from(`${line}\n`);
    try {
      if (this.#size + bytes.length > this.limit) this.#file = this.#rotate(this.#file);
      appendFileSync(this.#file, bytes);
      this.#size += bytes.length;
    } catch {
      // A line that cannot be logged is no reason to stop the control plane.
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #rotate(full: number): number {
    // The user may have deleted the log, and there must be something to rename.
    appendFileSync(this.path, "", { mode: PRIVATE_FILE });
    renameSync(this.path, `${this.path}.1`);
    const next = openSync(this.path, "a", PRIVATE_FILE);
    closeSync(full);
    this.#size = 0;
    return next;
  }
}
