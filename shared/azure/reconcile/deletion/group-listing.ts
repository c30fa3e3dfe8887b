import { ArmError } from "../../client/arm-error.ts";
import { provisioningState, type Arm, type ArmBody } from "../../client/arm.ts";
import { sameId, topLevelIdOf } from "../../client/resource-id.ts";
import { ignoreForbidden } from "../failures.ts";
import { MAX_NAMED } from "../status/list-names.ts";
import { foreignAmong } from "../ownership/ownership.ts";
import { apiVersionFor, listFromProvider, typeOf } from "./providers.ts";
import { LEFT_BY_CLUSTERS } from "../../types/group-contents.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { ArmType } from "../../types/resource-type.ts";
import type { Scope } from "../scope.ts";
import { together } from "../together.ts";

export interface GroupListing {
  /** The lowercased ids in ARM's listing of the group, a cache that can lag by many minutes. */
  cached: Set<string>;
  /** The ids of what is in the group and is not this cluster's. */
  foreign: string[];
  /** The types that the identity may not list, and that the cached listing therefore hides too. */
  forbidden: string[];
}

/** Lists a group, and corrects that listing with what the providers themselves say. */
export async function listGroup(scope: Scope, group: string): Promise<GroupListing> {
  const { arm, ledger, types } = scope;
  const listed: string[] = [];
  const address = { id: `${group}/resources`, apiVersion: resourceGroup.apiVersion };
  for await (const { id = "" } of arm.list(address)) listed.push(id);

  // What is worth a DELETE of its own, such as an AKS cluster, must never go with a group unseen.
  const asked = [...LEFT_BY_CLUSTERS, ...types.all.filter((type) => type.deletedBeforeGroup)];
  const { live, forbidden } = await listFromProviders(arm, group, asked);
  const liveIds = new Set(live.map((id) => id.toLowerCase()));
  const answered = asked.filter(({ name }) => !forbidden.includes(name));
  const isAnswered = (id: string): boolean => answered.some(({ name }) => sameId(name, typeOf(id)));
  const unconfirmed = foreignAmong(ledger, listed).filter((id) =>
    // A child, such as a VM's extension, is still to be read if its parent is there.
    isAnswered(id) ? id !== topLevelIdOf(id) && liveIds.has(topLevelIdOf(id).toLowerCase()) : true,
  );

  const foreign = foreignAmong(ledger, live);
  for (const id of unconfirmed) {
    // Once there are enough to name in the message, another read would change nothing.
    if (foreign.length >= MAX_NAMED || (await mayExist(scope, id))) foreign.push(id);
  }
  return { cached: new Set(listed.map((id) => id.toLowerCase())), foreign, forbidden };
}

async function listFromProviders(
  arm: Arm,
  group: string,
  types: readonly ArmType[],
): Promise<{ live: string[]; forbidden: string[] }> {
  const live: string[] = [];
  const forbidden: string[] = [];
  const listings = await together(types, async (type) => ({
    type,
    bodies: await listFromProvider(arm, group, type).catch(ignoreForbidden),
  }));
  for (const { type, bodies } of listings) {
    if (bodies) live.push(...bodies.filter(isNotDeleting).map(({ id = "" }) => id));
    else forbidden.push(type.name);
  }
  return { live, forbidden };
}

/** A resource that cannot be read is assumed to exist. */
async function mayExist(scope: Scope, id: string): Promise<boolean> {
  try {
    const apiVersion = await apiVersionFor(scope, id);
    if (!apiVersion) return true;
    const actual = await scope.arm.get({ id, apiVersion });
    return actual !== undefined && isNotDeleting(actual);
  } catch (error) {
    const status = error instanceof ArmError ? (error.fault.status ?? 0) : 0;
    if (status < 400 || status === 429 || status >= 500) throw error;
    return true;
  }
}

export function isNotDeleting(body: ArmBody): boolean {
  return provisioningState(body) !== "Deleting";
}
