import type { Kind } from "../../model/kind.ts";
import { fieldAt } from "../../model/json/json-values.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../../model/json/merge-patch.ts";
import {
  asMap,
  decodeUtf8,
  mediaTypeOf,
  readJson,
  readObjectBytes,
  unsupportedMediaType,
} from "./body.ts";
import { jsonPatch, parseJsonPatch } from "./json-patch.ts";
import { badField, StatusError } from "../status.ts";
import { strategicMerge } from "./strategic-merge.ts";
import { parseYaml } from "./yaml-body.ts";

/** A request's change to a document. It is applied again if another write gets in first. */
export type Edit = (current: JsonObject) => JsonObject;

const MERGE = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";
const STRATEGIC = "application/strategic-merge-patch+json";
const APPLY = "application/apply-patch+yaml";

/** As in Kubernetes, only the built-in kinds take a strategic merge patch. */
export function patchTypesOf({ group }: Kind): string[] {
  return group === "" ? [MERGE, JSON_PATCH, STRATEGIC, APPLY] : [MERGE, JSON_PATCH, APPLY];
}

export function isApply(request: Request): boolean {
  return mediaTypeOf(request) === APPLY;
}

/** The manifest of a server-side apply. */
export async function readApplied(request: Request): Promise<JsonObject> {
  const manifest = asMap(readJsonOrYaml(await readObjectBytes(request)));
  for (const field of ["apiVersion", "kind"]) {
    if (typeof manifest[field] !== "string" || manifest[field] === "") {
      throw badField([field], "is required in a server-side apply");
    }
  }
  if (!isJsonObject(manifest["metadata"] ?? {})) throw badField(["metadata"], "must be a map");
  const owners = ["metadata", "managedFields"];
  if (fieldAt(manifest, owners)) {
    throw badField(owners, "must be left out of a server-side apply; remove it");
  }
  return manifest;
}

/** Go clients send JSON, which is YAML too, but much faster to read as JSON. */
function readJsonOrYaml(bytes: Uint8Array): unknown {
  try {
    return readJson(bytes);
  } catch (error) {
    if (!(error instanceof StatusError)) throw error;
    return parseYaml(decodeUtf8(bytes));
  }
}

/** Any patch but an apply. */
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
  const advice = type === STRATEGIC ? "; give kubectl patch --type=merge or --type=json" : "";
  return unsupportedMediaType(type, patchTypesOf(kind), advice);
}
