export type Variables = (name: string) => string | undefined;

/** A `${…}` that has no value. A placeholder stands in for it, so that reading can go on. */
export interface Gap {
  placeholder: string;
  /** Where the placeholder is in the expanded text. */
  offset: number;
  message: string;
}

export interface Expansion {
  text: string;
  gaps: Gap[];
  /** The line of the original text that an offset of the expanded text came from. */
  lineAt(offset: number): number;
}

/** Valid as a YAML scalar and as a name, so that it upsets as few other checks as it can. */
export const PLACEHOLDER = /unset\d+gap/g;

const MAX_DEFAULT_DEPTH = 20;
const MAX_EXPANDED_LENGTH = 16 * 2 ** 20;
const HEAD = /\$\{ *([A-Za-z_]\w*) *(\}|:=|:-|=)/y;
const OTHER_OPERATOR = /\$\{(?:([#!])\w|\w+(:[?+]?|##?|%%?|\/\/?|\^\^?|,,?|[-?+]))/y;
const HOW_TO_ESCAPE = "write $${ for a literal ${";

type Substitution = { end: number } & ({ value: string } | { problem: string });

/**
 * Substitutes in the text, before it is parsed, as clusterctl does. So `replicas: ${COUNT}` is a
 * number, and `${KEY:=""}` is an empty string.
 */
export function expandVariables(source: string, variables: Variables): Expansion {
  const gaps: Gap[] = [];
  const lineStarts = [0];
  const marks = /\n|\$\$|\$\{/g;
  let text = "";
  let position = 0;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    text += source.slice(position, mark.index);
    position = marks.lastIndex;
    if (mark[0] !== "${") {
      text += mark[0].charAt(0);
      if (mark[0] === "\n") lineStarts.push(text.length);
      continue;
    }
    const result = substitute(source, mark.index, variables, 0);
    if ("value" in result && text.length + result.value.length <= MAX_EXPANDED_LENGTH) {
      text += result.value;
    } else {
      const placeholder = `unset${gaps.length}gap`;
      const message = "problem" in result ? result.problem : "variables make this file too large";
      gaps.push({ placeholder, offset: text.length, message });
      text += placeholder;
    }
    position = marks.lastIndex = result.end;
  }
  text += source.slice(position);
  return { text, gaps, lineAt: (offset) => countAtOrBelow(lineStarts, offset) };
}

function substitute(
  source: string,
  start: number,
  variables: Variables,
  depth: number,
): Substitution {
  HEAD.lastIndex = start;
  const [head, name = "", operator] = HEAD.exec(source) ?? [];
  if (head === undefined) return refuseForm(source, start);
  const value = variables(name);
  if (operator === "}") {
    const end = start + head.length;
    if (value !== undefined) return { end, value };
    return { end, problem: `variable ${name} is not set; export it, or set it with --env-file` };
  }
  const fallback = readDefault(source, start + head.length, variables, depth + 1);
  if (!fallback) {
    return { end: endOfLine(source, start), problem: `a \${ is never closed; ${HOW_TO_ESCAPE}` };
  }
  return value ? { end: fallback.end, value } : fallback;
}

/** Reads up to the brace that closes a default, if there is one on its line. */
function readDefault(
  source: string,
  start: number,
  variables: Variables,
  depth: number,
): Substitution | undefined {
  if (depth > MAX_DEFAULT_DEPTH) {
    const problem = `defaults are nested over ${MAX_DEFAULT_DEPTH} levels deep`;
    return { end: endOfLine(source, start), problem };
  }
  const marks = /\$\{|\}|\n/g;
  let value = "";
  let problem: string | undefined;
  let position = start;
  for (;;) {
    marks.lastIndex = position;
    const mark = marks.exec(source);
    if (!mark || mark[0] === "\n") return problem ? { end: position, problem } : undefined;
    value += source.slice(position, mark.index);
    const end = marks.lastIndex;
    if (mark[0] === "}") return problem ? { end, problem } : { end, value };
    const inner = substitute(source, mark.index, variables, depth);
    if ("problem" in inner) problem ??= inner.problem;
    else if (value.length <= MAX_EXPANDED_LENGTH) value += inner.value;
    position = inner.end;
  }
}

/** Names the operator but quotes nothing else, since the text may be part of a password. */
function refuseForm(source: string, start: number): Substitution {
  OTHER_OPERATOR.lastIndex = start;
  const [, prefix, suffix] = OTHER_OPERATOR.exec(source) ?? [];
  const form = prefix ? `\${${prefix}VAR}` : suffix ? `\${VAR${suffix}…}` : "this ${…}";
  const rest = /\$\{[^}"'\n]*\}?/y;
  rest.lastIndex = start;
  rest.test(source);
  return {
    end: rest.lastIndex,
    problem: `${form} is not supported; use \${VAR} or \${VAR:=default}, or ${HOW_TO_ESCAPE}`,
  };
}

function endOfLine(source: string, start: number): number {
  const end = source.indexOf("\n", start);
  return end < 0 ? source.length : end;
}

function countAtOrBelow(sorted: number[], limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? Infinity) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
