import type { ArmBody } from "../../client/arm.ts";
import { groupIdOf, sameId } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { describeKey } from "../../../model/object.ts";
import { MINUTE } from "../../../runtime/clock.ts";
import { listAt } from "../diff/body.ts";
import { isOurs } from "../decide.ts";
import { isStaying, listGroup } from "./group-listing.ts";
import { entriesOf, type Entry } from "../ledger/ledger.ts";
import { listNames, shortId } from "../status/list-names.ts";
import { foreignAmong, isOwned } from "../ownership/ownership.ts";
import { attachmentsOf } from "../diff/parts.ts";
import { read } from "../read.ts";
import { RESOURCE_TYPES, typeNamed } from "../../types/index.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import type { Visit } from "../visit.ts";

/** A group's listing has been seen to lag by 18 minutes. */
const LONGEST_LAG = 30 * MINUTE;

/**
 * Why a resource of ours must stay in Azure, if it must, in words that follow "it stays". Throws
 * Blocked if its deletion has to wait. It only reads, so a dry run asks the same question.
 */
export function reasonToKeep(
  visit: Visit,
  entry: Entry,
  actual: ArmBody,
): Promise<string | undefined> {
  return entry.type === resourceGroup.name
    ? surveyGroup(visit, entry)
    : surveyResource(visit, entry, actual);
}

async function surveyResource(
  visit: Visit,
  entry: Entry,
  actual: ArmBody,
): Promise<string | undefined> {
  const { context, ledger } = visit;
  const type = typeNamed(entry.type);
  const claims = type.shareable
    ? await context.services.claims.othersInGroup(entry.id, context.object.metadata.uid)
    : [];
  const users = claims
    .filter(({ id }) => sameId(id, entry.id))
    .map(({ holder }) => describeKey(holder.key));
  if (type.contents ?? type.listings) {
    const contents = foreignAmong(ledger, await contentsOf(visit, entry, actual));
    return forTheSakeOf([...contents.map(shortId), ...users]);
  }
  if (users.length === 0) return undefined;
  throw new Blocked("InUse", `it is used by ${listNames(users)}`, { severity: "Warning" });
}

/** A group stays if it holds anything that is not this cluster's, or if that cannot be ruled out. */
async function surveyGroup(visit: Visit, group: Entry): Promise<string | undefined> {
  const { context } = visit;
  const claims = await context.services.claims.othersInGroup(group.id, context.object.metadata.uid);
  const { cached, foreign, forbidden } = await listGroup(visit, group.id);
  const { live, entangled } = await readOwned(visit, group);

  // A listing that lacks a resource of ours may lack someone else's too. Once ours go one by one,
  // there is nothing left to show that it has caught up.
  const unlisted = live.filter((id) => !cached.has(id.toLowerCase()));
  if (unlisted.length > 0) group.listingLagsSince ??= context.clock.now();
  else if (group.disposal !== "piecemeal") group.listingLagsSince = undefined;

  const holders = claims.map(({ holder }) => describeKey(holder.key));
  const others = [...holders, ...(foreign.length > 0 ? foreign : entangled).map(shortId)];
  if (others.length > 0) return forTheSakeOf(others);
  if (forbidden.length > 0)
    return `because the identity may not list ${listNames(forbidden)} in it`;
  if (group.listingLagsSince === undefined) return undefined;
  if (
    group.disposal === "piecemeal" ||
    context.clock.now() >= group.listingLagsSince + LONGEST_LAG
  ) {
    return "because Azure's listing of it was behind, and could hide someone else's resources";
  }
  const message = `waiting for Azure's listing of it to catch up; it lacks ${listNames(unlisted.map(shortId))}`;
  throw new Blocked("Deleting", message, { severity: "Info", retries: true });
}

/** Reads our resources in a group, for what no listing shows: namesakes, children, outside users. */
async function readOwned(
  visit: Visit,
  group: Entry,
): Promise<{ live: string[]; entangled: string[] }> {
  const { ledger } = visit;
  const live: string[] = [];
  const namesakes: string[] = [];
  const related: string[] = [];
  for (const entry of entriesOf(ledger)) {
    const type = typeNamed(entry.type);
    const isWithin = entry !== group && sameId(groupIdOf(entry.id), group.id);
    const isListed = !type.child || type.child.hasTags;
    const actual = isWithin && isListed && isOwned(ledger, entry.id) && (await read(visit, entry));
    if (!actual) continue;
    if (!isOurs(ledger, entry, actual)) namesakes.push(entry.id);
    else if (!type.child && isStaying(actual)) live.push(entry.id);
    related.push(...(await contentsOf(visit, entry, actual)), ...usersOf(type, actual));
    const attached = attachedToSubnets(actual).filter((id) => sameId(groupIdOf(id), group.id));
    live.push(...foreignAmong(ledger, attached));
    related.push(...attached);
  }
  return { live, entangled: [...namesakes, ...foreignAmong(ledger, related)] };
}

/** These exist whatever a listing says, because Azure deletes nothing that a subnet uses. */
function attachedToSubnets(vnet: ArmBody): string[] {
  return listAt(vnet, "properties.subnets")
    .flatMap(attachmentsOf)
    .map(([, id]) => id);
}

function forTheSakeOf(names: string[]): string | undefined {
  if (names.length === 0) return undefined;
  return `for the sake of what is not this cluster's: ${listNames([...new Set(names)])}`;
}

/** The ids of the resources that deleting this one would destroy. */
async function contentsOf({ arm }: Visit, entry: Entry, actual: ArmBody): Promise<string[]> {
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

function usersOf(type: ResourceType, actual: ArmBody): string[] {
  const ofChildren = RESOURCE_TYPES.filter(({ name }) => name.startsWith(`${type.name}/`)).flatMap(
    (child) => listAt(actual, child.child?.list ?? "").flatMap((body) => child.users?.(body) ?? []),
  );
  return [...(type.users?.(actual) ?? []), ...ofChildren];
}
