import { distance } from "fastest-levenshtein";

export const REQUIRED = "is required";

const LONGEST_QUOTE = 80;

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 3)}...`;
}

/** A user's text, fit to go in a message whatever its length. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, LONGEST_QUOTE));
}

/** `a, b or c` */
export function anyOf(choices: readonly string[]): string {
  if (choices.length < 2) return choices.join("");
  return `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;
}

/** A value's type, in the words of someone who writes YAML. */
export function typeOf(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "a map" : `a ${typeof value}`;
}

/** The candidate that a word is probably a misspelling, or the beginning, of. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  let best: string | undefined;
  let fewestEdits = Infinity;
  for (const candidate of candidates) {
    const tolerance = Math.min(candidate.length - 1, Math.max(2, candidate.length / 3));
    if (Math.abs(word.length - candidate.length) > tolerance) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits <= tolerance && edits < fewestEdits) {
      best = candidate;
      fewestEdits = edits;
    }
  }
  return best ?? candidates.find((candidate) => word.length > 3 && candidate.startsWith(word));
}
