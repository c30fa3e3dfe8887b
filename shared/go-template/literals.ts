import { excerpt, Fault } from "./fault.ts";

const ESCAPE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2})|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\.|[^\\]+/gs;
const INTEGER = /^(?:0x[\da-f]+|0o[0-7]+|0b[01]+)$/i;
const DECIMAL = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export const ESCAPED = new Map([
  ["\\a", "\x07"],
  ["\\b", "\b"],
  ["\\f", "\f"],
  ["\\n", "\n"],
  ["\\r", "\r"],
  ["\\t", "\t"],
  ["\\v", "\v"],
  ["\\\\", "\\"],
]);

/** The text of a Go string or character literal, given with its quotes. */
export function unquote(literal: string): string {
  const quote = literal.charAt(0);
  const body = literal.slice(1, -1);
  if (quote === "`") return body.replaceAll("\r", "");
  const parts = (body.match(ESCAPE) ?? []).map((part) => bytesOf(part, quote));
  return Buffer.concat(parts).toString();
}

function bytesOf(part: string, quote: string): Buffer {
  if (!part.startsWith("\\")) return Buffer.from(part);
  const simple = part === `\\${quote}` ? quote : ESCAPED.get(part);
  if (simple !== undefined) return Buffer.from(simple);
  const code = Number.parseInt(part.slice(2), 16);
  if (part.length === 2 || code > 0x10ffff) throw new Fault(`${part} is not a valid escape`);
  if (part[1] === "u" || part[1] === "U") return Buffer.from(String.fromCodePoint(code));
  return Buffer.of(part[1] === "x" ? code : Number.parseInt(part.slice(1), 8));
}

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text.replace(/^[+-]/, ""));
}

/** Reads a number as Go writes them, where a leading zero means octal. */
export function readNumber(literal: string): number | undefined {
  const digits = literal
    .replace(/^[+-]/, "")
    .replaceAll(/(?<=[\da-fox])_(?=[\da-f])/gi, "")
    .replace(/^0(?=\d+$)/, "0o");
  if (!INTEGER.test(digits) && !DECIMAL.test(digits)) return undefined;
  const size = Number(digits);
  if (!Number.isFinite(size)) return undefined;
  if (size > Number.MAX_SAFE_INTEGER && (INTEGER.test(digits) || /^\d+$/.test(digits))) {
    throw new Fault(`${excerpt(literal)} is too large to be exact`);
  }
  return literal.startsWith("-") ? 0 - size : size;
}
