import { createHash } from "node:crypto";
import { Fault } from "../fault.ts";
import { type Budget, checkDepth, joinWithin } from "../limits.ts";
import { fromData, sortedEntries, type Value } from "../values.ts";
import { Version } from "../version.ts";
import { type Call, type Functions, ofText, takes, type TemplateFunction } from "./call.ts";

const ESCAPED_ALWAYS = /[\u2028\u2029]/g;
const ESCAPED_FOR_HTML = /[<>&\u2028\u2029]/g;

export const encodings: Functions = {
  toJson: jsonWriter("", ESCAPED_FOR_HTML),
  toPrettyJson: jsonWriter("  ", ESCAPED_FOR_HTML),
  toRawJson: jsonWriter("", ESCAPED_ALWAYS),
  fromJson: takes(1, (call) => fromData(parseJson(call))),
  mustFromJson: takes(1, (call) => {
    const data = parseJson(call);
    if (data === undefined) throw new Fault("the text is not JSON");
    return fromData(data);
  }),
  b64enc: ofText((text) => Buffer.from(text).toString("base64")),
  b64dec: ofText((text) => {
    const encoded = text.replaceAll(/[\r\n]/g, "");
    if (encoded.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(encoded)) {
      throw new Fault("the text is not base64");
    }
    return Buffer.from(encoded, "base64").toString();
  }),
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
};

function digest(algorithm: string): TemplateFunction {
  return ofText((text) => createHash(algorithm).update(text).digest("hex"));
}

/** Classes rely on Sprig's fromJson giving nothing for bad text, to follow it with `default`. */
function parseJson(call: Call): unknown {
  const text = call.text(0);
  // Bad text costs an exception, however short it is.
  call.budget.spend(50 + text.length / 4);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function jsonWriter(indent: string, escaped: RegExp): TemplateFunction {
  return takes(1, ({ values, budget }) =>
    toJson(values[0], indent, budget, 0).replaceAll(
      escaped,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  );
}

/** Go sorts keys, and a JavaScript object cannot: it puts "9" before "10". */
function toJson(value: Value, indent: string, budget: Budget, depth: number): string {
  checkDepth(depth);
  budget.spend();
  const inner = (item: Value): string => toJson(item, indent, budget, depth + 1);
  const lines = <T>(items: T[], show: (item: T) => string): string => {
    if (items.length === 0) return "";
    const margin = indent && `\n${indent.repeat(depth)}`;
    return joinWithin(items, ",", (item) => margin + indent + show(item)) + margin;
  };
  if (Array.isArray(value)) return `[${lines(value, inner)}]`;
  if (value instanceof Map) {
    const colon = indent ? ": " : ":";
    const entries = sortedEntries(value, budget);
    return `{${lines(entries, ([key, item]) => inner(key) + colon + inner(item))}}`;
  }
  return JSON.stringify(value instanceof Version ? value.toString() : (value ?? null));
}
