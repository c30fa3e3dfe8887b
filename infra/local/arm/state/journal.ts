import { appendFileSync, closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { isJsonObject } from "../http.ts";
import type { Change, Journal } from "./state.ts";

const FORMAT = 1;

/**
 * One line of JSON for each set of changes, after a line that gives the format. An append has
 * reached the kernel when it returns, so it survives the death of the process.
 */
export class FileJournal implements Journal {
  private descriptor: number | undefined;

  constructor(private readonly path: string) {}

  read(): Change[] {
    if (!existsSync(this.path)) return [];
    // Whatever follows the last newline was torn by a crash, and so never acknowledged.
    const lines = readFileSync(this.path, "utf8").split("\n").slice(0, -1);
    const [header, ...entries] = lines.map((line, index) => this.parse(line, index + 1));
    if (header === undefined) return [];
    if (!isJsonObject(header) || header.format !== FORMAT) {
      throw this.unusable(`is not a simulator journal of format ${FORMAT}`);
    }
    return (entries as Change[][]).flat();
  }

  compact(changes: Change[]): void {
    const draft = `${this.path}.new`;
    const lines = [{ format: FORMAT }, ...changes.map((change) => [change])];
    mkdirSync(dirname(this.path), { recursive: true });
    // The journal holds the key that signs tokens.
    this.descriptor = openSync(draft, "w", 0o600);
    appendFileSync(this.descriptor, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    renameSync(draft, this.path);
  }

  append(changes: Change[]): void {
    if (this.descriptor === undefined) throw new Error(`The journal ${this.path} is not open.`);
    appendFileSync(this.descriptor, `${JSON.stringify(changes)}\n`);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private parse(line: string, number: number): unknown {
    try {
      return JSON.parse(line);
    } catch {
      throw this.unusable(`is damaged at line ${number}`);
    }
  }

  private unusable(reason: string): Error {
    return new Error(`${this.path} ${reason}. Remove it to start with an empty simulated Azure.`);
  }
}
