import { isDeepStrictEqual } from "node:util";
import { deflateRawSync } from "node:zlib";
import { MAX_BATCH_ITEMS } from "../../shared/api/routes/cluster-moves.ts";
import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { kinds } from "../../shared/kinds.ts";
import { holdOn } from "../../shared/model/cluster-api/cluster-hold.ts";
import { count, someOf } from "../../shared/model/doctor-check.ts";
import { findKind } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import type { ClusterBatch, RestoredObject } from "../../shared/operations/cluster-restore.ts";
import type { JournalRow, RunRow } from "../../shared/store/rows.ts";
import { kindOf } from "../apply/standalone.ts";
import { Client } from "../client/client.ts";
import { isTransient } from "../client/transport.ts";
import { CliError, ListedError, messageOf } from "../errors.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { resumeCommand } from "./cluster-hold.ts";
import { isAddon } from "./cluster-members.ts";
import type { PickedCluster } from "./cluster-rows.ts";
import type { ExportFile } from "./export-file.ts";
import { ask, requireRoute, type Server } from "./server.ts";

/** Fits a request even uncompressed. */
const BATCH_BYTES = 2 ** 20;

type Contents = Pick<ClusterBatch, "objects" | "claims">;
/** For each shared object of the export, the one of its name that the installation has. */
type Kept = Map<StoredObject, StoredObject>;

/** Adds one cluster to a running installation, held back. Run again, it carries on. */
export async function restoreCluster(
  server: Server,
  file: Pick<ExportFile, "id" | "rowFormat" | "frozen">,
  picked: PickedCluster,
  terminal: Terminal,
): Promise<void> {
  const key = keyOf(picked.cluster);
  const label = describeKey(key);
  const client = new Client(server.send);
  const kept = await findKept(client, picked.shared());
  // What a class or identity of the installation's own uses is that installation's business.
  const shared = picked.shared(
    (each) => (kept.get(each) ?? each).metadata.uid === each.metadata.uid,
  );
  const added = shared.filter((each) => !kept.has(each));
  const uids = [...picked.own, ...shared].map(({ metadata }) => metadata.uid);
  const sharers = picked.sharers();
  const batches = batchesOf(restoredObjects(picked, added, kept), picked.claims());
  const send = (contents: Contents, dryRun: boolean): Promise<{ conflicts: string[] }> => {
    const { namespace, name } = key;
    const deflated = deflateRawSync(JSON.stringify({ uids, sharers, ...contents })).toString(
      "base64",
    );
    const isLast = contents === batches.at(-1);
    const body = {
      id: file.id,
      rowFormat: file.rowFormat,
      namespace,
      name,
      isLast,
      dryRun,
      deflated,
    };
    return requireRoute(ask(server, "PUT", "/cluster/restore", body), "restore one cluster");
  };

  const conflicts: string[] = [];
  for (const batch of batches) conflicts.push(...(await send(batch, true)).conflicts);
  conflicts.push(...(await addonConflicts(client, picked, added)));
  if (conflicts.length > 0) {
    // If the Cluster itself is in the way, the rest follows from that.
    const causes = conflicts[0]?.startsWith(`${label} `) ? conflicts.slice(0, 1) : conflicts;
    throw new ListedError(`${label} cannot be restored. Nothing was stored.`, causes);
  }
  try {
    for (const batch of batches) await send(batch, false);
  } catch (error) {
    if (!isTransient(error)) throw error;
    throw new CliError(
      `${messageOf(error)} Nothing acts on what has arrived of ${label}. Run the restore again to carry on.`,
    );
  }

  const extra = added.length > 0 ? `, and ${someOf(added.map(keyOf).map(describeKey))}` : "";
  terminal.print([printable(`Restored ${label}: ${count(picked.own.length, "object")}${extra}.`)]);
  for (const object of shared.filter((each) => differs(each, kept.get(each)))) {
    terminal.warn(
      `${describeKey(keyOf(object))} is kept as it is here, which differs from the export`,
    );
  }
  if (!file.frozen && !holdOn(picked.cluster)) {
    terminal.warn("it was not suspended when exported, so resuming undoes any change since");
  }
  if (sharers.length > 0) {
    const names = someOf(sharers.map(describeKey));
    terminal.warn(`it shares Azure resources with ${names}, which must be here before it resumes`);
  }
  terminal.note(
    `It is paused. Once it is suspended or gone where it came from, run "${resumeCommand(key)}"; --dry-run shows what that would do.`,
  );
}

