import { inflateRawSync } from "node:zlib";
import type { z } from "zod";
import { badField, parseOrRefuse } from "../status.ts";
import { readBytes, readJson } from "./body.ts";

/** The largest row that a table holds is more than the usual limit once it is in base64. */
const MAX_BATCH_BYTES = 2 * 2 ** 20;
const MAX_INFLATED_BYTES = 64 * 2 ** 20;

export async function readRequest<T>(
  { request }: { request: Request },
  schema: z.ZodType<T>,
): Promise<T> {
  const bytes = await readBytes(request, MAX_BATCH_BYTES);
  return parseOrRefuse(schema, bytes.length === 0 ? {} : readJson(bytes));
}

/** The JSON in a request's field `deflated`. */
export function readDeflated(base64: string): unknown {
  return readJson(inflate(base64));
}

function inflate(base64: string): Uint8Array {
  try {
    return inflateRawSync(Buffer.from(base64, "base64"), { maxOutputLength: MAX_INFLATED_BYTES });
  } catch {
    throw badField(["deflated"], `must inflate to at most ${MAX_INFLATED_BYTES / 2 ** 20} MiB`);
  }
}
