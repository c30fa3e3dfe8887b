import { textAt } from "../../shared/model/json/json-values.ts";
import { mergePatch } from "../../shared/model/json/merge-patch.ts";
import {
  describeKey,
  keyOf,
  sameKey,
  type ObjectKey,
  type StoredObject,
} from "../../shared/model/object.ts";
import { nameOf } from "./names.ts";
import { IDENTITY, SECRET, usedBy } from "./uses.ts";

export interface Rehoused {
  objects: StoredObject[];
  notes: string[];
}

/**
 * Slipway signs in only with a Secret in the identity's own namespace. One from elsewhere is copied
 * there under a name that starts with its old namespace, so that it cannot meet another's.
 */
export function withSecretsBesideIdentities(given: readonly StoredObject[]): Rehoused {
  let objects = [...given];
  const notes: string[] = [];
  for (const identity of given) {
    const from = clientSecretOf(identity);
    const { namespace } = keyOf(identity);
    if (!from || from.namespace === namespace) continue;
    const to = { namespace, name: `${from.namespace}-${from.name}` };
    const secret = given.find((each) => sameKey(keyOf(each), from));
    const moved = secret && {
      ...secret,
      metadata: { ...secret.metadata, ...to, ownerReferences: [] },
    };
    const pointed = mergePatch(identity, { spec: { clientSecret: to } }) as StoredObject;
    objects = [
      ...(moved ? [moved] : []),
      ...objects.map((each) => (each === identity ? pointed : each)),
    ];
    if (!objects.flatMap(usedBy).some((key) => sameKey(key, from))) {
      objects = objects.filter((each) => each !== secret);
    }
    notes.push(
      `${nameOf(identity)} signs in with ${describeKey(from)}, but in Slipway a Secret must be in its identity's namespace. ` +
        `It is stored as ${namespace}/${to.name}, where that namespace's admins can read it; name that one in your manifests`,
    );
  }
  return { objects, notes };
}

export function clientSecretOf(object: StoredObject): ObjectKey | undefined {
  const usesSecret =
    object.kind === IDENTITY.kind && textAt(object, "spec.type")?.includes("ServicePrincipal");
  const name = usesSecret && textAt(object, "spec.clientSecret.name");
  const namespace = textAt(object, "spec.clientSecret.namespace") ?? keyOf(object).namespace;
  return name ? { ...SECRET, namespace, name } : undefined;
}
