import pLimit from "p-limit";
import { kinds } from "../../shared/kinds.ts";
import { admit } from "../../shared/model/admission/admit.ts";
import { appliedTo } from "../../shared/model/admission/three-way.ts";
import { LAST_SYSTEM_POOL } from "../../shared/model/cluster-api/write-order.ts";
import { declaredReferences, findKind } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type Manifest } from "../../shared/model/object.ts";
import type { Write } from "../apply/review.ts";
import type { Address, Client, Found } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import type { ApplySet } from "./apply-set.ts";
import { clusterDependencies } from "./cluster-dependencies.ts";
import { decide, whyNotOurs, type Decision } from "./decide.ts";
import { droppedFrom, idOf, keyOfId, withFiles } from "./inventory.ts";

const CONCURRENCY = 8;

/** An object that has left the files, and what becomes of it. */
export type Dropped = Found & Decision;

export type FileObject = Pick<Write, "address" | "live" | "draft">;

export function idAt({ kind: { group, kind }, namespace, name }: Address): string {
  return idOf({ group, kind, namespace, name });
}

/** What pruning would do, once these objects are applied. It changes nothing. */
export async function survey(
  client: Client,
  set: ApplySet,
  files: FileObject[],
): Promise<Dropped[]> {
  const inventory = withFiles(
    set.inventory,
    files.map(({ address }) => idAt(address)),
  );
  const limit = pLimit(CONCURRENCY);
  const found = (await limit.map(droppedFrom(inventory), (id) => find(client, id))).flat();
  if (found.length === 0) return [];

  const ours = found.map(({ object }) => object).filter((each) => !whyNotOurs(each, set.id));
  const admitted = admittedOf(files);
  const clusters = await clusterDependencies(client, ours, admitted);
  const users = usersIn(admitted);
  return limit.map(found, async (one) => {
    const { object } = one;
    const id = idOf(keyOf(object));
    const refusal = ours.includes(object) ? await refusalOf(client, one) : undefined;
    const facts = { object, user: users.get(id), cluster: clusters.get(id), refusal };
    return { ...one, ...decide(facts, { ...set.options, id: set.id }) };
  });
}

async function find(client: Client, id: string): Promise<Found[]> {
  const key = keyOfId(id);
  const kind = findKind(kinds, key);
  const address = kind && { ...key, kind };
  const object = address && (await client.find(address));
  return object ? [{ address, object }] : [];
}

/** The files' objects as they would be stored. */
function admittedOf(files: FileObject[]): Manifest[] {
  return files.flatMap(({ live, draft }) => {
    if (!draft) return [];
    const document = live ? appliedTo(kinds, draft.manifest, live) : draft.manifest;
    const admitted = admit(kinds, document, live);
    return admitted.ok ? [admitted.object] : [];
  });
}

/** By the id of each object that the files refer to, one of those that do. */
function usersIn(files: Manifest[]): Map<string, string> {
  const references = files.flatMap((object) =>
    declaredReferences(kinds, object).map(
      ({ target }) => [idOf(target), describeKey(keyOf(object))] as const,
    ),
  );
  return new Map(references);
}

async function refusalOf(client: Client, { address, object }: Found): Promise<string | undefined> {
  try {
    await client.delete(address, { uid: object.metadata.uid, dryRun: true });
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError) || error.code >= 500 || error.code === 429) throw error;
    // The files may bring another System pool, or its Cluster may go too. The deletion checks again.
    return error.code === 404 || error.message.includes(LAST_SYSTEM_POOL)
      ? undefined
      : error.message;
  }
}
