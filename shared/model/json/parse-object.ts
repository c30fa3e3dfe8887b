import { isJsonObject, type JsonObject } from "./merge-patch.ts";

/** Undefined unless the text is a JSON object. */
export function parseObject(text = ""): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
