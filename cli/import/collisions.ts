import pLimit from "p-limit";
import { IMPORTED, isImported, isObserveOnly } from "../../shared/model/annotations.ts";
import { keyOf, sameKey, type StoredObject } from "../../shared/model/object.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { ApiError } from "../client/transport.ts";
import type { Api } from "./api.ts";
import { differingFields } from "./differences.ts";
import { AT_ONCE } from "./discovery.ts";
import { GraphReader } from "./graph.ts";
import { idOf, nameOf } from "./names.ts";
import { clientSecretOf } from "./identities.ts";
import { ADDON_KINDS, appliesTo, hasController } from "./membership.ts";
import type { Originals } from "./originals.ts";
import { hasBeenActive } from "./turn.ts";
import { CLUSTER, IDENTITY } from "./uses.ts";

/** How a cluster's copies meet what Slipway has already. */
export interface Collisions {
  /** What Slipway holds under the copies' names, by id. */
  live: Map<string, StoredObject>;
  /** The ids of the originals that are not written, because Slipway's own object serves. */
  kept: Set<string>;
  problems: string[];
  notes: string[];
}

/** Only a copy that no active cluster uses is ever overwritten. */
export async function findCollisions(
  slipway: Api,
  originals: Originals,
  members: readonly StoredObject[],
): Promise<Collisions> {
  const read = new Map(members.map((each) => [idOf(each), each]));
  const found = await pLimit(AT_ONCE).map(
    originals.stored,
    async (each) => read.get(idOf(each)) ?? slipway.find(keyOf(each)),
  );
  const live = new Map(found.flatMap((each) => (each ? [[idOf(each), each] as const] : [])));
  const result: Collisions = { live, kept: new Set(), problems: [], notes: [] };
  const cluster = live.get(idOf(originals.source.cluster));
  if (cluster && !isCopyOf(cluster, originals.source.cluster)) {
    const problem = `Slipway already has another ${nameOf(cluster)}, which is no copy of this one`;
    return { ...result, problems: [problem] };
  }
  keepOwnIdentities(originals, result);

  let inUse: Promise<Map<string, string>> | undefined;
  for (const original of originals.stored) {
    const [id, name, draft] = [idOf(original), nameOf(original), originals.draftOf(original)];
    const there = live.get(id);
    if (result.kept.has(id) || !draft) continue;
    if (there?.metadata.deletionTimestamp)
      result.problems.push(`${name} is being deleted in Slipway; wait until it has gone`);
    if (!there) result.problems.push(...(await strangersSelectedBy(slipway, original)));
    const isShared = originals.isShared(original);
    // A template or Secret that is left to one cluster at the source may still serve others here.
    const isOwnCopy = read.has(id) || (there && hasController(there) && isCopyOf(there, original));
    if (!there || (!isShared && isOwnCopy)) continue;

    const fields = firstFew(differingFields(draft, there), 3).join(", ");
    if (!isShared && hasController(original)) {
      result.problems.push(
        `Slipway already has a ${name} of its own; delete it there, with --orphan if it is active`,
      );
    } else if (!fields) {
      result.kept.add(id);
    } else if (!isCopyOf(there, original)) {
      result.problems.push(
        `Slipway already has a different ${name} (${fields}); make the two alike`,
      );
    } else {
      const user = (
        await (inUse ??= readActiveUsers(slipway, keyOf(originals.source.cluster).namespace))
      ).get(id);
      if (user)
        result.problems.push(
          `${name} differs from its copy (${fields}), which ${user} runs on in Slipway; make the two alike`,
        );
    }
  }
  return result;
}

export function isCopyOf(copy: StoredObject, original: StoredObject): boolean {
  return copy.metadata.annotations?.[IMPORTED] === original.metadata.uid;
}

/** Slipway often has to sign in another way than the management cluster, and selectors only read labels. */
function keepOwnIdentities({ stored }: Originals, { live, kept, notes }: Collisions): void {
  for (const original of stored) {
    const there = live.get(idOf(original));
    if (there && original.kind === "Namespace") kept.add(idOf(original));
    if (!there || original.kind !== IDENTITY.kind || isImported(there)) continue;
    const secret = clientSecretOf(original);
    const unused = stored.filter((each) => secret && sameKey(keyOf(each), secret));
    for (const each of [original, ...unused]) kept.add(idOf(each));
    notes.push(`Slipway has an ${nameOf(there)} of its own, and signs in with that`);
  }
}

/** A copied add-on would be installed in every Cluster that it selects, and not only in this one. */
async function strangersSelectedBy(slipway: Api, addon: StoredObject): Promise<string[]> {
  if (!ADDON_KINDS.includes(addon.kind)) return [];
  const clusters = await slipway.list(CLUSTER, { namespace: addon.metadata.namespace });
  return clusters
    .filter((each) => (!isImported(each) || hasBeenActive(each)) && appliesTo(each, addon))
    .map(
      (each) =>
        `${nameOf(addon)} would also be installed in Slipway's ${nameOf(each)}; narrow its selector, or apply it to Slipway yourself`,
    );
}

/** By the id of each object that an active Cluster in Slipway uses: that Cluster. */
async function readActiveUsers(slipway: Api, namespace: string): Promise<Map<string, string>> {
  const clusters = await slipway.list(CLUSTER, {}).catch((error: unknown) => {
    // Whoever may not read other namespaces may not write a class that serves them either.
    if (error instanceof ApiError && error.code === 403)
      return slipway.list(CLUSTER, { namespace });
    throw error;
  });
  const reader = new GraphReader(slipway);
  const users = new Map<string, string>();
  for (const cluster of clusters.filter((each) => !isObserveOnly(each) || hasBeenActive(each))) {
    const { own = [], shared = [] } = (await reader.read(keyOf(cluster))) ?? {};
    for (const used of [...own, ...shared]) users.set(idOf(used), nameOf(cluster));
  }
  return users;
}
