import type { ControlPlane } from "../engine/control-plane.ts";
import type { Kind } from "../model/kind.ts";
import { pluralOf, providerKind, withProviderKinds } from "../model/provider-kinds.ts";
import { WELL_KNOWN_TYPES } from "../model/well-known-providers.ts";

export interface KindSources {
  kinds: readonly Kind[];
  controlPlane: Pick<ControlPlane, "storedTypes">;
}

/** How a path names a kind. */
export interface Resource {
  group: string;
  version: string;
  plural: string;
}

/** The table's kinds, and every provider's kind that an object has been stored in. */
export async function kindsInUse({ kinds, controlPlane }: KindSources): Promise<Kind[]> {
  return withProviderKinds(kinds, await controlPlane.storedTypes());
}

/** Every kind that discovery lists. */
export async function discoverableKinds({ kinds, controlPlane }: KindSources): Promise<Kind[]> {
  const types = [...WELL_KNOWN_TYPES, ...(await controlPlane.storedTypes())];
  return withProviderKinds(kinds, types);
}

/** A plural is in lower case, so it can be resolved only to a well-known or already stored kind. */
export async function providerKindAt(
  { kinds, controlPlane }: KindSources,
  { group, version, plural }: Resource,
): Promise<Kind | undefined> {
  const isMeant = (type: { group: string; kind: string }): boolean =>
    type.group === group && pluralOf(type.kind) === plural;
  const type = WELL_KNOWN_TYPES.find(isMeant) ?? (await controlPlane.storedTypes()).find(isMeant);
  return type && providerKind(kinds, { ...type, version });
}
