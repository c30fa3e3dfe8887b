import { nestsTooDeeply } from "../admission/limits.ts";
import { canonicalJson } from "../json/canonical-json.ts";
import { isJsonObject, type JsonObject } from "../json/merge-patch.ts";
import { childOf, fieldSet, type FieldSet } from "./field-set.ts";

/** Stands for a field itself, beside the fields below it. */
const SELF = ".";
/** Longer than the key of any label. A kind with no schema can have keys of any length. */
const MAX_STEP_LENGTH = 400;

export function toFieldsV1(set: FieldSet): JsonObject {
  const { isMember, children } = set;
  const fields: JsonObject = isMember && children.size > 0 ? { [SELF]: {} } : {};
  for (const step of [...children.keys()].toSorted()) fields[step] = toFieldsV1(childOf(set, step));
  return fields;
}

/** Undefined if the value is not FieldsV1. */
export function fromFieldsV1(value: unknown): FieldSet | undefined {
  const set = parse(value);
  return set && { ...set, isMember: false };
}

function parse(value: unknown): FieldSet | undefined {
  if (!isJsonObject(value)) return undefined;
  const children: [string, FieldSet][] = [];
  for (const text of Object.keys(value)) {
    if (text === SELF) continue;
    const step = canonicalStep(text);
    const child = parse(value[text]);
    if (step === undefined || !child) return undefined;
    children.push([step, child]);
  }
  return fieldSet(children.length === 0 || SELF in value, children, (child) => child);
}

/** Clients differ in how they order and escape the JSON in a step. */
function canonicalStep(step: string): string | undefined {
  const prefix = step.slice(0, 2);
  if (prefix === "f:") return step;
  try {
    const value: unknown = JSON.parse(step.slice(2));
    const isValid = prefix === "v:" || (prefix === "k:" && isJsonObject(value));
    return isValid && !nestsTooDeeply(value) ? prefix + canonicalJson(value) : undefined;
  } catch {
    return undefined;
  }
}

/** As Kubernetes names a field in a conflict: `.spec.subnets[name="nodes"].role`. */
export function formatSteps(steps: readonly string[]): string {
  return steps.map((step) => formatStep(step).slice(0, MAX_STEP_LENGTH)).join("");
}

function formatStep(step: string): string {
  const text = step.slice(2);
  if (step.startsWith("f:")) return `.${text}`;
  if (step.startsWith("v:")) return `[=${text}]`;
  const keys = Object.entries(JSON.parse(text) as JsonObject);
  return `[${keys.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(",")}]`;
}
