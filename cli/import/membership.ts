import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import { isAso } from "../../shared/model/import/aso.ts";
import { textAt } from "../../shared/model/json/json-values.ts";
import {
  keyOf,
  type Manifest,
  type ObjectKey,
  type OwnerReference,
  type StoredObject,
} from "../../shared/model/object.ts";
import { isClusterApiGroup } from "./discovery.ts";
import { idOf, idOfKey } from "./names.ts";
import { embeddedKeysOf, SECRET, usedBy } from "./uses.ts";

// Which of a namespace's objects are one Cluster's.

export const ADDON_KINDS = ["HelmChartProxy", "ClusterResourceSet"];

/** Any Cluster may start to use one of these, whatever its labels and owners say. */
const SHARED_KINDS = [...ADDON_KINDS, "ClusterClass", "AzureClusterIdentity", "MachineDrainRule"];

/** Cluster API finds these by name alone, so a user's own authority may have no label or owner. */
const SECRET_PURPOSES = ["ca", "etcd", "proxy", "sa", "kubeconfig", "apiserver-etcd-client"];

/** The objects of one namespace. */
export class Neighbours {
  private readonly byId: Map<string, StoredObject>;
  private readonly byClaim: Map<string, StoredObject[]>;
  private readonly byOwner: Map<string, { object: StoredObject }[]>;

  constructor(readonly all: readonly StoredObject[]) {
    this.byId = new Map(all.map((each) => [idOf(each), each]));
    this.byClaim = groupBy(all, (each) => claimOn(each) ?? "");
    const owned = all.flatMap((object) => ownersOf(object).map(({ uid }) => ({ uid, object })));
    this.byOwner = groupBy(owned, ({ uid }) => uid);
  }

  find(key: ObjectKey): StoredObject | undefined {
    return this.byId.get(idOfKey(key));
  }

  /** The Cluster, what is labelled or named as its, what those refer to, and all that they own. */
  membersOf(cluster: StoredObject): StoredObject[] {
    const { namespace, name } = keyOf(cluster);
    const members = new Set([cluster]);
    const admit = (object: StoredObject | undefined): void => {
      if (!object || isCluster(object) || SHARED_KINDS.includes(object.kind)) return;
      if ((claimOn(object) ?? name) === name) members.add(object);
    };
    this.byClaim.get(name)?.forEach(admit);
    for (const purpose of SECRET_PURPOSES)
      admit(this.find({ ...SECRET, namespace, name: `${name}-${purpose}` }));
    // A set's iterator also visits what is added on the way.
    for (const member of members) {
      for (const { object } of this.byOwner.get(member.metadata.uid) ?? []) admit(object);
      const named = usedBy(member).flatMap((key) => this.find(key) ?? []);
      named.filter(hasController).forEach(admit);
      // To pause these, CAPZ applies them without their owner, and so they lose it.
      const embedded = embeddedKeysOf(member).flatMap((key) => this.find(key) ?? []);
      embedded.filter((each) => isAso(each) && !isControlled(each)).forEach(admit);
    }
    return [...members];
  }
}

/** ASO makes a resource group an owner of what is in it, which another cluster may control. */
function ownersOf({ metadata: { ownerReferences = [] } }: Manifest): OwnerReference[] {
  const controllers = ownerReferences.filter(({ controller }) => controller);
  return controllers.length > 0 ? controllers : ownerReferences;
}

export function isControlled({ metadata: { ownerReferences = [] } }: Manifest): boolean {
  return ownerReferences.some(({ controller }) => controller);
}

/** The add-ons and drain rules that act on a Cluster without its naming them. */
export function appliesTo(cluster: Manifest, object: Manifest): boolean {
  if (ADDON_KINDS.includes(object.kind)) return selectsCluster(object, cluster) === true;
  return object.kind === "MachineDrainRule";
}

/** Whether one of Cluster API's controllers acts on it. Templates and Secrets are only read. */
export function hasController(object: Manifest): boolean {
  return isClusterApiGroup(keyOf(object).group) && !object.kind.endsWith("Template");
}

function claimOn(object: Manifest): string | undefined {
  if (object.kind !== "ClusterResourceSetBinding") return clusterNameOf(object);
  return textAt(object, "spec.clusterName") ?? object.metadata.name;
}
