import protobuf, { type Reader } from "protobufjs/minimal.js";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { ENVELOPE, MESSAGES, type Field, type Message } from "./protobuf-messages.ts";
import { badRequest, StatusError } from "../status.ts";

const MAGIC = Buffer.from("k8s\0");
const VARINT = 0;
const LENGTH_DELIMITED = 2;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Turns what client-go's typed clients send, as in kubectl, Helm and k9s, into its JSON form. */
export function parseProtobuf(bytes: Uint8Array): JsonObject {
  try {
    return unwrap(bytes);
  } catch (error) {
    throw error instanceof StatusError ? error : malformed("it is cut short or garbled");
  }
}

function unwrap(bytes: Uint8Array): JsonObject {
  if (!MAGIC.equals(bytes.subarray(0, MAGIC.length))) throw malformed('it lacks the "k8s" prefix');
  // A message with no field set, such as Helm's DeleteOptions, has no bytes at all.
  const { typeMeta, raw = "", contentEncoding } = decode(ENVELOPE, bytes.subarray(MAGIC.length));
  if (!isJsonObject(typeMeta) || typeof raw !== "string") throw malformed("it holds no object");
  const message = MESSAGES.get(typeMeta["kind"]);
  if (!message || contentEncoding) {
    const kinds = [...MESSAGES.keys()].join(", ");
    const advice = `protobuf is read only uncompressed, and only for ${kinds}; send JSON`;
    throw new StatusError("UnsupportedMediaType", advice);
  }
  return { ...typeMeta, ...decode(message, Buffer.from(raw, "base64")) };
}

function decode(message: Message, bytes: Uint8Array): JsonObject {
  const reader = protobuf.Reader.create(bytes);
  const found = new Map<Field, unknown[]>();
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const [number, wireType] = [tag >>> 3, tag & 7];
    const field = message[number];
    if (!field) throw malformed(`it has an unknown field, number ${number}`);
    const values = found.get(field) ?? [];
    values.push(readValue(reader, field, wireType));
    found.set(field, values);
  }
  return Object.fromEntries([...found].flatMap(([field, values]) => asJson(field, values)));
}

function readValue(reader: Reader, [name, type, repeats]: Field, wireType: number): unknown {
  if (type === "ignored") return void reader.skipType(wireType);
  if (wireType !== (type === "bool" || type === "integer" ? VARINT : LENGTH_DELIMITED)) {
    throw malformed(`${name} has the wrong type`);
  }
  if (type === "bool") return reader.bool();
  if (type === "integer") return reader.int32();

  const bytes = reader.bytes();
  if (repeats === "map") return decode({ 1: ["key", "string"], 2: ["value", type] }, bytes);
  if (type === "string") return UTF8.decode(bytes);
  return type === "bytes" ? Buffer.from(bytes).toString("base64") : decode(type, bytes);
}

function asJson([name, , repeats]: Field, values: unknown[]): [string, unknown][] {
  if (repeats === "list") return [[name, values]];
  if (repeats === "map") {
    const entries = values.filter(isJsonObject).map(({ key = "", value = "" }) => [key, value]);
    return [[name, Object.fromEntries(entries)]];
  }
  // Kubernetes writes an empty string for every string field that is not set.
  const value = values.at(-1) ?? "";
  return value === "" ? [] : [[name, value]];
}

function malformed(why: string): StatusError {
  return badRequest(`the body is not valid Kubernetes protobuf: ${why}`);
}
