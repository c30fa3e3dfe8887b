import { z } from "zod";
import { group, objectName, quotedText, textOrNumber } from "../../../model/fields.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { FieldPath } from "../../../model/problem.ts";

const identifier = z.string().min(1).max(253);

export const arg = z.strictObject({
  name: identifier.describe("As in {{args.NAME}}."),
  value: textOrNumber(quotedText.max(8000)).optional().describe("A Rollout may override it."),
  valueFrom: group("Instead of a value.", {
    secretKeyRef: z
      .strictObject({
        name: objectName.describe("A Secret in Slipway, in the run's namespace."),
        key: identifier.describe("Its key."),
      })
      .describe("Read for each measurement, and never shown."),
  }),
});

export type Arg = z.infer<typeof arg>;

export const MASK = "*****";

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

export interface Placeholder {
  path: FieldPath;
  text: string;
  /** Absent if it is not of the form `{{args.NAME}}`. */
  name: string | undefined;
}

function argNamed(inner: string): string | undefined {
  return /^args\.(\S+)$/.exec(inner.trim())?.[1];
}

export function placeholdersIn(value: unknown, path: FieldPath = []): Placeholder[] {
  if (typeof value === "string") {
    const found = [...value.matchAll(PLACEHOLDER)];
    return found.map(([text, inner = ""]) => ({ path, text, name: argNamed(inner) }));
  }
  if (Array.isArray(value)) return value.flatMap((each, at) => placeholdersIn(each, [...path, at]));
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, each]) => placeholdersIn(each, [...path, key]));
}

/** False while the value holds a placeholder. */
export function isResolved(value: unknown): boolean {
  return placeholdersIn(value).length === 0;
}

/** Substitutes into every string, in one pass. An arg that has no value here stays as written. */
export function withArgs<T>(subject: T, values: ReadonlyMap<string, string>): T {
  const substitute = (_: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replace(
          PLACEHOLDER,
          (text, inner: string) => values.get(argNamed(inner) ?? "") ?? text,
        )
      : value;
  return JSON.parse(JSON.stringify(subject), substitute) as T;
}

export function plainValues(args: readonly Arg[] = []): Map<string, string> {
  return new Map(args.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));
}

/** The args' values for display, with each secret masked. */
export function maskedValues(args: readonly Arg[] = []): Map<string, string> {
  const secrets = args.filter(({ valueFrom }) => valueFrom);
  return new Map([...plainValues(args), ...secrets.map(({ name }) => [name, MASK] as const)]);
}
