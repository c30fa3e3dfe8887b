import { LAST_RENDERED } from "../../model/annotations.ts";
import { fieldAt } from "../../model/json/json-values.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../../model/json/merge-patch.ts";
import { parseJson } from "./json-body.ts";
import { MAX_APPLY_BYTES, MAX_BODY_BYTES, nestsTooDeeply } from "../../model/admission/limits.ts";
import { parseProtobuf } from "./protobuf-body.ts";
import { badRequest, StatusError, tooDeep } from "../status.ts";
import { LAST_APPLIED } from "../../model/admission/three-way.ts";
import { anyOf, quote, typeOf } from "../../model/admission/wording.ts";
import { parseYaml } from "./yaml-body.ts";

/** The media types that a route accepts, each with its parser. */
export type Formats = ReadonlyMap<string, (bytes: Uint8Array) => unknown>;

export const OBJECT_FORMATS: Formats = new Map([
  ["application/json", readJson],
  ["application/yaml", (bytes) => parseYaml(decode(bytes))],
  ["application/vnd.kubernetes.protobuf", parseProtobuf],
]);

export async function readBody(
  request: Request,
  formats: Formats,
  { optional = false } = {},
): Promise<JsonObject> {
  const bytes = await readObjectBytes(request);
  if (optional && bytes.length === 0) return {};

  // `kubectl scale` names no type for the JSON that it puts.
  const mediaType = mediaTypeOf(request) || "application/json";
  const parse = formats.get(mediaType);
  if (!parse) throw unsupportedMediaType(mediaType, [...formats.keys()]);
  return asMap(parse(bytes));
}

export function readJson(bytes: Uint8Array): unknown {
  return parseJson(decode(bytes));
}

export function asMap(value: unknown): JsonObject {
  if (!isJsonObject(value)) throw badRequest(`the body must be a map, not ${typeOf(value)}`);
  if (nestsTooDeeply(value)) throw tooDeep();
  return value;
}

export function mediaTypeOf({ headers }: Request): string {
  const [mediaType = ""] = (headers.get("content-type") ?? "").split(";");
  return mediaType.trim().toLowerCase();
}

export function unsupportedMediaType(given: string, accepted: string[], advice = ""): StatusError {
  const message = `Content-Type must be ${anyOf(accepted)}, not ${quote(given)}${advice}`;
  return new StatusError("UnsupportedMediaType", message);
}

/** An object or a patch. Managed fields, and the records of applies and topologies, are not counted. */
export async function readObjectBytes(request: Request): Promise<Uint8Array> {
  const bytes = await readUpTo(request, MAX_APPLY_BYTES);
  if (bytes && (bytes.length <= MAX_BODY_BYTES || fitsWithoutRecords(bytes))) return bytes;
  throw tooLarge(MAX_BODY_BYTES);
}

export async function readBytes(request: Request, limit: number): Promise<Uint8Array> {
  const bytes = await readUpTo(request, limit);
  if (!bytes) throw tooLarge(limit);
  return bytes;
}

function fitsWithoutRecords(bytes: Uint8Array): boolean {
  try {
    const body = asMap(readJson(bytes));
    const has = (name: string): unknown => fieldAt(body, ["metadata", "annotations", name]);
    const isTracked = fieldAt(body, ["metadata", "managedFields"]);
    if (!has(LAST_APPLIED) && !has(LAST_RENDERED) && !isTracked) return false;
    // These have limits of their own, and merging into nothing drops the nulls.
    const metadata = { annotations: null, managedFields: null };
    const manifest = mergePatch({}, mergePatch(body, { metadata }));
    return Buffer.byteLength(JSON.stringify(manifest)) <= MAX_BODY_BYTES;
  } catch (error) {
    if (error instanceof StatusError) return false;
    throw error;
  }
}

/** Resolves with undefined as soon as the body is known to be over the limit. */
async function readUpTo(
  { headers, body }: Request,
  limit: number,
): Promise<Uint8Array | undefined> {
  const announced = Number(headers.get("content-length"));
  if (announced > limit) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.byteLength;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  // The Functions host drops a body that has no Content-Length, and passes the headers on.
  if (size === 0 && (announced > 0 || headers.has("transfer-encoding"))) throw lengthRequired();
  return Buffer.concat(chunks);
}

function decode(bytes: Uint8Array): string {
  const text = decodeUtf8(bytes);
  if (text.trim() === "") throw badRequest("the body is empty");
  return text;
}

/** The decoder also drops a byte order mark. */
export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw badRequest("the body is not UTF-8 text");
  }
}

function lengthRequired(): StatusError {
  const message =
    "the body did not arrive, so nothing was done: Azure Functions drops a chunked body, such as kubectl's with --raw -f; send it with a Content-Length";
  return new StatusError("LengthRequired", message);
}

export function tooLarge(limit: number): StatusError {
  const message = `the body is larger than ${limit / 2 ** 20} MiB`;
  return new StatusError("RequestEntityTooLarge", message);
}
