import { messageOf } from "../../runtime/log.ts";
import { MAX_DEPTH } from "../../model/admission/limits.ts";
import { badField, badRequest, tooDeep } from "../status.ts";

/** A string, with the colon that makes it a key, or a mark of structure. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}[\],]/g;

export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may be a Secret.
    const position = / JSON( at position \d+)/.exec(messageOf(error))?.[1] ?? "";
    throw badRequest(`the body is not valid JSON${position}`);
  }
  refuseDuplicateKeys(text);
  return value;
}

/** `JSON.parse` silently keeps the last of two equal keys. The text must be valid JSON. */
function refuseDuplicateKeys(text: string): void {
  const open: { step: string | number; keys?: Set<string> }[] = [];
  for (const [token, quoted = "", colon] of text.matchAll(TOKEN)) {
    if (open.length > MAX_DEPTH) throw tooDeep();
    const inner = open.at(-1);
    if (token === "{") {
      open.push({ step: "", keys: new Set() });
    } else if (token === "[") {
      open.push({ step: 0 });
    } else if (token === "}" || token === "]") {
      open.pop();
    } else if (token === "," && typeof inner?.step === "number") {
      inner.step += 1;
    } else if (colon && inner?.keys) {
      inner.step = String(JSON.parse(quoted));
      if (inner.keys.has(inner.step)) {
        const path = open.map(({ step }) => step);
        throw badField(path, "duplicate key; keep only one");
      }
      inner.keys.add(inner.step);
    }
  }
}
