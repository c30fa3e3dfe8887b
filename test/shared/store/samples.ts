import { createHash } from "node:crypto";
import { deflateRawSync } from "node:zlib";

export const HOSTILE_NAMES = [
  "",
  "..",
  "a/b\\c#d?e",
  "' or PartitionKey ne '",
  "a!b",
  "a_0021b",
  "%2F",
  "line\r\nbreak\u0000",
  "~",
  "🚢\ud800",
  "x".repeat(600),
  `${"x".repeat(600)}y`,
];

export const MAX_BODY_BYTES = 41 * 24_576;

/** Text that barely compresses, and is the same on every run. */
export function noise(length: number) {
  const hash = createHash("shake256", { outputLength: length }).update("noise");
  return hash.digest("base64").slice(0, length);
}

let largest: string | undefined;

/** A value that compresses to within a few bytes of what a row holds. */
export function largestValue() {
  for (let length = MAX_BODY_BYTES; !largest;) {
    const value = noise(length);
    const room = MAX_BODY_BYTES - deflateRawSync(JSON.stringify(value)).length;
    if (room >= 0 && room < 8) largest = value;
    length += room;
  }
  return largest;
}
