import type { ControlPlane, ListPage } from "../engine/control-plane.ts";
import { meets, type Requirement } from "../model/label-selector.ts";
import type { StoredObject } from "../model/object.ts";
import { isName, isNamespace } from "../model/admission/metadata.ts";
import { matchesField, requiredValue, type FieldTest } from "./selectors/fields.ts";
import { inVersion, type Collection } from "./target.ts";

export const OBJECT_FIELDS: readonly string[] = ["metadata.name", "metadata.namespace"];

export const EMPTY_PAGE: ListPage = { items: [], next: undefined };

export interface Selectors {
  labels: Requirement[];
  fields: FieldTest[];
}

/** The objects that a list or a watch is about. */
export interface Selection extends Collection {
  /** Set when it can hold only the object of this name. */
  name: string | undefined;
  /** Whether a watch leaves out its replay for a client that is up to date. */
  skipsReplay?: boolean;
  /** At most `limit` objects. A page may be short, even empty, and still have a next. */
  page(limit: number, from: string | undefined): Promise<ListPage>;
}

/** Selectors narrow what is read: one that names an object costs a single row. */
export function selectObjects(
  controlPlane: ControlPlane,
  { kind, version, namespace: inPath }: Collection,
  selectors: Selectors,
): Selection {
  const { fields } = selectors;
  const namespace = kind.namespaced
    ? inPath || (requiredValue(fields, "metadata.namespace") ?? "")
    : "";
  const name = namespace || !kind.namespaced ? requiredValue(fields, "metadata.name") : undefined;
  const collection = { kind, version, namespace };
  const type = { group: kind.group, kind: kind.kind };

  async function candidates(limit: number, from: string | undefined): Promise<ListPage> {
    if (namespace && !isNamespace(namespace)) return EMPTY_PAGE;
    if (name === undefined) {
      return controlPlane.list({ ...type, namespace: namespace || undefined, limit, from });
    }
    const object = isName(name) && (await controlPlane.get({ ...type, namespace, name }));
    return object ? { items: [object], next: undefined } : EMPTY_PAGE;
  }

  return {
    ...collection,
    name,
    async page(limit, from) {
      const { items, next } = await candidates(limit, from);
      const selected = items.filter((item) => isSelected(item, selectors));
      return { items: selected.map((item) => inVersion(collection, item)), next };
    },
  };
}

export function isSelected(object: StoredObject, { labels, fields }: Selectors): boolean {
  return (
    labels.every((requirement) => meets(requirement, object.metadata.labels ?? {})) &&
    fields.every((test) => matchesField(test, object))
  );
}
