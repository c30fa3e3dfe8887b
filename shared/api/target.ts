import { apiVersionOf, converted, type Kind } from "../model/kind.ts";
import type { ObjectKey, StoredObject } from "../model/object.ts";
import { isName, isNamespace } from "../model/admission/metadata.ts";
import { notFound } from "./status.ts";

/** The objects that a request is about, and the API version that it uses. */
export interface Collection {
  kind: Kind;
  version: string;
  /** Empty for a kind that is not namespaced, and in a list of every namespace. */
  namespace: string;
}

/** The one object that a request is about. */
export interface Target extends Collection {
  name: string;
}

/** Throws NotFound for a name that admission would refuse, so that none reaches the store. */
export function keyOfTarget({ kind, namespace, name }: Target): ObjectKey {
  if (!isName(name) || (kind.namespaced && !isNamespace(namespace))) throw notFound(kind, name);
  return { group: kind.group, kind: kind.kind, namespace, name };
}

export function inVersion({ kind, version }: Collection, object: StoredObject): StoredObject {
  return converted(kind, object, apiVersionOf(kind, version));
}
