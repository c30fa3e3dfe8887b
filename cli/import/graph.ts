import pLimit from "p-limit";
import { isCluster, type Cluster } from "../../shared/model/cluster-api/cluster.ts";
import { isAso } from "../../shared/model/import/aso.ts";
import { classVersions } from "../../shared/model/import/topology.ts";
import { authorsVersion, isUnconverted } from "../../shared/model/import/versions.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { versionOf } from "../../shared/model/kind.ts";
import {
  keyOf,
  type Manifest,
  type ObjectKey,
  type StoredObject,
} from "../../shared/model/object.ts";
import type { Api } from "./api.ts";
import { AT_ONCE } from "./discovery.ts";
import { appliesTo, hasController, Neighbours } from "./membership.ts";
import { idOf, idOfKey } from "./names.ts";
import { classKeyOf, CLUSTER, usedBy } from "./uses.ts";

/** A Cluster with all that belongs to it, on either side. */
export interface Graph {
  cluster: Cluster;
  /** What is this Cluster's alone, itself first. */
  own: StoredObject[];
  /** What it uses, and other Clusters may too. */
  shared: StoredObject[];
}

/** By group. */
type Versions = ReadonlyMap<string, string>;

/** Reads graphs, and asks for nothing twice. It takes a new reader to see what has changed since. */
export class GraphReader {
  private readonly lists = new Map<string, Promise<StoredObject[]>>();
  private readonly objects = new Map<string, Promise<StoredObject | undefined>>();
  private readonly limit = pLimit(AT_ONCE);

  constructor(private readonly api: Api) {}

  async read({
    namespace,
    name,
  }: Pick<ObjectKey, "namespace" | "name">): Promise<Graph | undefined> {
    const clusters = await this.list(CLUSTER, namespace);
    const cluster = clusters.find(({ metadata }) => metadata.name === name) as Cluster | undefined;
    if (!cluster) return undefined;
    const versions = await this.versionsFor(cluster);
    const lists = this.api.kinds.map((kind) =>
      this.list(kind, namespace, versions.get(kind.group)),
    );
    const neighbours = new Neighbours((await Promise.all(lists)).flat());

    const members = neighbours.membersOf(cluster);
    const ofOthers = idsUsedByOthers(cluster, neighbours);
    const own = members.filter(
      (each) => hasController(each) || isAso(each) || !ofOthers.has(idOf(each)),
    );
    const all = new Map(members.map((each) => [idOf(each), each]));
    for (const each of neighbours.all) if (appliesTo(cluster, each)) all.set(idOf(each), each);
    // A map's iterator also visits what is added on the way.
    for (const object of all.values()) {
      for (const key of [...usedBy(object), ...labelledNamespaceFor(object, namespace)]) {
        const used =
          key.namespace === namespace
            ? neighbours.find(key)
            : await this.find(key, versions.get(key.group));
        if (used) all.set(idOf(used), used);
      }
    }
    const shared = [...all.values()].filter((each) => !own.includes(each));
    const asWritten = (objects: StoredObject[]): Promise<StoredObject[]> =>
      Promise.all(objects.map((each) => this.asWritten(each, versions)));
    return { cluster, own: await asWritten(own), shared: await asWritten(shared) };
  }

  /** The team's manifest can be applied only over a copy in the same version. A class's comes first. */
  private async asWritten(object: StoredObject, ofClass: Versions): Promise<StoredObject> {
    const key = keyOf(object);
    const version = isUnconverted(object) && !ofClass.has(key.group) && authorsVersion(object);
    if (!version || version === versionOf(object.apiVersion)) return object;
    return (await this.limit(() => this.find(key, version))) ?? object;
  }

  /** A class's patches are written for the versions that it names, and Slipway converts no others. */
  private async versionsFor(cluster: Cluster): Promise<Versions> {
    const key = classKeyOf(cluster);
    const clusterClass = key && (await this.find(key));
    return clusterClass ? classVersions(clusterClass) : new Map();
  }

  private list(kind: typeof CLUSTER, namespace: string, version?: string): Promise<StoredObject[]> {
    const id = `${kind.group} ${kind.kind} ${namespace} ${version}`;
    const list =
      this.lists.get(id) ?? this.limit(() => this.api.list(kind, { namespace, version }));
    this.lists.set(id, list);
    return list;
  }

  private find(key: ObjectKey, version?: string): Promise<StoredObject | undefined> {
    const id = `${idOfKey(key)} ${version}`;
    const object = this.objects.get(id) ?? this.api.find(key, version);
    this.objects.set(id, object);
    return object;
  }
}

/** Cluster API makes a Cluster an owner of each template that it uses, so ownership can be shared. */
function idsUsedByOthers(cluster: Cluster, neighbours: Neighbours): Set<string> {
  const others = neighbours.all.filter(
    (each) => isCluster(each) && each.metadata.uid !== cluster.metadata.uid,
  );
  const theirs = others.flatMap((other) => neighbours.membersOf(other));
  const forAnyone = neighbours.all.filter(({ kind }) =>
    /^(ClusterClass|AzureClusterIdentity|ClusterResourceSet)$/.test(kind),
  );
  const used = [...theirs, ...forAnyone].flatMap(usedBy);
  return new Set([...theirs.map(idOf), ...used.map(idOfKey)]);
}

/** An identity can admit a namespace by its labels, which only the Namespace object has. */
function labelledNamespaceFor(object: Manifest, name: string): ObjectKey[] {
  const selects = valueAt(object, "spec.allowedNamespaces.selector");
  return selects ? [{ group: "", kind: "Namespace", namespace: "", name }] : [];
}
