import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { addAt, type Fault, NO_VALUE, removeAt } from "../../model/json/json-edit.ts";
import { parsePointer, valueAt } from "../../model/json/json-pointer.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { MAX_BODY_BYTES, nestsTooDeeply } from "../../model/admission/limits.ts";
import { parseOrRefuse, StatusError, tooDeep } from "../status.ts";

const MAX_OPERATIONS = 1000;
const POINTER = 'must be a JSON pointer, such as "/spec/replicas"';

const pointer = z
  .string(POINTER)
  .transform(parsePointer)
  .pipe(z.array(z.string(), POINTER))
  .refine((steps) => !steps.includes("__proto__"), "must not go through __proto__");
const value = z.custom<unknown>((given) => given !== undefined, "is required");
const operation = z.discriminatedUnion(
  "op",
  [
    z.object({ op: z.enum(["add", "replace", "test"]), path: pointer, value }),
    z.object({ op: z.enum(["move", "copy"]), path: pointer, from: pointer }),
    z.object({ op: z.literal("remove"), path: pointer }),
  ],
  "must be add, remove, replace, move, copy or test",
);
const operations = z
  .array(z.unknown(), "a JSON patch must be a list of operations")
  .max(MAX_OPERATIONS, `a JSON patch may have at most ${MAX_OPERATIONS} operations`)
  .pipe(z.array(operation));

export type PatchOperation = z.infer<typeof operation>;

export function parseJsonPatch(body: unknown): PatchOperation[] {
  return parseOrRefuse(operations, body);
}

/**
 * Applies a JSON patch (RFC 6902) to a copy of the target. It is not left to a library because
 * a path must never follow an inherited field, and a few `copy` operations can fill the memory.
 */
export function jsonPatch(target: JsonObject, patch: readonly PatchOperation[]): JsonObject {
  const draft = new Draft(target);
  for (const [index, each] of patch.entries()) {
    const fault = draft.apply(each);
    if (fault) throw failed(`operation ${index} (${each.op}) ${fault}`);
  }
  if (!isJsonObject(draft.document)) throw failed("its result is not a map");
  if (nestsTooDeeply(draft.document)) throw tooDeep();
  return draft.document;
}

class Draft {
  document: unknown;
  private copiedSize = 0;

  constructor(target: JsonObject) {
    this.document = structuredClone(target);
  }

  apply(step: PatchOperation): Fault {
    const { path } = step;
    switch (step.op) {
      case "add":
        return this.add(path, structuredClone(step.value));
      case "remove":
        return this.remove(path);
      case "replace":
        return this.remove(path) ?? this.add(path, structuredClone(step.value));
      case "move": {
        const isInward = step.from.every((name, depth) => name === path[depth]);
        if (isInward && path.length > step.from.length) return "moves a value into itself";
        const moved = valueAt(this.document, step.from);
        return this.remove(step.from) ?? this.add(path, moved);
      }
      case "copy":
        return this.copy(valueAt(this.document, step.from), path);
      case "test":
        if (isDeepStrictEqual(valueAt(this.document, path), step.value)) return undefined;
        return "found another value";
    }
  }

  private add(path: string[], added: unknown): Fault {
    if (path.length > 0) return addAt(this.document, path, added);
    this.document = added;
    return undefined;
  }

  private remove(path: string[]): Fault {
    if (path.length > 0 || this.document === undefined) return removeAt(this.document, path);
    this.document = undefined;
    return undefined;
  }

  private copy(source: unknown, path: string[]): Fault {
    if (source === undefined) return NO_VALUE;
    if (nestsTooDeeply(source)) throw tooDeep();
    const text = JSON.stringify(source);
    this.copiedSize += text.length;
    if (this.copiedSize > MAX_BODY_BYTES) return "copies more than a request may hold";
    return this.add(path, JSON.parse(text));
  }
}

function failed(why: string): StatusError {
  return new StatusError("Invalid", `the JSON patch does not apply: ${why}`);
}
