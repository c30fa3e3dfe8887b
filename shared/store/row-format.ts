import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Cipher } from "./cipher.ts";
import { FormatError, TooLargeError } from "./errors.ts";
import type { Fields, Row, Write } from "./table.ts";

export const ROW_FORMAT = 1;

/** In base64, as it travels, a chunk is exactly the 32,768 characters that a property allows. */
const CHUNK_BYTES = 24_576;
/** Leaves room for keys and property names within the 1 MiB of an entity. */
const MAX_BODY_BYTES = 41 * CHUNK_BYTES;
/** An object's version and author, and a Secret's encryption. */
const WRITE_OVERHEAD = 512;

/** A run row is rewritten at every step, and is mostly signed URLs that no effort would shrink. */
const FASTEST = { level: 1 };

/** A value together with the ETag that a write must present to change it. */
export interface Versioned<T> {
  value: T;
  etag: string;
}

export interface Encoding {
  /** When the timer should look at this row. */
  dueAt?: number | undefined;
  sealing?: { cipher: Cipher; place: string } | undefined;
}

/** Every row holds its value as JSON, compressed, perhaps encrypted, in numbered chunks. */
export function encodeRow(value: unknown, { dueAt, sealing }: Encoding = {}): Fields {
  const compressed = deflateRawSync(JSON.stringify(value), FASTEST);
  const sealed = sealing?.cipher.seal(compressed, sealing.place);
  const body = sealed?.data ?? compressed;
  if (body.length > MAX_BODY_BYTES) throw new TooLargeError(body.length, MAX_BODY_BYTES);

  const fields: Fields = { format: ROW_FORMAT };
  if (sealed) fields["keyId"] = sealed.keyId;
  if (dueAt !== undefined) fields["dueAt"] = new Date(dueAt).toISOString();
  for (let index = 0; index * CHUNK_BYTES < body.length; index += 1) {
    fields[`body${index}`] = body.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
  }
  return fields;
}

/** The error that storing a value would throw, allowing for what a write adds to it. */
export function sizeErrorOf(value: unknown): TooLargeError | undefined {
  const size = deflateRawSync(JSON.stringify(value), FASTEST).length + WRITE_OVERHEAD;
  return size > MAX_BODY_BYTES ? new TooLargeError(size, MAX_BODY_BYTES) : undefined;
}

export function decodeRow<T>({ partition, row, etag, fields }: Row, cipher?: Cipher): Versioned<T> {
  if (fields["format"] !== ROW_FORMAT) {
    throw new FormatError(`row ${row} of ${partition}`, fields["format"], ROW_FORMAT);
  }
  const chunks: Uint8Array[] = [];
  for (let chunk; (chunk = fields[`body${chunks.length}`]) instanceof Uint8Array;) {
    chunks.push(chunk);
  }
  const data = Buffer.concat(chunks);
  const keyId = fields["keyId"];
  const compressed =
    cipher && keyId ? cipher.open({ keyId: String(keyId), data }, partition) : data;
  return { value: JSON.parse(inflateRawSync(compressed).toString()) as T, etag };
}

/** A write that succeeds only if the row is still as it was read, or still absent. */
export function conditionalWrite(
  row: string,
  fields: Fields,
  read: { etag: string } | undefined,
): Extract<Write, { action: "insert" | "replace" }> {
  return read
    ? { action: "replace", row, fields, etag: read.etag }
    : { action: "insert", row, fields };
}
