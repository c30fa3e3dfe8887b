import { ArmError } from "../../client/arm-error.ts";
import type { Arm, ArmBody } from "../../client/arm.ts";
import { sameId } from "../../client/resource-id.ts";
import { listAt } from "../diff/body.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { Scope } from "../scope.ts";
import type { ArmType } from "../../types/resource-type.ts";

/** A subscription that has never used a provider has none of its resources. */
const UNREGISTERED = new Set(["MissingSubscriptionRegistration", "SubscriptionNotRegistered"]);

export async function listFromProvider(
  arm: Arm,
  group: string,
  { name, apiVersion }: ArmType,
): Promise<ArmBody[]> {
  const found: ArmBody[] = [];
  try {
    for await (const body of arm.list({ id: `${group}/providers/${name}`, apiVersion })) {
      found.push(body);
    }
  } catch (error) {
    if (!(error instanceof ArmError && UNREGISTERED.has(error.fault.code))) throw error;
  }
  return found;
}

/** The type of the top-level resource that an id lies within. */
export function typeOf(id: string): string {
  return id.split("/").slice(6, 8).join("/");
}

/** A version at which a resource can be read. Undefined if its provider names none. */
export async function apiVersionFor(
  { arm, types }: Scope,
  id: string,
): Promise<string | undefined> {
  const [, , subscription, , , , namespace, ...rest] = id.split("/");
  const type = rest.filter((_, index) => index % 2 === 0).join("/");
  const known = types.all.find(({ name }) => sameId(name, `${namespace}/${type}`));
  if (known) return known.apiVersion;

  const provider = await arm.get({
    id: `/subscriptions/${subscription}/providers/${namespace}`,
    apiVersion: resourceGroup.apiVersion,
  });
  const { apiVersions = [] } =
    listAt<{ resourceType: string; apiVersions?: string[] }>(provider, "resourceTypes").find(
      ({ resourceType }) => sameId(resourceType, type),
    ) ?? {};
  return apiVersions.find((version) => !version.includes("preview")) ?? apiVersions[0];
}
