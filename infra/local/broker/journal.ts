import { appendFileSync, closeSync, ftruncateSync, openSync } from "node:fs";
import { z } from "zod";
import { readIfPresent, writePrivateFile } from "../private-file.ts";
import type { StoredMessage } from "./message.ts";

const FORMAT = 1;
const SMALLEST_WORTH_COMPACTING = 1024 * 1024;

const header = z.object({ format: z.number(), lastSequence: z.number().default(0) });
const entry = z.union([
  z.object({ remove: z.number() }),
  z.object({
    put: z.object({
      sequence: z.number(),
      queue: z.string(),
      payload: z.string().transform((text) => Buffer.from(text, "base64")),
      enqueuedAt: z.number(),
      scheduled: z.boolean(),
      timeToLive: z.number().optional(),
      failures: z.number(),
    }),
  }),
]);

type Entry = { remove: number } | { put: StoredMessage };

/**
 * Every message that the broker holds. With a file, each change is appended before the call
 * returns, so whatever the broker has acknowledged survives kill -9.
 */
export class Journal {
  readonly #messages = new Map<number, StoredMessage>();
  #lastSequence = 0;
  #file: number | undefined;
  #size = 0;
  #compactAt = 0;

  constructor(private readonly path: string | undefined) {
    if (path === undefined) return;
    this.#replay(path);
    this.#compact();
  }

  /** In sequence order. */
  messages(): StoredMessage[] {
    return [...this.#messages.values()].sort((a, b) => a.sequence - b.sequence);
  }

  nextSequence(): number {
    return ++this.#lastSequence;
  }

  /** Adds messages, or replaces those with the same sequence numbers. */
  put(...messages: StoredMessage[]): void {
    this.#record(messages.map((put) => ({ put })));
  }

  remove(sequence: number): void {
    this.#record([{ remove: sequence }]);
  }

  clear(): void {
    this.#messages.clear();
    this.#compact();
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #record(entries: Entry[]): void {
    if (this.#file !== undefined) this.#append(this.#file, entries.map(lineOf).join(""));
    for (const change of entries) this.#apply(change);
    if (this.#size > this.#compactAt) this.#compact();
  }

  #append(file: number, text: string): void {
    try {
      appendFileSync(file, text);
    } catch (error) {
      // A full disk may leave half a line, which would spoil the next one too.
      ftruncateSync(file, this.#size);
      throw error;
    }
    this.#size += Buffer.byteLength(text);
  }

  #apply(change: Entry): void {
    if ("remove" in change) {
      this.#messages.delete(change.remove);
    } else {
      this.#messages.set(change.put.sequence, change.put);
      this.#lastSequence = Math.max(this.#lastSequence, change.put.sequence);
    }
  }

  #replay(path: string): void {
    // What follows the last newline is a torn write, which was never acknowledged.
    const [first, ...rest] = (readIfPresent(path) ?? "").split("\n").slice(0, -1);
    if (first === undefined) return;
    const parse = <T>(schema: z.ZodType<T>, line: string, number: number): T => {
      try {
        return schema.parse(JSON.parse(line));
      } catch (cause) {
        throw new Error(`${path}:${number} is damaged: delete that line`, { cause });
      }
    };
    const { format, lastSequence } = parse(header, first, 1);
    if (format !== FORMAT) {
      throw new Error(`${path} has format ${format}, and this Slipway reads only ${FORMAT}`);
    }
    this.#lastSequence = lastSequence;
    rest.forEach((line, index) => this.#apply(parse(entry, line, index + 2)));
  }

  #compact(): void {
    if (this.path === undefined) return;
    const first = JSON.stringify({ format: FORMAT, lastSequence: this.#lastSequence });
    const lines = this.messages().map((put) => lineOf({ put }));
    const text = `${first}\n${lines.join("")}`;
    writePrivateFile(this.path, text);
    this.close();
    this.#file = openSync(this.path, "a");
    this.#size = Buffer.byteLength(text);
    // Waiting for the file to double keeps the cost per message constant.
    this.#compactAt = Math.max(SMALLEST_WORTH_COMPACTING, 2 * this.#size);
  }
}

function lineOf(change: Entry): string {
  if ("remove" in change) return `${JSON.stringify(change)}\n`;
  const payload = change.put.payload.toString("base64");
  return `${JSON.stringify({ put: { ...change.put, payload } })}\n`;
}
