import type { Change, Journal } from "../../../infra/local/arm/state/state.ts";
import { keyOf } from "../../../shared/model/object.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { Cipher } from "../../../shared/store/cipher.ts";
import type { Claim } from "../../../shared/store/claim-store.ts";
import { partitionOf } from "../../../shared/store/keys.ts";
import { decodeRow } from "../../../shared/store/row-format.ts";
import type { RunRow } from "../../../shared/store/rows.ts";
import type { Row } from "../../../shared/store/table.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

/** Long enough to fill the journal with its 30 runs, as it is in any installation of some age. */
const AGE = 310 * MINUTE;
export const ORIGINAL = "original";

/** All that belongs to one network. */
export interface Contents {
  rows: Record<string, unknown>;
  claims: Claim[];
  azure: Change[];
}

/** One default network, built and left at rest until `now`. */
export async function buildOriginal(now: number) {
  const changes: Change[] = [];
  const journal = { ...journalOf([]), append: (more: Change[]) => void changes.push(...more) };
  const world = await World.withIdentity({}, { now: now - AGE, journal });
  const network = azureCluster(ORIGINAL);
  const partition = partitionOf(keyOf(network));
  await world.api.apply(network);
  await world.pass(now - world.clock.now());
  await world.settle();
  if (!(await world.api.isReady(network))) throw new Error("the original network is not Ready");

  const [objects, index] = [world.tables.objects.rows(), world.tables.index.rows()];
  const own = objects.filter((row) => row.partition === partition);
  const contents: Contents = {
    rows: Object.fromEntries(own.map((row) => [row.row, decodeRow(row).value])),
    claims: inIndex(index, "claims").map((row) => decodeRow<Claim>(row).value),
    azure: latestResources(changes),
  };
  const isShared = (row: Row) =>
    !JSON.stringify([row.partition, row.row, decodeRow(row).value]).includes(ORIGINAL);
  return {
    json: JSON.stringify(contents),
    uid: (contents.rows["run"] as RunRow).uid,
    references: inIndex(index, "references").filter(({ row }) => row === partition),
    shared: { objects: objects.filter(isShared), index: index.filter(isShared) },
    cipher: new Cipher(world.settings.encryptionKey, []),
  };
}

function inIndex(rows: Row[], section: string) {
  return rows.filter(({ partition }) => partition.startsWith(`${section}!`));
}

function latestResources(changes: Change[]) {
  const latest = new Map<string, Change>();
  for (const change of changes) {
    if (change.kind === "group") latest.set(change.group.id, change);
    if (change.kind === "root") latest.set(change.root.id, change);
  }
  return [...latest.values()];
}

/** Starts a simulator with these changes, and keeps nothing. */
export function journalOf(changes: Change[]): Journal {
  return { read: () => changes, compact() {}, append() {}, close() {} };
}
