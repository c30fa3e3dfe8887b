import { isDeepStrictEqual } from "node:util";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { ArmBody } from "../../client/arm.ts";

/** The body of a PATCH that turns `actual` into `next`. ARM replaces tags and lists whole. */
export function patchFor(actual: ArmBody, next: ArmBody): ArmBody {
  return { ...changedFields(actual, next), tags: next.tags };
}

function changedFields(actual: ArmBody, next: ArmBody): ArmBody {
  const patch: ArmBody = {};
  for (const name of Object.keys({ ...actual, ...next })) {
    const [from, to] = [actual[name], next[name]];
    if (isDeepStrictEqual(from, to)) continue;
    patch[name] = isJsonObject(from) && isJsonObject(to) ? changedFields(from, to) : (to ?? null);
  }
  return patch;
}
