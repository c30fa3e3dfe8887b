import type { ArmBody } from "../../client/arm.ts";
import { groupIdOf, sameId } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { describeKey } from "../../../model/object.ts";
import { MINUTE } from "../../../runtime/clock.ts";
import { listAt } from "../diff/body.ts";
import { isOurs } from "../ownership/identify.ts";
import { isNotDeleting, listGroup } from "./group-listing.ts";
import { entriesOf } from "../ledger/ledger.ts";
import type { Entry } from "../ledger/entry.ts";
import { listNames, shortId } from "../status/list-names.ts";
import { foreignAmong, isOwned } from "../ownership/ownership.ts";
import { read } from "../read.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import type { Scope } from "../scope.ts";
import { together } from "../together.ts";
import { markListing } from "../ledger/transitions.ts";
import type { TypeList } from "../type-list.ts";

/** A group's listing has been seen to lag by 18 minutes. */
const LONGEST_LAG = 30 * MINUTE;

/**
 * Why a resource of ours must stay in Azure, if it must, in words that follow "it stays". Throws
 * Blocked if its deletion has to wait. It only reads, so a dry run asks the same question.
 */
export function reasonToKeep(
  scope: Scope,
  entry: Entry,
  actual: ArmBody,
): Promise<string | undefined> {
  return entry.type === resourceGroup.name
    ? reasonToKeepGroup(scope, entry)
    : reasonToKeepResource(scope, entry, actual);
}

async function reasonToKeepResource(
  scope: Scope,
  entry: Entry,
  actual: ArmBody,
): Promise<string | undefined> {
  const { context, ledger, types } = scope;
  const type = types.get(entry.type);
  const claims = type.shareable
    ? await context.services.claims.othersInGroup(entry.id, context.object.metadata.uid)
    : [];
  const users = claims
    .filter(({ id }) => sameId(id, entry.id))
    .map(({ holder }) => describeKey(holder.key));
  if (type.contents ?? type.listings) {
    const contents = foreignAmong(ledger, await contentsOf(scope, entry, actual));
    return becauseOf([...contents.map(shortId), ...users]);
  }
  if (users.length === 0) return undefined;
  throw new Blocked("InUse", `it is used by ${listNames(users)}`, { severity: "Warning" });
}

/** A group stays if it holds anything that is not this cluster's, or if that cannot be ruled out. */
async function reasonToKeepGroup(scope: Scope, group: Entry): Promise<string | undefined> {
  const { context } = scope;
  const claims = await context.services.claims.othersInGroup(group.id, context.object.metadata.uid);
  const { cached, foreign, forbidden } = await listGroup(scope, group.id);
  const { live, unlistable } = await readOwned(scope, group);

  // A listing that lacks a resource of ours may lack someone else's too.
  const unlisted = live.filter((id) => !cached.has(id.toLowerCase()));
  markListing(group, unlisted.length > 0, context.clock.now());

  const holders = claims.map(({ holder }) => describeKey(holder.key));
  const others = [...holders, ...(foreign.length > 0 ? foreign : unlistable).map(shortId)];
  if (others.length > 0) return becauseOf(others);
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

/** Reads our resources in a group, to find what no listing shows: replacements, children and users. */
async function readOwned(
  scope: Scope,
  group: Entry,
): Promise<{ live: string[]; unlistable: string[] }> {
  const { ledger, types } = scope;
  const live: string[] = [];
  const replaced: string[] = [];
  const related: string[] = [];
  const owned = entriesOf(ledger).filter((entry) => {
    const { child } = types.get(entry.type);
    const isWithin = entry !== group && sameId(groupIdOf(entry.id), group.id);
    return isWithin && (!child || child.hasTags) && isOwned(ledger, entry.id);
  });
  const readings = await together(owned, async (entry) => {
    const actual = await read(scope, entry);
    return actual ? [{ entry, actual, contents: await contentsOf(scope, entry, actual) }] : [];
  });
  for (const { entry, actual, contents } of readings.flat()) {
    const type = types.get(entry.type);
    if (!isOurs(scope, entry, actual)) replaced.push(entry.id);
    else if (!type.child && isNotDeleting(actual)) live.push(entry.id);
    related.push(...contents, ...usersOf(types, type, actual));
    // These exist whatever a listing says, because Azure deletes nothing that is in use.
    const attached = (type.uses?.(actual) ?? []).filter((id) => sameId(groupIdOf(id), group.id));
    live.push(...foreignAmong(ledger, attached));
    related.push(...attached);
  }
  return { live, unlistable: [...replaced, ...foreignAmong(ledger, related)] };
}

function becauseOf(names: string[]): string | undefined {
  if (names.length === 0) return undefined;
  return `for the sake of what is not this cluster's: ${listNames([...new Set(names)])}`;
}

/** The ids of the resources that deleting this one would destroy. */
async function contentsOf({ arm, types }: Scope, entry: Entry, actual: ArmBody): Promise<string[]> {
  const type = types.get(entry.type);
  const { listings, apiVersion } = type;
  const ids = type.contents?.(actual) ?? [];
  for (const path of listings?.paths ?? []) {
    for await (const { id = "" } of arm.list({ id: `${entry.id}/${path}`, apiVersion })) {
      if (!listings?.isBuiltIn(id)) ids.push(id);
    }
  }
  return ids;
}

function usersOf(types: TypeList, type: ResourceType, actual: ArmBody): string[] {
  const ofChildren = types
    .listedIn(type.name)
    .flatMap((child) =>
      listAt(actual, child.list).flatMap((body) => child.type.users?.(body) ?? []),
    );
  return [...(type.users?.(actual) ?? []), ...ofChildren];
}
