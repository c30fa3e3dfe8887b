import { matchingPrefixes, parseGlob } from "./glob.ts";

// The operators of clusterctl's library, drone/envsubst. Where that differs from a shell, the
// result is clusterctl's and comes with a warning.

export type Result = { value: string; warning?: string | undefined } | { problem: string };

export const MAX_EXPANDED_LENGTH = 16 * 2 ** 20;
export const TOO_LARGE = "variables make this file too large";

const WHOLE_NUMBER = /^[-+]?\d+$/;

/** Any operator but a default's. */
export function applyOperator(operator: string, value: string, args: string[]): Result {
  const [first = "", second] = args;
  switch (operator) {
    case ",":
      return { value: value.replace(/^./su, lowerCase) };
    case ",,":
      return { value: value.replaceAll(/./gsu, lowerCase) };
    case "^":
      return { value: value.replace(/^./su, upperCase) };
    case "^^":
      return { value: value.replaceAll(/./gsu, upperCase) };
    case ":":
      return substring(value, first, second);
    case "#":
    case "##":
    case "%":
    case "%%":
      return trim(operator, value, first);
    default:
      return replace(operator, value, first, second);
  }
}

/** Go maps one character to one, so "ß" never becomes "SS". */
function upperCase(character: string): string {
  const upper = character.toUpperCase();
  return upper.length === character.length ? upper : character;
}

function lowerCase(character: string): string {
  return character.toLowerCase().slice(0, character.length);
}

/** Offsets count bytes, as in Go. */
function substring(value: string, offset: string, length: string | undefined): Result {
  if (!WHOLE_NUMBER.test(offset) || !WHOLE_NUMBER.test(length ?? "0")) {
    return {
      value,
      warning: "an offset or length that is not a whole number keeps the whole value",
    };
  }
  if (Number(length) < 0) return { problem: "a substring's length is negative" };
  const rest = Buffer.from(value).subarray(Number(offset));
  return { value: rest.subarray(0, Number(length ?? Infinity)).toString() };
}

/** A suffix is found by reversing both the value and the pattern, which breaks [a-z] and \x. */
function trim(operator: string, value: string, pattern: string): Result {
  const oriented = (characters: string[]): string[] =>
    operator.startsWith("%") ? characters.toReversed() : characters;
  const tokens = parseGlob(oriented(Array.from(pattern)).join(""));
  if (!tokens) return { value, warning: "the pattern cannot be read, and removes nothing" };
  const characters = oriented(Array.from(value));
  const matches = [...matchingPrefixes(tokens, characters)];
  const length = matches.at(operator.length === 1 ? 0 : -1) ?? 0;
  return { value: oriented(characters.slice(length)).join("") };
}

/** What is searched for is plain text, not a pattern. */
function replace(operator: string, value: string, search: string, replacement = ""): Result {
  if (operator === "/") return { value: value.replace(search, () => replacement) };
  if (operator === "//") {
    const parts = value.split(search);
    const fits = (parts.length - 1) * replacement.length <= MAX_EXPANDED_LENGTH;
    return fits ? { value: parts.join(replacement) } : { problem: TOO_LARGE };
  }
  if (replacement === "") {
    return { value, warning: `${operator} with an empty replacement removes nothing` };
  }
  if (operator === "/#") {
    return { value: value.startsWith(search) ? replacement + value.slice(search.length) : value };
  }
  const kept = value.slice(0, value.length - search.length);
  return { value: value.endsWith(search) ? kept + replacement : value };
}
