import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { MAX_DEPTH } from "../../shared/model/admission/limits.ts";
import type { FieldPath } from "../../shared/model/problem.ts";
import { LimitExceeded, tooDeep } from "./syntax.ts";

/** A JSON value that remembers where each of its parts was written. */
export interface Tree {
  value: unknown;
  /** For a field, the offset of its key. */
  offset: number;
  /** For a scalar, where its text starts and ends. */
  range?: [number, number];
  children?: Map<string | number, Tree>;
  /** Roughly its length as JSON, with aliases expanded. */
  size: number;
  depth: number;
}

export interface TreeListener {
  problem(offset: number, path: FieldPath, message: string): void;
  /** Called for each key and string. */
  text(text: string, path: FieldPath): void;
}

const MAX_ALIASED_SIZE = 8 * 2 ** 20;

/** Converts the documents of one file. Aliases share their anchor's tree and are never copied. */
export class TreeBuilder {
  private readonly anchors = new Map<string, Tree>();
  private aliasedSize = 0;

  constructor(private readonly listener: TreeListener) {}

  build(root: ParsedNode | null): Tree {
    this.anchors.clear();
    return this.convert(root, []);
  }

  private convert(node: ParsedNode | null, path: FieldPath): Tree {
    if (!node) return leaf(null, 0);
    const [offset] = node.range;
    if (isAlias(node)) return this.follow(node.source, offset, path);
    let tree: Tree;
    if (isScalar(node)) {
      tree = this.convertScalar(node, path);
    } else if (isMap(node)) {
      const fields = this.convertFields(node, path);
      const entries = [...fields].map(([key, field]) => [key, field.value]);
      tree = branch(Object.fromEntries(entries), offset, fields);
    } else {
      const items = node.items.map((item, index) => this.convert(item, [...path, index]));
      const values = items.map((item) => item.value);
      tree = branch(values, offset, new Map(items.entries()));
    }
    if (tree.depth > MAX_DEPTH) throw tooDeep(offset);
    if (node.anchor) this.anchors.set(node.anchor, tree);
    return tree;
  }

  private follow(anchor: string, offset: number, path: FieldPath): Tree {
    const tree = this.anchors.get(anchor);
    if (!tree) {
      const message = 'no anchor above defines this alias; a value starting with "*" needs quotes';
      this.listener.problem(offset, path, message);
      return leaf(null, offset);
    }
    this.aliasedSize += tree.size;
    if (this.aliasedSize > MAX_ALIASED_SIZE) {
      throw new LimitExceeded(offset, "aliases expand to far more than an object may hold");
    }
    return { ...tree, offset };
  }

  private convertScalar(node: Scalar.Parsed, path: FieldPath): Tree {
    const value = scalarValue(node);
    if (typeof value === "string") this.listener.text(value, path);
    if (typeof value === "number" && !Number.isFinite(value)) {
      this.listener.problem(node.range[0], path, "is not a number that JSON can hold; quote it");
    }
    return { ...leaf(value, node.range[0]), range: [node.range[0], node.range[1]] };
  }

  private convertFields(node: YAMLMap.Parsed, path: FieldPath): Map<string | number, Tree> {
    const fields = new Map<string | number, Tree>();
    const written = new Set<string>();
    for (const { key, value } of node.items) {
      const [offset] = key.range;
      const keyValue = this.convert(key, path).value;
      if (!isScalar(key) && typeof keyValue !== "string") {
        const message = 'a key must be plain text; a value that starts with "{{" needs quotes';
        this.listener.problem(offset, path, message);
        continue;
      }
      const name = isScalar(key) ? key.source : String(keyValue);
      if (name === "<<" && isScalar(key) && key.type === "PLAIN") {
        this.merge(fields, { ...this.convert(value, path), offset }, path);
        continue;
      }
      if (written.has(name)) {
        this.listener.problem(offset, [...path, name], "duplicate key; remove one of the two");
      }
      written.add(name);
      fields.set(name, { ...this.convert(value, [...path, name]), offset });
    }
    return fields;
  }

  private merge(fields: Map<string | number, Tree>, merged: Tree, path: FieldPath): void {
    const sources = Array.isArray(merged.value) ? (merged.children?.values() ?? []) : [merged];
    for (const { children, value } of sources) {
      if (!children || Array.isArray(value)) {
        this.listener.problem(merged.offset, path, '"<<" takes a mapping, or a list of mappings');
        continue;
      }
      for (const [name, field] of children) if (!fields.has(name)) fields.set(name, field);
    }
  }
}

/** A field or, if it is missing, the nearest field that should contain it. */
export function locate(tree: Tree, path: FieldPath): Tree {
  let nearest = tree;
  for (const step of path) {
    const child = nearest.children?.get(step);
    if (!child) break;
    nearest = child;
  }
  return nearest;
}

/** Kubernetes reads YAML 1.1, where `yes` is true and a file mode such as `0644` is octal. */
function scalarValue({ value, source, type, tag }: Scalar.Parsed): unknown {
  if (Buffer.isBuffer(value)) return value.toString();
  if (typeof value === "object" && value !== null) return source;
  if (type !== "PLAIN" || tag) return value;
  if (/^(yes|Yes|YES|on|On|ON)$/.test(source)) return true;
  if (/^(no|No|NO|off|Off|OFF)$/.test(source)) return false;
  return /^0[0-7]+$/.test(source) ? Number.parseInt(source, 8) : value;
}

function leaf(value: unknown, offset: number): Tree {
  return { value, offset, size: String(value).length + 1, depth: 0 };
}

function branch(value: unknown, offset: number, children: Map<string | number, Tree>): Tree {
  let size = 2;
  let depth = 0;
  for (const [key, child] of children) {
    size += child.size + (typeof key === "string" ? key.length : 0);
    depth = Math.max(depth, child.depth);
  }
  return { value, offset, children, size, depth: depth + 1 };
}
