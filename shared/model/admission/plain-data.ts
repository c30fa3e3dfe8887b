import type { JsonObject } from "../json/merge-patch.ts";
import type { FieldPath, Problem } from "../problem.ts";

/**
 * Copies a document without its null fields, which mean the same as absent ones, and without
 * what JSON cannot hold. The copy shares nothing, even where YAML aliases made the original do so.
 */
export function plainData(document: JsonObject): { data: JsonObject; problems: Problem[] } {
  const problems: Problem[] = [];

  function copyMap(map: object, path: FieldPath): JsonObject {
    const fields: JsonObject = {};
    for (const [name, value] of Object.entries(map)) {
      if (name === "__proto__") {
        problems.push({ path: [...path, name], message: "is not allowed as a key; remove it" });
        continue;
      }
      const field = copy(value, path, name);
      if (field !== null) fields[name] = field;
    }
    return fields;
  }

  function copy(value: unknown, parent: FieldPath, step: string | number): unknown {
    if (value === null || value === undefined) return null;
    if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
      return value;
    }
    const path = [...parent, step];
    if (Array.isArray(value)) return value.map((item, index) => copy(item, path, index));
    if (isPlainMap(value)) return copyMap(value, path);
    problems.push({ path, message: "is not a value that JSON can hold; write it as a string" });
    return null;
  }

  return { data: copyMap(document, []), problems };
}

function isPlainMap(value: unknown): value is object {
  return Object.prototype.toString.call(value) === "[object Object]";
}
