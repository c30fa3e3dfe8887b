import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { isPaused, type Cluster } from "../../shared/model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import type { Client } from "../client/client.ts";
import { makesMachines } from "../render/conditions.ts";
import { labelOf } from "./drafts.ts";
import { CLUSTER, kindOf } from "./standalone.ts";
import type { Applied } from "./store.ts";

/** The other Clusters with machines on that an applied machine object belongs to, or an add-on selects. */
export async function clustersServedBy(
  client: Pick<Client, "list">,
  applied: Applied[],
): Promise<Applied[]> {
  const kind = kindOf(CLUSTER);
  const known = new Set(applied.map(({ address }) => labelOf(address)));
  const members = applied.filter(({ address }) => address.kind.needsEnrolment);
  const namespaces = [...new Set(members.map(({ address }) => address.namespace))];
  const lists = await Promise.all(namespaces.map((namespace) => client.list({ kind, namespace })));
  return lists.flat().flatMap((object): Applied[] => {
    const { namespace, name } = keyOf(object);
    const address = { kind, namespace, name };
    if (!makesMachines(object) || known.has(labelOf(address))) return [];
    const isReached = members.some((member) => serves(member, object));
    return isReached ? [{ address, object, outcome: "unchanged", warnings: [] }] : [];
  });
}

function serves({ address, object }: Applied, cluster: StoredObject): boolean {
  const { namespace, name, deletionTimestamp } = cluster.metadata;
  if (address.namespace !== namespace) return false;
  if (clusterNameOf(object) === name) return true;
  // An add-on may select a whole fleet, of which some are at rest.
  const isIdle = isPaused(cluster as Cluster) || deletionTimestamp !== undefined;
  return !isIdle && selectsCluster(object, cluster) === true;
}
