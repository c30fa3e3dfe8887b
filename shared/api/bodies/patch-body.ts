import type { Kind } from "../../model/kind.ts";
import { mergePatch, type JsonObject } from "../../model/json/merge-patch.ts";
import { asMap, mediaTypeOf, readJson, readObjectBytes, unsupportedMediaType } from "./body.ts";
import { jsonPatch, parseJsonPatch } from "./json-patch.ts";
import { StatusError } from "../status.ts";
import { strategicMerge } from "./strategic-merge.ts";

/** A request's change to a document. It is applied again if another write gets in first. */
export type Edit = (current: JsonObject) => JsonObject;

const MERGE = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";
const STRATEGIC = "application/strategic-merge-patch+json";
const SERVER_SIDE_APPLY = "application/apply-patch+yaml";

/** As in Kubernetes, only the built-in kinds take a strategic merge patch. */
export function patchTypesOf({ group }: Kind): string[] {
  return group === "" ? [MERGE, JSON_PATCH, STRATEGIC] : [MERGE, JSON_PATCH];
}

export async function readPatch(request: Request, kind: Kind): Promise<Edit> {
  const bytes = await readObjectBytes(request);
  const type = mediaTypeOf(request);
  if (!patchTypesOf(kind).includes(type)) throw unsupportedPatchType(type, kind);

  const body = readJson(bytes);
  if (type === JSON_PATCH) {
    const operations = parseJsonPatch(body);
    return (current) => jsonPatch(current, operations);
  }
  const patch = asMap(body);
  return (current) => (type === MERGE ? mergePatch : strategicMerge)(current, patch);
}

function unsupportedPatchType(type: string, kind: Kind): StatusError {
  if (type === SERVER_SIDE_APPLY) {
    const message =
      "server-side apply is not supported; use kubectl apply without --server-side, or slipway apply";
    return new StatusError("UnsupportedMediaType", message);
  }
  const advice = type === STRATEGIC ? "; give kubectl patch --type=merge or --type=json" : "";
  return unsupportedMediaType(type, patchTypesOf(kind), advice);
}
