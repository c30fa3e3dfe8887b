import { isJsonObject, type JsonObject } from "../objects/merge-patch.ts";
import { parseJson } from "./json-body.ts";
import { MAX_BODY_BYTES, nestsTooDeeply } from "./limits.ts";
import { badRequest, StatusError, tooDeep } from "./status.ts";
import { anyOf, quote, typeOf } from "./wording.ts";
import { parseYaml } from "./yaml-body.ts";

/** The media types that a route accepts, each with its parser. */
export type Formats = ReadonlyMap<string, (text: string) => unknown>;

export const OBJECT_FORMATS: Formats = new Map([
  ["application/json", parseJson],
  ["application/yaml", parseYaml],
]);

export const PATCH_FORMATS: Formats = new Map([["application/merge-patch+json", parseJson]]);

export async function readBody(
  request: Request,
  formats: Formats,
  { optional = false } = {},
): Promise<JsonObject> {
  const bytes = await readBytes(request);
  if (optional && bytes.length === 0) return {};

  const [mediaType = ""] = (request.headers.get("content-type") ?? "").split(";");
  const parse = formats.get(mediaType.trim().toLowerCase());
  if (!parse) {
    const message = `Content-Type must be ${anyOf([...formats.keys()])}, not ${quote(mediaType)}`;
    throw new StatusError("UnsupportedMediaType", message);
  }

  const text = decode(bytes);
  if (text.trim() === "") throw badRequest("the body is empty");
  const value = parse(text);
  if (!isJsonObject(value)) throw badRequest(`the body must be a map, not ${typeOf(value)}`);
  if (nestsTooDeeply(value)) throw tooDeep();
  return value;
}

async function readBytes({ headers, body }: Request): Promise<Uint8Array> {
  if (Number(headers.get("content-length")) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.byteLength;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The decoder also drops a byte order mark. */
function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw badRequest("the body is not UTF-8 text");
  }
}

function tooLarge(): StatusError {
  const message = `the body is larger than ${MAX_BODY_BYTES / 2 ** 20} MiB`;
  return new StatusError("RequestEntityTooLarge", message);
}
