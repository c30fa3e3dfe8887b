import { kinds } from "../../shared/kinds.ts";
import { isEnrolled } from "../../shared/model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../shared/model/cluster-api/labels.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { Client, Found } from "../client/client.ts";
import { makesMachines } from "../render/conditions.ts";

type Lister = Pick<Client, "list">;

/** In milliseconds: how much each Machine of a listing puts off the next. */
const PAUSE_PER_MACHINE = 50;

/** The Cluster's objects of one kind that Slipway acts on, by name. */
export async function listMembers(
  client: Lister,
  { metadata: { name, namespace = "" } }: StoredObject,
  kindName: string,
): Promise<Found[]> {
  const kind = kinds.find((each) => each.kind === kindName && each.needsEnrolment);
  if (!kind) return [];
  const objects = await client.list({ kind, namespace }, `${CLUSTER_NAME}=${name}`);
  return objects
    .filter(isEnrolled)
    .toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name))
    .map((object) => ({ address: { kind, namespace, name: object.metadata.name }, object }));
}

/** Empty for any object but a Cluster with machines on. */
export async function listMachines(client: Lister, object: StoredObject): Promise<StoredObject[]> {
  if (!makesMachines(object)) return [];
  return (await listMembers(client, object, "Machine")).map((found) => found.object);
}

/** A Cluster's Machines, for showing progress. The more there are, the less often they are read. */
export class MachineList {
  /** Undefined until the Cluster is seen to have machines on. */
  items: StoredObject[] | undefined;
  private dueAt = 0;

  /** Takes the Cluster as it was before a deletion, which removes the condition that tells. */
  constructor(
    private readonly client: Lister,
    cluster: StoredObject,
  ) {
    if (makesMachines(cluster)) this.items = [];
  }

  async poll(cluster: StoredObject, { isLast = false } = {}): Promise<void> {
    if (!this.items && !makesMachines(cluster)) return;
    if (performance.now() < this.dueAt && !isLast) return;
    this.items = (await listMembers(this.client, cluster, "Machine")).map(({ object }) => object);
    this.dueAt = performance.now() + this.items.length * PAUSE_PER_MACHINE;
  }
}
