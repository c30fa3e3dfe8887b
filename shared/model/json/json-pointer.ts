import { isJsonObject } from "./merge-patch.ts";

const INDEX = /^(0|[1-9]\d*)$/;

/** The steps of a JSON pointer (RFC 6901), or undefined if the text is not one. */
export function parsePointer(text: string): string[] | undefined {
  const [head, ...steps] = text.split("/");
  if (head !== "" || /~(?![01])/.test(text)) return undefined;
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Follows only a document's own fields, so that no path leads to a prototype. */
export function valueAt(document: unknown, steps: readonly string[]): unknown {
  return steps.reduce(childOf, document);
}

export function indexOf(step: string): number | undefined {
  return INDEX.test(step) ? Number(step) : undefined;
}

function childOf(parent: unknown, step: string): unknown {
  if (Array.isArray(parent)) return parent[indexOf(step) ?? parent.length];
  return isJsonObject(parent) && Object.hasOwn(parent, step) ? parent[step] : undefined;
}