async function findKept(client: Client, shared: StoredObject[]): Promise<Kept> {
  const found = shared.map(async (object) => {
    const kind = findKind(kinds, keyOf(object));
    const { apiVersion } = object;
    const live = kind && (await client.find({ ...keyOf(object), kind, apiVersion }));
    return live ? [[object, live] as const] : [];
  });
  return new Map((await Promise.all(found)).flat());
}

/** An owner that is kept has another uid here. A shared object forgets the clusters that stay behind. */
function restoredObjects(
  picked: PickedCluster,
  added: StoredObject[],
  kept: Kept,
): RestoredObject[] {
  const [cluster, ...members] = picked.own;
  const ordered = [cluster ?? [], added, members].flat();
  const uidHere = new Map([
    ...ordered.map(({ metadata }) => [metadata.uid, metadata.uid] as const),
    ...[...kept].map(([theirs, ours]) => [theirs.metadata.uid, ours.metadata.uid] as const),
  ]);
  return ordered.map((object) => {
    const isShared = added.includes(object);
    const ownerReferences = object.metadata.ownerReferences
      ?.filter(({ uid }) => !isShared || uidHere.has(uid))
      .map((owner) => ({ ...owner, uid: uidHere.get(owner.uid) ?? owner.uid }));
    return {
      object: { ...object, metadata: { ...object.metadata, ownerReferences } },
      run: picked.rowOf(object, "run") as RunRow | undefined,
      journal: picked.rowOf(object, "journal") as JournalRow | undefined,
      isShared,
    };
  });
}

function batchesOf(objects: RestoredObject[], claims: Contents["claims"]): Contents[] {
  return [
    ...chunksOf(objects).map((chunk) => ({ objects: chunk, claims: [] })),
    ...chunksOf(claims).map((chunk) => ({ objects: [], claims: chunk })),
  ];
}

function chunksOf<T>(items: T[]): T[][] {
  const chunks: T[][] = [];
  let size = 0;
  for (const item of items) {
    const bytes = Buffer.byteLength(JSON.stringify(item));
    const last = chunks.at(-1);
    const fits = last && last.length < MAX_BATCH_ITEMS && size + bytes <= BATCH_BYTES;
    if (fits) last.push(item);
    else chunks.push([item]);
    size = (fits ? size : 0) + bytes;
  }
  return chunks;
}

/** An add-on goes by labels, so one that is new here could be installed in other clusters too. */
async function addonConflicts(
  client: Client,
  picked: PickedCluster,
  added: StoredObject[],
): Promise<string[]> {
  const addons = [...picked.own, ...added].filter(isAddon);
  if (addons.length === 0) return [];
  const key = keyOf(picked.cluster);
  const clusters = await client.list({ kind: kindOf(key), namespace: key.namespace });
  const others = clusters.filter(({ metadata }) => metadata.name !== key.name);
  return addons.flatMap((addon) => {
    const reached = others.filter((other) => selectsCluster(addon, other));
    if (reached.length === 0) return [];
    const names = someOf(reached.map(keyOf).map(describeKey));
    return `${describeKey(keyOf(addon))} would also be installed in ${names}; first apply one of that name yourself`;
  });
}

function differs(theirs: StoredObject, ours: StoredObject | undefined): boolean {
  const isSame = (field: string): boolean => isDeepStrictEqual(theirs[field], ours?.[field]);
  return ours !== undefined && !["spec", "data"].every(isSame);
}
