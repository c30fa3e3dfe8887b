import { Fault } from "./fault.ts";

export const LIMITS = {
  templateLength: 65_536,
  /** The deepest nesting of blocks, parentheses, template calls and values. */
  depth: 100,
  steps: 500_000,
  /** The longest string, and the longest output. */
  textLength: 1_048_576,
  items: 10_000,
  patternLength: 1024,
  /** The largest regular expression, with its counted repeats written out. */
  patternSize: 20_000,
} as const;

const CHARACTERS_PER_STEP = 16;
const SHORT_PART = 250;

/** Limits the work of one render. It counts steps and not time, so that results are repeatable. */
export class Budget {
  #steps = 0;

  get spent(): number {
    return this.#steps;
  }

  spend(steps = 1): void {
    this.#steps += steps;
    if (this.#steps > LIMITS.steps) {
      throw new Fault(`rendering takes more than ${LIMITS.steps} steps`);
    }
  }

  spendOnText(length: number): void {
    this.spend(length / CHARACTERS_PER_STEP);
  }

  /** V8 finds a short part in one pass, but may compare a long one afresh at every position. */
  spendOnSearch(part: string, text: string): void {
    this.spendOnText(text.length * Math.floor(part.length / SHORT_PART));
  }
}

export function checkLength(length: number): void {
  if (length > LIMITS.textLength) {
    throw new Fault(`the text would be longer than ${LIMITS.textLength} characters`);
  }
}

export function checkItems(count: number): void {
  if (count > LIMITS.items) throw new Fault(`the result would have over ${LIMITS.items} items`);
}

export function checkDepth(depth: number, at?: number): void {
  if (depth > LIMITS.depth) throw new Fault(`nested more than ${LIMITS.depth} deep`, at);
}

/** Maps and joins, giving up as soon as the result is too long. */
export function joinWithin<T>(
  items: readonly T[],
  separator: string,
  show: (item: T, index: number) => string,
): string {
  let text = "";
  for (const [index, item] of items.entries()) {
    text += (index > 0 ? separator : "") + show(item, index);
    checkLength(text.length);
  }
  return text;
}
