import { RE2JS, RE2JSException } from "re2js";
import { excerpt, Fault } from "../fault.ts";
import { checkLength, LIMITS } from "../limits.ts";
import { type Call, type Functions, ofText, takes } from "./call.ts";

const STEPS_PER_FOLDED_RANGE = 125_000;

interface Match {
  start: number;
  end: number;
  text: string;
  /** By number and by name. */
  groups: Map<string, string>;
}

/** Each takes the pattern first and the text second. RE2 has Go's syntax and never backtracks. */
export const patterns: Functions = {
  regexMatch: takes(2, (call) => findMatches(call, 1).length > 0),
  regexFind: takes(2, (call) => findMatches(call, 1)[0]?.text ?? ""),
  regexFindAll: takes(3, (call) => findMatches(call, call.integer(2)).map(({ text }) => text)),
  regexReplaceAll: takes(3, (call) => replaceAll(call, (match) => expand(call, match))),
  regexReplaceAllLiteral: takes(3, (call) => replaceAll(call, () => call.text(2))),
  regexSplit: takes(3, split),
  regexQuoteMeta: ofText((text) => text.replaceAll(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
};

/** Finds up to `limit` matches, or all of them if that is negative. */
function findMatches(call: Call, limit: number): Match[] {
  const pattern = compile(call);
  const input = call.text(1);
  const matcher = pattern.matcher(input);
  const matches: Match[] = [];
  let searched = 0;
  while (matches.length !== limit) {
    // Any one search may read to the end of the text, however early its match is.
    call.budget.spendOnText((input.length - searched) * pattern.programSize());
    call.budget.spend(1 + pattern.groupCount());
    if (!matcher.find()) break;
    const start = matcher.start();
    searched = matcher.end();
    // Go skips an empty match that touches the one before it.
    if (start === searched && start === matches.at(-1)?.end) continue;
    const groups = new Map<string, string>();
    for (let group = 0; group <= pattern.groupCount(); group += 1) {
      groups.set(String(group), matcher.group(group) ?? "");
    }
    for (const name of Object.keys(pattern.namedGroups())) {
      groups.set(name, matcher.group(name) ?? "");
    }
    matches.push({ start, end: searched, text: input.slice(start, searched), groups });
  }
  return matches;
}

function compile(call: Call): RE2JS {
  const source = call.text(0);
  if (source.length > LIMITS.patternLength) {
    throw new Fault(`the pattern is longer than ${LIMITS.patternLength} characters`);
  }
  const size = expandedSize(source);
  if (size > LIMITS.patternSize) throw new Fault("the pattern repeats too much");
  // A Unicode class costs as much to compile as hundreds of letters.
  call.budget.spend(50 + 4 * size + 500 * (source.match(/\\p/gi)?.length ?? 0));
  call.budget.spend(STEPS_PER_FOLDED_RANGE * foldedRanges(source));
  try {
    return RE2JS.compile(source);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new Fault(`${excerpt(source)}: ${error.message}`);
  }
}

/** Under `(?i)`, compiling visits each letter of a range, and one beyond ASCII may have 125,000. */
function foldedRanges(source: string): number {
  if (!/\(\?[a-zU]*i/.test(source)) return 0;
  return source.match(/-(?:\\x\{|\P{ASCII})/gu)?.length ?? 0;
}

/** Compiling writes out each `x{1000}`, so the size has to be known before it starts. */
function expandedSize(source: string): number {
  const token =
    /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?|\{(?:\d+,)?(\d+),?\}|./gs;
  const groupStarts: number[] = [];
  let size = 0;
  let last = 0;
  for (const [text, count] of source.matchAll(token)) {
    if (count !== undefined) {
      const added = last * Math.max(Math.min(Number(count), 1000) - 1, 0);
      size += added;
      last += added;
      continue;
    }
    if (text === "(") groupStarts.push(size);
    size += text.startsWith("\\Q") ? text.length : 1;
    last = text === ")" ? size - (groupStarts.pop() ?? 0) : 1;
  }
  return size;
}

function replaceAll(call: Call, replacement: (match: Match) => string): string {
  const input = call.text(1);
  let output = "";
  let copied = 0;
  for (const match of findMatches(call, -1)) {
    output += input.slice(copied, match.start) + replacement(match);
    checkLength(output.length);
    copied = match.end;
  }
  return output + input.slice(copied);
}

/** Go reads the longest name it can, so `$1x` is the group "1x", and `${1}x` is not. */
function expand(call: Call, { groups }: Match): string {
  const template = call.text(2);
  let length = 0;
  call.budget.spendOnText(template.length);
  return template.replaceAll(/\$(?:\$|\w+|\{\w+\})/g, (reference) => {
    const text = reference === "$$" ? "$" : (groups.get(reference.replaceAll(/\W/g, "")) ?? "");
    length += text.length;
    checkLength(length);
    call.budget.spend();
    return text;
  });
}

function split(call: Call): string[] {
  const input = call.text(1);
  const limit = call.integer(2);
  if (limit === 0) return [];
  const cuts = findMatches(call, limit)
    .filter(({ start, end }) => end > 0 && start < input.length)
    .slice(0, limit < 0 ? undefined : limit - 1);
  const parts = cuts.map(({ start }, index) => input.slice(cuts[index - 1]?.end ?? 0, start));
  return [...parts, input.slice(cuts.at(-1)?.end ?? 0)];
}
