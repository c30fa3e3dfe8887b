import { posix } from "node:path";
import { Fault } from "../fault.ts";
import { checkItems, checkLength, joinWithin } from "../limits.ts";
import { quote } from "../print.ts";
import { compareText, isNil, type Value } from "../values.ts";
import { checkBounds } from "./builtins.ts";
import { type Call, type Functions, ofText, takes, takesAtLeast } from "./call.ts";

export const strings: Functions = {
  upper: ofText((text) => text.replaceAll(/[a-z]+|\P{ASCII}/gu, toUpper)),
  lower: ofText((text) => text.replaceAll(/[A-Z]+|\P{ASCII}/gu, (part) => part.toLowerCase())),
  title: ofText((text) => text.replaceAll(/(?<![\p{L}\p{Nd}_])\p{Ll}/gu, toUpper)),
  trim: ofText((text) => text.trim()),
  trimAll: ofText(trimAll),
  trimPrefix: ofText((prefix, text) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: ofText((suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  nospace: ofText((text) => text.replaceAll(/\s/g, "")),
  contains: takes(2, (call) => {
    call.budget.spendOnSearch(call.text(0), call.text(1));
    return call.text(1).includes(call.text(0));
  }),
  hasPrefix: ofText((prefix, text) => text.startsWith(prefix)),
  hasSuffix: ofText((suffix, text) => text.endsWith(suffix)),
  replace: takes(3, (call) => replace(call, call.text(0), call.text(1), call.text(2))),
  repeat: takes(2, (call) => repeat(call.integer(0), call.text(1))),
  trunc: takes(2, (call) => {
    const count = call.integer(0);
    const bytes = Buffer.from(call.text(1));
    return (count < 0 ? bytes.subarray(count) : bytes.subarray(0, count)).toString();
  }),
  substr: takes(3, substring),
  indent: takes(2, indent),
  nindent: takes(2, (call) => `\n${indent(call)}`),
  quote: takesAtLeast(0, (call) => joinWithin(textsOf(call, call.values), " ", quote)),
  squote: takesAtLeast(0, (call) => joinWithin(textsOf(call, call.values), " ", (t) => `'${t}'`)),
  cat: takesAtLeast(0, (call) => joinWithin(textsOf(call, call.values), " ", String)),
  toString: takes(1, (call) => call.show(call.values[0])),
  toStrings: takes(1, (call) => textsOf(call, call.values[0])),
  sortAlpha: takes(1, (call) => textsOf(call, call.values[0]).toSorted(compareText)),
  join: takes(2, (call) => joinWithin(textsOf(call, call.values[1]), call.text(0), String)),
  splitList: takes(2, (call) => split(call, call.text(1))),
  split: takes(2, (call) => numbered(split(call, call.text(1)))),
  splitn: takes(3, (call) => {
    const count = call.integer(1);
    const parts = split(call, call.text(2));
    if (count < 0 || count >= parts.length) return numbered(parts);
    if (count === 0) return numbered([]);
    return numbered([...parts.slice(0, count - 1), parts.slice(count - 1).join(call.text(0))]);
  }),
  base: ofText((path) => posix.basename(path) || (path ? "/" : ".")),
  dir: ofText((path) =>
    posix.normalize(path.slice(0, path.lastIndexOf("/") + 1)).replace(/(?<=.)\/$/, ""),
  ),
};

/** Go changes case one letter for one, so ß does not become SS. */
function toUpper(letters: string): string {
  const upper = letters.toUpperCase();
  return upper.length === letters.length ? upper : letters;
}

/** Sprig takes one value for a list of one, and leaves out nulls. */
function textsOf(call: Call, value: Value): string[] {
  const items = Array.isArray(value) ? value : [value];
  return items.filter((item) => !isNil(item)).map((item) => call.show(item));
}

function trimAll(cutset: string, text: string): string {
  const cut = new Set(cutset);
  const characters = Array.from(text);
  const kept = (character: string): boolean => !cut.has(character);
  const end = characters.findLastIndex(kept) + 1;
  return characters.slice(characters.findIndex(kept), end).join("");
}

function replace(call: Call, old: string, replacement: string, text: string): string {
  call.budget.spendOnSearch(old, text);
  const parts = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  call.budget.spend(parts.length / 4);
  checkLength(text.length + (parts.length - 1) * (replacement.length - old.length));
  return parts.join(replacement);
}

function repeat(count: number, text: string): string {
  if (count < 0) throw new Fault(`the count ${count} is negative`);
  checkLength(count * text.length);
  return text.repeat(count);
}

function substring(call: Call): string {
  const bytes = Buffer.from(call.text(2));
  const start = call.integer(0);
  const asked = call.integer(1);
  const end = start >= 0 && (asked < 0 || asked > bytes.length) ? bytes.length : asked;
  checkBounds(Math.max(start, 0), end, bytes.length);
  return bytes.toString("utf8", Math.max(start, 0), end);
}

function indent(call: Call): string {
  const margin = repeat(call.integer(0), " ");
  return margin + replace(call, "\n", `\n${margin}`, call.text(1));
}

function split(call: Call, text: string): string[] {
  const separator = call.text(0);
  call.budget.spendOnSearch(separator, text);
  const parts = separator === "" ? Array.from(text) : text.split(separator);
  checkItems(parts.length);
  return parts;
}

function numbered(parts: string[]): Value {
  return new Map(parts.map((part, index) => [`_${index}`, part]));
}
