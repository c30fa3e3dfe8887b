import { isJsonObject, type JsonObject } from "../objects/merge-patch.ts";
import { parseJson } from "./json-body.ts";
import { MAX_BODY_BYTES, nestsTooDeeply } from "./limits.ts";
import { parseProtobuf } from "./protobuf-body.ts";
import { badRequest, StatusError, tooDeep } from "./status.ts";
import { anyOf, quote, typeOf } from "./wording.ts";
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
  const bytes = await readBytes(request);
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

export async function readBytes(
  { headers, body }: Request,
  limit = MAX_BODY_BYTES,
): Promise<Uint8Array> {
  if (Number(headers.get("content-length")) > limit) throw tooLarge(limit);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.byteLength;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Uint8Array): string {
  const text = asUtf8(bytes);
  if (text.trim() === "") throw badRequest("the body is empty");
  return text;
}

/** The decoder also drops a byte order mark. */
function asUtf8(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw badRequest("the body is not UTF-8 text");
  }
}

function tooLarge(limit: number): StatusError {
  const message = `the body is larger than ${limit / 2 ** 20} MiB`;
  return new StatusError("RequestEntityTooLarge", message);
}
