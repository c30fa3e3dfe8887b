import { Composer, isAlias, isMap, isNode, isScalar, isSeq, Lexer, Parser } from "yaml";
import type { CST, Scalar, YAMLMap } from "yaml";
import { isJsonObject, type JsonObject } from "./merge-patch.ts";

const MAX_DEPTH = 64;
const MAX_EXPANDED_SIZE = 1024 * 1024;

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const PREFIXED = /^0(x[\da-f]+|o[0-7]+|b[01]+)$/i;
const DECIMAL = /^(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const TYPED = /^tag:yaml\.org,2002:(int|float|bool|null)$/;

export class YamlError extends Error {
  override readonly name = "YamlError";
}

/**
 * Reads a YAML document as Cluster API does. Go's dialect is neither YAML 1.1 nor 1.2: `yes`
 * is true and 0644 is octal, but dates and 1:30 stay text. No message quotes the text.
 */
export function parseGoYaml(text: string, subject = "the output"): unknown {
  try {
    return readDocument(text);
  } catch (error) {
    throw error instanceof YamlError ? new YamlError(`${subject} ${error.message}`) : error;
  }
}

function readDocument(text: string): unknown {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, logLevel: "silent" });
  const [document, ...others] = composer.compose(tokensOf(text));
  const [error] = document?.errors ?? [];
  if (error) {
    const line = text.slice(0, error.pos[0]).split("\n").length;
    const what = error.code.toLowerCase().replaceAll("_", " ");
    throw new YamlError(`is not valid YAML at line ${line}: ${what}`);
  }
  const reader = new NodeReader();
  if (others.some(({ contents }) => reader.read(contents, 0) !== null)) {
    throw new YamlError("has several YAML documents");
  }
  return reader.read(document?.contents, 0);
}

/** Stops at deep nesting, before the library's recursion meets it. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep();
  }
  yield* parser.end();
}

function tooDeep(): YamlError {
  return new YamlError(`nests more than ${MAX_DEPTH} levels deep`);
}

class NodeReader {
  private size = 0;
  private readonly anchors = new Map<string, unknown>();

  read(node: unknown, depth: number): unknown {
    if (!isNode(node)) return null;
    if (isAlias(node)) {
      if (this.anchors.has(node.source)) return this.copy(this.anchors.get(node.source), depth);
      throw new YamlError("has a YAML alias that does not follow its anchor");
    }
    let value: unknown = null;
    if (isScalar(node)) value = scalarOf(node);
    else if (isSeq(node)) value = node.items.map((item) => this.read(item, depth + 1));
    else if (isMap(node)) value = this.readMap(node, depth + 1);
    if (node.anchor) this.anchors.set(node.anchor, value);
    return value;
  }

  private readMap(map: YAMLMap, depth: number): JsonObject {
    const fields = map.items.flatMap(({ key, value }): [string, unknown][] => {
      const name = this.read(key, depth);
      const field = this.read(value, depth);
      if (typeof name === "object") throw new YamlError("has a key that is not text");
      if (name !== "<<") return [[typeof name === "string" ? name : JSON.stringify(name), field]];
      const merged = [field].flat();
      if (!merged.every(isJsonObject)) throw new YamlError("merges (<<) what is no map");
      return merged.toReversed().flatMap((each) => Object.entries(each));
    });
    return Object.fromEntries(fields);
  }

  private copy(value: unknown, depth: number): unknown {
    this.size += typeof value === "string" ? value.length + 8 : 8;
    if (this.size > MAX_EXPANDED_SIZE) throw new YamlError("has aliases that expand too far");
    if (depth > MAX_DEPTH) throw tooDeep();
    if (Array.isArray(value)) return value.map((item) => this.copy(item, depth + 1));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map((field) => field.map((part) => this.copy(part, depth + 1))),
    );
  }
}

function scalarOf({ source = "", type, tag }: Scalar): unknown {
  if (tag === "tag:yaml.org,2002:binary") return Buffer.from(source, "base64").toString();
  if (tag ? !TYPED.test(tag) : type !== "PLAIN") return source;
  if (NULL.test(source)) return null;
  if (TRUE.test(source)) return true;
  if (FALSE.test(source)) return false;
  if (NOT_FINITE.test(source)) throw new YamlError("has a number that is not finite");
  return numberOf(source) ?? source;
}

function numberOf(source: string): number | undefined {
  if (source.startsWith("_")) return undefined;
  const digits = source.replaceAll("_", "").replace(/^[-+]/, "");
  if (!PREFIXED.test(digits) && !DECIMAL.test(digits)) return undefined;
  const size = /^0[0-7]+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
  if (!Number.isFinite(size)) return undefined;
  if (size > Number.MAX_SAFE_INTEGER) {
    throw new YamlError("has a number too large to keep exactly; quote it");
  }
  return source.startsWith("-") ? 0 - size : size;
}
