import type { LineProblem } from "./diagnostic.ts";
import { expandVariables, type Variables } from "./variables.ts";

const BLANK = /[ \t]*(?:#.*)?(?:\n|$)/y;
const NAME = /[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };

interface Value {
  text: string;
  quote: string;
  end: number;
}

/** Reads `NAME=value` lines. Problems never quote the file, which tends to hold passwords. */
export function parseEnvFile(
  text: string,
  environment: Variables,
  earlier: ReadonlyMap<string, string> = new Map(),
): { values: Map<string, string>; problems: LineProblem[] } {
  const values = new Map(earlier);
  const problems: LineProblem[] = [];
  let position = 0;
  let line = 1;
  const report = (message: string): void => void problems.push({ line, path: [], message });
  while (position < text.length) {
    const start = position;
    const head = matchAt(NAME, text, start);
    const value = head && readValue(text, start + head[0].length);
    position = value?.end ?? endOfLine(text, start);
    if (head?.[1] && value) {
      const resolved = resolve(value, (name) => environment(name) ?? values.get(name));
      values.set(head[1], resolved.text);
      resolved.problems.forEach(report);
    } else if (head) {
      report("the quoted value must end with its quote, and only a comment may follow");
    } else if (!matchAt(BLANK, text, start)) {
      report("expected NAME=value");
    }
    line += text.slice(start, position).split("\n").length - 1;
  }
  return { values, problems };
}

function readValue(text: string, start: number): Value | undefined {
  const [opening, quote] = matchAt(/[ \t]*(["'])/y, text, start) ?? [];
  if (opening === undefined || quote === undefined) {
    const end = endOfLine(text, start);
    const [beforeComment = ""] = text.slice(start, end).split(/[ \t]#/, 1);
    return { text: beforeComment.trim(), quote: "", end };
  }
  const from = start + opening.length;
  let to = from;
  while (to < text.length && text[to] !== quote) to += quote === '"' && text[to] === "\\" ? 2 : 1;
  const rest = to < text.length ? matchAt(BLANK, text, to + 1) : null;
  return rest ? { text: text.slice(from, to), quote, end: to + 1 + rest[0].length } : undefined;
}

function resolve(
  { text, quote }: Value,
  variables: Variables,
): { text: string; problems: string[] } {
  if (quote === "'") return { text, problems: [] };
  const unescaped = quote
    ? text.replaceAll(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole)
    : text;
  // Only a value that refers to a variable is expanded, so that `pa$$word` stays as it is.
  if (!unescaped.includes("${")) return { text: unescaped, problems: [] };
  const expansion = expandVariables(unescaped, variables);
  return { text: expansion.text, problems: expansion.unresolved.map((found) => found.message) };
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

function endOfLine(text: string, position: number): number {
  return text.indexOf("\n", position) + 1 || text.length;
}
