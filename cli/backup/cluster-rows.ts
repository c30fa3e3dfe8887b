import { closest } from "../../shared/model/admission/wording.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import { describeKey, keyOf, sameKey } from "../../shared/model/object.ts";
import type { ObjectKey, StoredObject } from "../../shared/model/object.ts";
import type { ArchivedRow } from "../../shared/store/archive.ts";
import type { Claim } from "../../shared/store/claim-store.ts";
import { objectKeyOf, partitionOf, partsOf } from "../../shared/store/keys.ts";
import { OBJECT_ROW } from "../../shared/store/object-store.ts";
import { CliError } from "../errors.ts";
import { ClusterMembers } from "./cluster-members.ts";
import { isShared } from "./sharing.ts";

/** One cluster's share of an installation's rows. */
export class PickedCluster extends ClusterMembers {
  private readonly byPartition: Map<string, ArchivedRow[]>;

  constructor(
    cluster: StoredObject,
    private readonly candidates: ArchivedRow[],
  ) {
    super(cluster, objectsIn(candidates));
    this.byPartition = groupBy(candidates, ({ partition }) => partition);
  }

  /** The value of the object's row of this name, unless an earlier object of its name left that. */
  rowOf(object: StoredObject, name: "run" | "journal"): unknown {
    const rows = this.byPartition.get(partitionOf(keyOf(object)));
    return rows?.find(({ row, value }) => row === name && value["uid"] === object.metadata.uid)
      ?.value;
  }

  claims(): Claim[] {
    return this.claimRows().map(({ value }) => value as unknown as Claim);
  }

  /** All that an export of the cluster holds, which makes that a whole export of a smaller installation. */
  rows(): ArchivedRow[] {
    const partitions = new Set([...this.own, ...this.shared()].map(keyOf).map(partitionOf));
    const rows = this.candidates.filter(({ table, partition, row }) => {
      // A command's number means nothing on another bus.
      if (table === "objects") return partitions.has(partition) && partsOf(row)[0] !== "command";
      const [index] = partsOf(partition);
      return index === "types" || (index === "references" && partitions.has(row));
    });
    // Their holders are not in this export, and a claim with no holder would count as abandoned.
    const shared = this.sharedClaimRows().map((row) => ({
      ...row,
      value: { ...row.value, isHeldElsewhere: true },
    }));
    return [...rows, ...this.claimRows(), ...shared];
  }

  /** The other objects that own what the cluster uses in Azure, or use what it owns. */
  sharers(): ObjectKey[] {
    const keys = this.sharedClaimRows().map((row) => holderOf(row).key);
    return [...new Map(keys.map((key) => [partitionOf(key), key])).values()];
  }

  private sharedClaimRows(): ArchivedRow[] {
    const own = this.claims();
    const others = new Set(objectsIn(this.candidates).map(({ metadata }) => metadata.uid));
    for (const { metadata } of this.own) others.delete(metadata.uid);
    return this.candidates.filter(
      (row) =>
        isClaim(row) &&
        (others.has(holderOf(row).uid) || row.value["isHeldElsewhere"] === true) &&
        isShared(own, row.value as unknown as Claim),
    );
  }

  private claimRows(): ArchivedRow[] {
    const uids = new Set(this.own.map(({ metadata }) => metadata.uid));
    return this.candidates.filter((row) => isClaim(row) && uids.has(holderOf(row).uid));
  }
}

/** Reads the rows once. `source` says where they are from, for the error if the Cluster is not there. */
export async function pickCluster(
  rows: AsyncIterable<ArchivedRow>,
  key: ObjectKey,
  source: string,
): Promise<PickedCluster> {
  const candidates: ArchivedRow[] = [];
  for await (const row of rows) if (mayConcern(row, key.namespace)) candidates.push(row);
  const clusters = objectsIn(candidates).filter((object) => isCluster(object));
  const cluster = clusters.find((each) => sameKey(keyOf(each), key));
  if (cluster) return new PickedCluster(cluster, candidates);

  const keys = clusters.map(keyOf);
  const name = closest(
    key.name,
    keys.map((each) => each.name),
  );
  const meant =
    keys.find((each) => each.name === key.name) ?? keys.find((each) => each.name === name);
  const advice = meant ? `; did you mean --cluster ${meant.name} -n ${meant.namespace}?` : "";
  throw new CliError(`${source} has no ${describeKey(key)}${advice}`);
}

/** Leaves out most of a large installation: the runs and history of other namespaces. */
function mayConcern(row: ArchivedRow, namespace: string): boolean {
  if (row.table === "index" || row.row === OBJECT_ROW) return true;
  const key = objectKeyOf(row.partition);
  return key.namespace === namespace || key.kind === "ClusterClass";
}

function objectsIn(rows: ArchivedRow[]): StoredObject[] {
  return rows.flatMap(({ table, row, value }) =>
    table === "objects" && row === OBJECT_ROW ? [value as StoredObject] : [],
  );
}

function isClaim({ table, partition }: ArchivedRow): boolean {
  return table === "index" && partsOf(partition)[0] === "claims";
}

function holderOf({ value }: ArchivedRow): Claim["holder"] {
  return value["holder"] as Claim["holder"];
}
