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

/** Every kind that there may be an object of. */
export async function kindsInUse({ kinds, controlPlane }: KindSources): Promise<Kind[]> {
  return withProviderKinds(kinds, await controlPlane.storedTypes());
}

/** Every kind that discovery lists. */
export async function kindsOnOffer({ kinds, controlPlane }: KindSources): Promise<Kind[]> {
  const types = [...WELL_KNOWN_TYPES, ...(await controlPlane.storedTypes())];
  return withProviderKinds(kinds, types);
}

/** A plural has lost its capitals, so it can stand only for a kind that has been seen. */
export async function providerKindAt(
  { kinds, controlPlane }: KindSources,
  { group, version, plural }: Resource,
): Promise<Kind | undefined> {
  const isMeant = (type: { group: string; kind: string }): boolean =>
    type.group === group && pluralOf(type.kind) === plural;
  const type = WELL_KNOWN_TYPES.find(isMeant) ?? (await controlPlane.storedTypes()).find(isMeant);
  return type && providerKind(kinds, { ...type, version });
}
