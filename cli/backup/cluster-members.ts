import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { kinds } from "../../shared/kinds.ts";
import { CLASS_REVISION } from "../../shared/model/cluster-api/class-revision.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { isJsonObject } from "../../shared/model/json/merge-patch.ts";
import { declaredReferences } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";

// Which stored objects make up one cluster, and which others it needs.

const SECRET_PURPOSES = ["ca", "etcd", "proxy", "sa", "kubeconfig", "kubeconfig-user"];
/** The kinds of Cluster API that several clusters can use. */
const SHAREABLE = /(Template|Class|Identity|ChartProxy|ResourceSet)$/;
const ASO_CREDENTIAL = "serviceoperator.azure.com/credential-from";

export function isAddon({ kind }: StoredObject): boolean {
  return kind === "HelmChartProxy" || kind === "ClusterResourceSet";
}

export class ClusterMembers {
  /** The Cluster comes first. Its pause holds back every one of these that has runs. */
  readonly own: StoredObject[];
  private readonly byLabel: Map<string, StoredObject>;

  constructor(
    readonly cluster: StoredObject,
    private readonly all: StoredObject[],
  ) {
    this.byLabel = new Map(all.map((object) => [describeKey(keyOf(object)), object]));
    const candidates = all.filter((object) => this.mayBelong(object));
    const own = new Set([cluster, ...candidates.filter((object) => this.isNamedFor(object))]);
    // A set's iterator also visits what is added on the way.
    for (const member of own) {
      const used = new Set(this.usedBy(member).filter(isPartOfOneCluster));
      for (const other of candidates) {
        if (used.has(other) || isOwnedBy(other, member)) own.add(other);
      }
    }
    this.own = [...own];
  }

  /** What it uses and does not own. What one of those uses is left out unless `follows` agrees. */
  shared(follows: (object: StoredObject) => boolean = () => true): StoredObject[] {
    const { namespace } = this.cluster.metadata;
    const addons = this.all.filter(
      (each) =>
        isAddon(each) &&
        each.metadata.namespace === namespace &&
        selectsCluster(each, this.cluster),
    );
    const own = new Set(this.own);
    const reached = new Set([...own, ...addons]);
    for (const object of reached) {
      if (!own.has(object) && !follows(object)) continue;
      for (const used of this.usedBy(object)) {
        if (!isCluster(used) && !isPartOfOneCluster(used)) reached.add(used);
      }
    }
    return [...reached].filter((object) => !own.has(object));
  }

  private mayBelong(object: StoredObject): boolean {
    const { group, namespace } = keyOf(object);
    const { name, namespace: home } = this.cluster.metadata;
    // A pause does not stop other kinds, such as a Rollout, whatever their labels say.
    if (namespace !== home || isCluster(object) || (group && !isClusterApi(object))) return false;
    if (object.kind === "ClusterClass" || object.kind.endsWith("Identity")) return false;
    const hasOtherCluster = object.metadata.ownerReferences?.some(
      (owner) => owner.kind === "Cluster" && owner.name !== name,
    );
    return !hasOtherCluster && (clusterNameOf(object) ?? name) === name;
  }

  private isNamedFor(object: StoredObject): boolean {
    const { name } = this.cluster.metadata;
    if (clusterNameOf(object) === name) return true;
    const isItsSecret = (purpose: string): boolean => object.metadata.name === `${name}-${purpose}`;
    return object.kind === "Secret" && SECRET_PURPOSES.some(isItsSecret);
  }

  private usedBy(object: StoredObject): StoredObject[] {
    const { namespace = "", ownerReferences = [] } = object.metadata;
    const labels = [
      ...declaredReferences(kinds, object).map(({ target }) => describeKey(target)),
      ...namedIn([object["spec"], object.metadata.annotations, ownerReferences], namespace),
      `Namespace ${namespace}`,
    ];
    const revisions =
      object.kind === "ClusterClass"
        ? this.all.filter((each) => each.kind === CLASS_REVISION.kind && isOwnedBy(each, object))
        : [];
    return [...labels.flatMap((label) => this.byLabel.get(label) ?? []), ...revisions];
  }
}

/** A kind declares only the references that wake or protect, so a spec is searched for the rest. */
function* namedIn(value: unknown, home: string, field = ""): Iterable<string> {
  if (typeof value === "string" && (/secretName$/i.test(field) || field === ASO_CREDENTIAL)) {
    yield `Secret ${home}/${value}`;
  }
  if (Array.isArray(value)) for (const item of value) yield* namedIn(item, home, field);
  if (!isJsonObject(value)) return;
  const { name, namespace, kind = /secret(Ref)?$/i.test(field) ? "Secret" : undefined } = value;
  if (typeof name === "string" && typeof kind === "string") {
    yield `${kind} ${typeof namespace === "string" && namespace ? namespace : home}/${name}`;
  }
  for (const [inner, each] of Object.entries(value)) yield* namedIn(each, home, inner);
}

function isClusterApi(object: StoredObject): boolean {
  return keyOf(object).group.endsWith("cluster.x-k8s.io");
}

function isPartOfOneCluster(object: StoredObject): boolean {
  return isClusterApi(object) && !SHAREABLE.test(object.kind);
}

function isOwnedBy({ metadata }: StoredObject, owner: StoredObject): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) === true;
}
