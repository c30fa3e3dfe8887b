import { MAX_EXPANDED_LENGTH, TOO_LARGE } from "./operators.ts";
import { Substituter, type Variables } from "./substitution.ts";

export type { Variables };

/** A `${…}` that has no value. A placeholder stands in for it, so that reading can go on. */
export interface Unresolved {
  placeholder: string;
  /** Where the placeholder is in the expanded text. */
  offset: number;
  message: string;
}

export interface Replacement {
  /** Where its result starts in the expanded text. */
  offset: number;
  /** The variable. Absent for `$$`. */
  name?: string | undefined;
  /** How the result differs from a shell's. */
  warning?: string | undefined;
}

export interface Expansion {
  text: string;
  unresolved: Unresolved[];
  /** Those that start between two offsets of the expanded text, both included. */
  replacementsIn(from: number, to: number): Replacement[];
  /** The line of the original text that an offset of the expanded text came from. */
  lineAt(offset: number): number;
}

/** Valid as a YAML scalar and as a name, so that it fails as few other checks as it can. */
export const PLACEHOLDER = /unset\d+gap/g;

/**
 * Substitutes in the text, before it is parsed, as clusterctl does. So `replicas: ${COUNT}` is a
 * number, and `${KEY:=""}` is an empty string. With no variables, the text stays as it is.
 */
export function expandVariables(source: string, variables: Variables | undefined): Expansion {
  const substituter = variables && new Substituter(source, variables);
  const replacements: Replacement[] = [];
  const unresolved: Unresolved[] = [];
  const lineStarts = [0];
  const marks = substituter ? /\n|\$\$|\$\{/g : /\n/g;
  let text = "";
  let position = 0;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    text += source.slice(position, mark.index);
    position = marks.lastIndex;
    if (!substituter || mark[0] !== "${") {
      if (mark[0] === "$$") replacements.push({ offset: text.length });
      text += mark[0].charAt(0);
      if (mark[0] === "\n") lineStarts.push(text.length);
      continue;
    }
    const result = substituter.at(mark.index);
    if ("value" in result && text.length + result.value.length <= MAX_EXPANDED_LENGTH) {
      replacements.push({ offset: text.length, name: result.name, warning: result.warning });
      text += result.value;
    } else {
      const placeholder = `unset${unresolved.length}gap`;
      const message = "problem" in result ? result.problem : TOO_LARGE;
      unresolved.push({ placeholder, offset: text.length, message });
      text += placeholder;
    }
    position = marks.lastIndex = result.end;
  }
  text += source.slice(position);
  const starts = replacements.map(({ offset }) => offset);
  return {
    text,
    unresolved,
    replacementsIn: (from, to) =>
      replacements.slice(countAtOrBelow(starts, from - 1), countAtOrBelow(starts, to)),
    lineAt: (offset) => countAtOrBelow(lineStarts, offset),
  };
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
