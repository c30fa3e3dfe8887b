/**
 * How a list or a map is merged and owned, where that is not the default: a list as one value, and a
 * map key by key. `"set"` and `keys` are `x-kubernetes-list-type`'s `set` and `map`, and `"atomic"`
 * is `x-kubernetes-map-type`'s.
 */
export type MergeType = "atomic" | "set" | { keys: readonly string[] };

/** By dotted path from the object's root. `*` stands for each item of a list, or each value of a map. */
export type MergeTypes = Readonly<Record<string, MergeType>>;

export interface MergeTypeTree {
  type?: MergeType;
  children: Map<string, MergeTypeTree>;
}

export const METADATA_MERGE_TYPES: MergeTypes = {
  "metadata.finalizers": "set",
  "metadata.ownerReferences": { keys: ["uid"] },
  "metadata.ownerReferences.*": "atomic",
};

export function treeOf(types: MergeTypes): MergeTypeTree {
  const root: MergeTypeTree = { children: new Map() };
  for (const [path, type] of Object.entries(types)) {
    let node = root;
    for (const step of path.split(".")) {
      const child = node.children.get(step) ?? { children: new Map() };
      node.children.set(step, child);
      node = child;
    }
    node.type = type;
  }
  return root;
}
