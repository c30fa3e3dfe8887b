import { LAST_RENDERED } from "../../../model/annotations.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest } from "../../../model/object.ts";

/** What the topology last rendered for an object. Anyone can edit it, so bad JSON counts as absent. */
export function lastRenderedOf({ metadata }: Manifest): JsonObject | undefined {
  try {
    const record: unknown = JSON.parse(metadata.annotations?.[LAST_RENDERED] ?? "");
    return isJsonObject(record) ? record : undefined;
  } catch {
    return undefined;
  }
}
