import { isDeepStrictEqual } from "node:util";
import type { Kind } from "../model/kind.ts";
import {
  pluralOf,
  providerKind,
  withProviderKinds,
  type ObjectType,
} from "../model/provider-kinds.ts";
import { WELL_KNOWN_TYPES } from "../model/well-known-providers.ts";
import type { Call } from "./routes/route.ts";

/** The table's kinds, and every provider's kind that an object has been stored in. */
export async function kindsInUse({ kinds, controlPlane }: Call): Promise<Kind[]> {
  return withProviderKinds(kinds, await controlPlane.storedTypes());
}

/** By table. */
const discovered = new WeakMap<readonly Kind[], { stored: ObjectType[]; all: Kind[] }>();

/** Every kind that discovery lists. It is the same array until a new kind or version is stored. */
export async function discoverableKinds({ kinds, controlPlane }: Call): Promise<readonly Kind[]> {
  const stored = await controlPlane.storedTypes();
  const known = discovered.get(kinds);
  if (known && isDeepStrictEqual(known.stored, stored)) return known.all;
  const all = withProviderKinds(kinds, [...WELL_KNOWN_TYPES, ...stored]);
  discovered.set(kinds, { stored, all });
  return all;
}

/** For what is slow to work out from those kinds: it is built when first asked for, and kept while they last. */
export function derivedFromKinds<T>(
  build: (kinds: readonly Kind[]) => T,
): (call: Call) => Promise<T> {
  const built = new WeakMap<readonly Kind[], T>();
  return async (call) => {
    const kinds = await discoverableKinds(call);
    const value = built.get(kinds) ?? build(kinds);
    built.set(kinds, value);
    return value;
  };
}

/** A plural is in lower case, so it can be resolved only to a well-known or already stored kind. */
export async function providerKindAt(call: Call): Promise<Kind | undefined> {
  const { kinds, controlPlane } = call;
  const { group, version = "", plural } = call.params;
  const isMeant = (type: { group: string; kind: string }): boolean =>
    type.group === group && pluralOf(type.kind) === plural;
  const type = WELL_KNOWN_TYPES.find(isMeant) ?? (await controlPlane.storedTypes()).find(isMeant);
  return type && providerKind(kinds, { ...type, version });
}
