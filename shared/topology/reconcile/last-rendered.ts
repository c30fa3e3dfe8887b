import { LAST_RENDERED } from "../../objects/annotations.ts";
import { isJsonObject, type JsonObject } from "../../objects/merge-patch.ts";
import type { Manifest } from "../../objects/object.ts";

/** Anyone can edit the annotation, so one that makes no sense counts as none. */
export function lastRenderedOf({ metadata }: Manifest): JsonObject | undefined {
  try {
    const record: unknown = JSON.parse(metadata.annotations?.[LAST_RENDERED] ?? "");
    return isJsonObject(record) ? record : undefined;
  } catch {
    return undefined;
  }
}
