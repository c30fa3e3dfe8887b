import { Composer, isAlias, isMap, isNode, isScalar, isSeq, type YAMLMap } from "yaml";
import type { FieldPath } from "../../model/problem.ts";
import { MAX_BODY_BYTES } from "../../model/admission/limits.ts";
import { yamlTokens } from "../../model/yaml-tokens.ts";
import { badRequest, badField, tooDeep } from "../status.ts";

/** The library searches the document for each alias that it resolves, so none is cheap. */
const ALIAS_COST = 1024;

/** Parses one YAML document. No message quotes a value, because the body may be a Secret. */
export function parseYaml(text: string): unknown {
  // The library's own check for duplicate keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "silent" });
  const documents = [...composer.compose(yamlTokens(text, tooDeep))];
  const [document, ...others] = documents.filter(({ contents }) => !isEmpty(contents));
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) {
    const line = text.slice(0, fault.pos[0]).split("\n").length;
    const what = fault.code.toLowerCase().replaceAll("_", " ");
    throw badRequest(`the body is not valid YAML at line ${line}: ${what}`);
  }
  if (others.length > 0)
    throw badRequest("the body has several YAML documents; send one at a time");

  expandedSize(document?.contents, [], new Map());
  try {
    return document?.toJS({ maxAliasCount: -1 });
  } catch {
    throw badRequest("the body is not valid YAML: a merge key (<<) must refer to maps");
  }
}

function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

/** Measures what aliases would expand to without expanding them, and refuses too much. */
function expandedSize(node: unknown, path: FieldPath, anchors: Map<string, number>): number {
  if (!isNode(node)) return 0;
  if (isAlias(node)) {
    const size = anchors.get(node.source);
    if (size === undefined) throw badField(path, "an alias must follow the whole of its anchor");
    return size + ALIAS_COST;
  }

  if (node.anchor) anchors.delete(node.anchor);
  let size = isScalar(node) ? (node.source?.length ?? 0) : 1;
  const children = isMap(node) ? fieldsOf(node, path) : isSeq(node) ? node.items.entries() : [];
  for (const [step, child] of children) {
    size += expandedSize(child, [...path, step], anchors);
    if (size > MAX_BODY_BYTES)
      throw badRequest("the body's YAML aliases expand too far; use fewer");
  }
  if (node.anchor) anchors.set(node.anchor, size);
  return size;
}

/** Each key and each value of a map, with the field that it belongs to. */
function* fieldsOf(map: YAMLMap, path: FieldPath): Generator<[string, unknown]> {
  const names = new Set<string>();
  for (const { key, value } of map.items) {
    if (!isScalar(key)) throw badField(path, "keys must be strings");
    const name = String(key.value);
    if (names.has(name)) throw badField([...path, name], "duplicate key; keep only one");
    names.add(name);
    yield [name, key];
    yield [name, value];
  }
}
