import { formatProblem, type Problem } from "../model/problem.ts";
import { shorten } from "../model/admission/wording.ts";
import { escapeCharacter } from "../runtime/text.ts";

// Together well under the 16 KiB of headers that Node's HTTP client accepts.
const MAX_WARNINGS = 12;
const MAX_WARNING_LENGTH = 500;

const WARNING = /\d{3} \S+ "((?:[^"\\]|\\.)*)"/g;

/** The values of a response's `Warning` headers. */
export function formatWarnings(warnings: readonly Problem[]): string[] {
  const texts = [...new Set(warnings.map(formatProblem))];
  if (texts.length > MAX_WARNINGS) {
    const omitted = texts.splice(MAX_WARNINGS - 1);
    texts.push(`and ${omitted.length} more warnings`);
  }
  return texts.map((text) => {
    const printable = shorten(text.replace(/[^ -~]/g, escapeCharacter), MAX_WARNING_LENGTH);
    return `299 - "${printable.replace(/["\\]/g, "\\$&")}"`;
  });
}

/** The texts in a `Warning` header, whose repeats Fetch and Node both join with commas. */
export function parseWarnings(header: string | null | undefined): string[] {
  return [...(header ?? "").matchAll(WARNING)].map(([, text = ""]) => text.replace(/\\(.)/g, "$1"));
}
