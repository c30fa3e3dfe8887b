import type { Kind } from "../model/kind.ts";
import { pluralOf, providerKind, withProviderKinds } from "../model/provider-kinds.ts";
import { WELL_KNOWN_TYPES } from "../model/well-known-providers.ts";
import type { Call } from "./routes/route.ts";

/** The table's kinds, and every provider's kind that an object has been stored in. */
export async function kindsInUse({ kinds, controlPlane }: Call): Promise<Kind[]> {
  return withProviderKinds(kinds, await controlPlane.storedTypes());
}

/** Every kind that discovery lists. */
export async function discoverableKinds({ kinds, controlPlane }: Call): Promise<Kind[]> {
  const types = [...WELL_KNOWN_TYPES, ...(await controlPlane.storedTypes())];
  return withProviderKinds(kinds, types);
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
