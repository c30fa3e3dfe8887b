export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Applies a JSON merge patch (RFC 7396): maps merge, null removes, and anything else, a list
 * included, replaces. Neither argument is changed.
 */
export function mergePatch(target: unknown, patch: JsonObject): JsonObject {
  // A Map, because assigning to a key named `__proto__` would set an object's prototype.
  const fields = new Map(isJsonObject(target) ? Object.entries(target) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) {
      fields.delete(name);
    } else if (isJsonObject(value)) {
      fields.set(name, mergePatch(fields.get(name), value));
    } else if (value !== undefined) {
      fields.set(name, value);
    }
  }
  return Object.fromEntries(fields);
}

/** The merge patch that sets one field. */
export function patchAt([name = "", ...rest]: readonly string[], value: unknown): JsonObject {
  return { [name]: rest.length > 0 ? patchAt(rest, value) : value };
}
