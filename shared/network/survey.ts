import type { ArmBody } from "../azure/arm.ts";
import { sameId } from "../azure/resource-id.ts";
import { describeKey } from "../objects/object.ts";
import { listAt } from "./body.ts";
import { hasOwnerTag, isOurs } from "./decide.ts";
import { entriesOf, entryOf, type Entry, type Ledger } from "./ledger.ts";
import { read } from "./reading.ts";
import { RESOURCE_TYPES, typeNamed } from "./types/index.ts";
import { resourceGroup } from "./types/resource-group.ts";
import type { ResourceType } from "./types/resource-type.ts";
import type { Visit } from "./visit.ts";

const MAX_NAMED = 5;

/** Names what is in a group, or hangs on something in it, and is not this cluster's. */
export async function surveyGroup(visit: Visit, group: Entry): Promise<string[]> {
  const { context, ledger, arm } = visit;
  const claims = await context.services.claims.othersInGroup(group.id, context.object.metadata.uid);
  const foreign = claims.map(({ holder }) => describeKey(holder.key));

  const listing = { id: `${group.id}/resources`, apiVersion: resourceGroup.apiVersion };
  for await (const body of arm.list(listing)) {
    if (!(await isStillOurs(visit, body))) foreign.push(shortId(body.id ?? ""));
  }
  if (foreign.length > 0) return [...new Set(foreign)];

  // The listing shows neither children nor what uses a resource from another group.
  const prefix = `${group.id}/`.toLowerCase();
  for (const entry of entriesOf(ledger)) {
    const type = typeNamed(entry.type);
    if (!entry.id.toLowerCase().startsWith(prefix) || type.child || !entry.made) continue;
    const actual = (type.contents ?? type.listings ?? type.users) && (await read(visit, entry));
    if (!actual) continue;
    const contents = await contentsOf(visit, entry, actual);
    foreign.push(...foreignAmong(ledger, [...contents, ...usersOf(type, actual)]));
  }
  return [...new Set(foreign)];
}

/** The ids of the resources that deleting this one would destroy. */
export async function contentsOf({ arm }: Visit, entry: Entry, actual: ArmBody): Promise<string[]> {
  const type = typeNamed(entry.type);
  const { listings, apiVersion } = type;
  const ids = type.contents?.(actual) ?? [];
  for (const path of listings?.paths ?? []) {
    for await (const { id = "" } of arm.list({ id: `${entry.id}/${path}`, apiVersion })) {
      if (!listings?.isBuiltIn(id)) ids.push(id);
    }
  }
  return ids;
}

/** Names those of the resources that are not this cluster's. */
export function foreignAmong(ledger: Ledger, ids: string[]): string[] {
  return ids.filter((id) => !isOwned(ledger, id) && !isCompanion(ledger, id)).map(shortId);
}

export function listNames(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

async function isStillOurs(visit: Visit, listed: ArmBody): Promise<boolean> {
  const { ledger } = visit;
  const entry = entryOf(ledger, listed.id ?? "");
  if (!entry) return isCompanion(ledger, listed.id ?? "");
  if (!isOwned(ledger, entry.id)) return false;
  if (hasOwnerTag(ledger, listed)) return true;
  // A listing has no properties, and so cannot tell ours, stripped of its tags, from a namesake.
  const actual = await read(visit, entry);
  return !actual || isOurs(ledger, entry, actual);
}

function usersOf(type: ResourceType, actual: ArmBody): string[] {
  const ofChildren = RESOURCE_TYPES.filter(({ name }) => name.startsWith(`${type.name}/`)).flatMap(
    (child) => listAt(actual, child.child?.list ?? "").flatMap((body) => child.users?.(body) ?? []),
  );
  return [...(type.users?.(actual) ?? []), ...ofChildren];
}

function isOwned(ledger: Ledger, id: string): boolean {
  const entry = entryOf(ledger, id);
  return entry?.claimed === "owner" && entry.made === true;
}

/** Azure made it for a resource of ours, as it does a private endpoint's network interface. */
function isCompanion(ledger: Ledger, id: string): boolean {
  return entriesOf(ledger).some(
    (entry) => entry.companions?.some((other) => sameId(other, id)) && isOwned(ledger, entry.id),
  );
}

/** `networkInterfaces/vm-0-nic`. */
function shortId(id: string): string {
  return id.split("/").slice(7).join("/");
}
