import { isUtf8 } from "node:buffer";
import type { LineProblem } from "./diagnostic.ts";

export type Decoded = { text: string } | { problem: LineProblem };

/** Turns a file's bytes into text with Unix line endings, however an editor saved it. */
export function decode(bytes: Buffer): Decoded {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return { problem: encoding === "utf-8" && !bytes.includes(0) ? notUtf8(bytes) : NOT_TEXT };
  }
  if (text.includes("\0")) return { problem: NOT_TEXT };
  // Joining files with `cat` leaves their byte-order marks at the start of later lines.
  return { text: text.replaceAll(/\r\r\n|\r\n?/g, "\n").replaceAll(/^\uFEFF+/gm, "") };
}

const NOT_TEXT: LineProblem = { path: [], message: "is not a text file in UTF-8 or UTF-16" };

/** Without a byte-order mark, UTF-16 shows in the zero half of its first, ASCII, character. */
export function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  if (first === 0) return "utf-16be";
  return second === 0 ? "utf-16le" : "utf-8";
}

function notUtf8(bytes: Buffer): LineProblem {
  const lines = bytes.toString("latin1").split("\n");
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  return { line, path: [], message: "has a character that is not UTF-8; save the file as UTF-8" };
}
