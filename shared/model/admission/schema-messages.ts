import type { z } from "zod";
import { anyOf, quote, REQUIRED, typeOf } from "./wording.ts";

type RawIssue = z.core.$ZodRawIssue;

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  tuple: "a list",
  object: "a map",
  record: "a map",
  int: "a whole number",
  boolean: "true or false",
};

/** The message for an issue whose schema sets none. Undefined keeps zod's default. */
export function messageFor(issue: RawIssue, secret: boolean): string | undefined {
  const { input } = issue;
  if (input === undefined && issue.code !== "custom") return REQUIRED;
  switch (issue.code) {
    case "invalid_type":
      return wrongType([issue.expected], input);
    case "invalid_value":
      return wrongChoice(issue.values, secret ? undefined : input);
    case "invalid_union":
      return noAlternative(issue);
    case "invalid_key":
      return issue.issues[0]?.message;
    case "invalid_format":
      return issue.format === "regex"
        ? `must match ${issue.pattern}`
        : `must be valid ${issue.format}`;
    case "too_small":
      if (issue.minimum === 1 && typeof input !== "number") return "must not be empty";
      return outOfBounds(
        issue.inclusive === false ? "more than" : "at least",
        issue.minimum,
        input,
      );
    case "too_big":
      return outOfBounds(issue.inclusive === false ? "less than" : "at most", issue.maximum, input);
    default:
      return undefined;
  }
}

function wrongType(expected: readonly string[], input: unknown): string {
  const wanted = anyOf([...new Set(expected.map((type) => TYPE_NAMES[type] ?? `a ${type}`))]);
  if (typeof input === "number" && expected.includes("int")) return `must be ${wanted}`;
  const needsQuotes = expected.includes("string") && typeof input !== "object";
  return `must be ${wanted}, not ${typeOf(input)}${needsQuotes ? "; put it in quotes" : ""}`;
}

function wrongChoice(choices: readonly unknown[], input?: unknown): string {
  const rule = `must be ${anyOf(choices.map((choice) => JSON.stringify(choice)))}`;
  return typeof input === "string" ? `${rule}, not ${quote(input)}` : rule;
}

function noAlternative(issue: Extract<RawIssue, { code: "invalid_union" }>): string {
  if (Array.isArray(issue["options"])) return wrongChoice(issue["options"]);
  const expected: string[] = [];
  for (const [first] of issue.errors) {
    if (first === undefined) continue;
    // The alternative whose type matches has the most useful message.
    if (first.code !== "invalid_type" || first.path.length > 0) {
      return [first.path.join("."), first.message].join(" ").trim();
    }
    expected.push(first.expected);
  }
  return expected.length > 0 ? wrongType(expected, issue.input) : "is not valid";
}

function outOfBounds(relation: string, bound: number | bigint, input: unknown): string {
  if (typeof input === "string") return `must be ${relation} ${bound} characters long`;
  if (Array.isArray(input))
    return `must have ${relation} ${bound} ${bound === 1 ? "item" : "items"}`;
  return `must be ${relation} ${bound}`;
}
