import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import type { Admission } from "../../../model/admission/revise.ts";
import { isImported, isProtected } from "../../../model/annotations.ts";
import { describeKey, groupOf, keyOf, sameKey } from "../../../model/object.ts";
import type { Manifest, ObjectKey, StoredObject } from "../../../model/object.ts";
import { classKey } from "../cluster-kind.ts";
import type { ClassModel, TopologyModel } from "../model.ts";
import { DEPLOYMENT, POOL } from "../worker-types.ts";
import { renderTopology } from "../render/render.ts";
import {
  keptDefaultsOf,
  withOriginalVariables,
  type KeptDefault,
} from "../variables/kept-defaults.ts";
import { defaultsFor } from "../variables/resolve.ts";
import { controlPlaneKey, infrastructureKey } from "../../../model/cluster-api/cluster.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { Adoption } from "./adoption.ts";
import { readBlueprint, type Blueprint, type ClassSource } from "./blueprint.ts";
import {
  belongsTo,
  isRendered,
  readClusterObjects,
  type ClusterObjects,
} from "./cluster-objects.ts";
import { machineChanges, workerChanges, type Changes } from "./machines.ts";
import { stillToDelete } from "./protection.ts";
import { planPoolRemovals, type PoolRemovals } from "./pool-removals.ts";
import { poolChanges, poolNamesOf } from "./pools.ts";
import { isSettled, reportedVersion } from "./provider-reports.ts";
import { Revisions, type Revision } from "./revisions.ts";
import { withRolloutTimes } from "./rollout-times.ts";
import { requireSystemPool } from "./system-pools.ts";
import { readUpgradeState } from "./upgrade-state.ts";
import { planUpgrade, type Upgrade } from "./upgrade.ts";

/** The changes for each phase. All have passed admission, so an invalid topology writes nothing. */
export interface TopologyChanges {
  infrastructure: Changes;
  controlPlane: Changes;
  workers: Changes;
  blockedBy: Upgrade["blockedBy"];
  /** The names of the MachinePools that the upgrade, or a pool's removal, waits for. */
  awaitedPools: string[];
  /** What is deleted once those pools are Ready. */
  laterDeletions: StoredObject[];
  /** Objects that were removed from the topology, but are protected from deletion. */
  protectedKeys: ObjectKey[];
  /** Extra workers labelled for a topology entry that already has one. */
  duplicates: ObjectKey[];
  /** The class's defaults that were used, which the Cluster is to keep. */
  defaults: KeptDefault[];
  clusterClass: ClassModel;
}

export interface Subject {
  cluster: Cluster;
  topology: TopologyModel;
  hasMachinesOn: boolean;
  objects: ObjectReader;
  admission: Admission;
}

interface Existing {
  cluster: Cluster;
  topology: TopologyModel;
  related: ClusterObjects;
  blueprint: Blueprint;
  withControlPlane: boolean;
  hasMachinesOn: boolean;
  objects: ObjectReader;
}

/** Reads, renders and compares; it writes nothing. Throws Blocked if nothing may be written. */
export async function findChanges(
  { cluster, topology, hasMachinesOn, objects, admission }: Subject,
  source: ClassSource,
): Promise<TopologyChanges> {
  const related = await readClusterObjects(cluster, objects);
  const withControlPlane =
    !cluster.spec.controlPlaneRef ||
    (related.controlPlane !== undefined && belongsTo(cluster, related.controlPlane));
  const blueprint = await readBlueprint(topology, source, { withControlPlane, hasMachinesOn });
  const existing = {
    cluster,
    topology,
    related,
    blueprint,
    withControlPlane,
    hasMachinesOn,
    objects,
  };
  const kept = keptDefaultsOf(cluster);
  const isFromFirstRelease = !kept && related.children.some(isRendered);
  const original = isFromFirstRelease && withOriginalVariables(blueprint.storedClass);
  try {
    if (original) return await changesFor(existing, defaultsFor(original, topology), admission);
  } catch (error) {
    // The class may have been edited to correct those very defaults, so try the current ones.
    if (!(error instanceof Blocked)) throw error;
    const changes = await changesFor(existing, undefined, admission);
    if (changes.controlPlane.revisions.concat(changes.workers.revisions).some(isNewCopy))
      throw error;
    return changes;
  }
  return changesFor(existing, kept, admission);
}

function isNewCopy({ live, next }: Revision): boolean {
  return !live && next.kind.endsWith("Template");
}

async function changesFor(
  existing: Existing,
  keptDefaults: KeptDefault[] | undefined,
  admission: Admission,
): Promise<TopologyChanges> {
  const { cluster, topology: declared, related, blueprint, withControlPlane, objects } = existing;
  const { clusterClass, makesAks } = blueprint;
  const topology = { ...declared, pools: blueprint.pools };
  const className = describeKey(classKey(topology));

  // After a move from Cluster API, a crash or an edit, an object may exist with no reference to it.
  const adoption = new Adoption(cluster, related, objects);
  const madeFrom = ({ kind }: { kind: string }): StoredObject | undefined =>
    related.children.find((child) => `${child.kind}Template` === kind);
  const infrastructure = infrastructureKey(cluster);
  requireOwnNetwork(infrastructure, madeFrom(clusterClass.infrastructure.template));
  const infrastructureName =
    infrastructure?.name ??
    (await adoption.findMadeFrom(clusterClass.infrastructure.template))?.metadata.name;
  const controlPlane = cluster.spec.controlPlaneRef
    ? (related.controlPlane ?? madeFrom(clusterClass.controlPlane.template))
    : await adoption.findMadeFrom(clusterClass.controlPlane.template);
  const deployments = await adoption.workers(DEPLOYMENT, topology.deployments);
  const pools = await adoption.workers(POOL, topology.pools);

  const live = { controlPlane, deployments: deployments.byName, pools: pools.byName };
  const upgrade = planUpgrade(
    await readUpgradeState({ cluster, topology, withControlPlane, makesAks, ...live }, objects),
  );
  const result = renderTopology({
    ...blueprint,
    cluster,
    topology: { ...topology, version: upgrade.goal },
    names: {
      infrastructure: infrastructureName,
      controlPlane: cluster.spec.controlPlaneRef?.name ?? controlPlane?.metadata.name,
      deployments: new Map([...live.deployments].map(([name, each]) => [name, each.metadata.name])),
      pools: new Map([...live.pools].map(([name, each]) => [name, poolNamesOf(each)])),
    },
    versions: {
      controlPlane: upgrade.goal,
      deployments: upgrade.deployments,
      pools: upgrade.pools,
    },
    withControlPlane,
    keptDefaults,
    adoptedCopies: await adoption.copies(clusterClass, topology, controlPlane, live.deployments),
  });
  if (!result.ok) throw new Blocked(result.reason, result.problems.join("; "));

  const { defaults } = result;
  const makesMachines =
    !makesAks &&
    controlPlane !== undefined &&
    (isEnrolled(controlPlane) || (existing.hasMachinesOn && isImported(controlPlane)));
  const rendering = makesMachines ? withRolloutTimes(result.rendering, cluster) : result.rendering;
  requireSameKind(className, infrastructure, rendering.infrastructure);
  requireSameKind(className, controlPlaneKey(cluster), rendering.controlPlane?.object);
  const known = [related.children, related.infrastructure ?? [], related.controlPlane ?? []].flat();
  const revisions = new Revisions(cluster, className, objects, admission, known);
  const input = { revisions, children: related.children };
  const infrastructureRevision = await revisions.of(rendering.infrastructure);
  const ofControlPlane = await machineChanges(input, rendering.controlPlane);
  const ofWorkers = await workerChanges(input, {
    topology,
    rendering,
    upgrade,
    deployments: live.deployments,
  });
  ofWorkers.deletions.unshift(...deployments.superseded);
  const protectedObjects = [...ofControlPlane.deletions, ...ofWorkers.deletions].filter(
    isProtected,
  );
  let removals: PoolRemovals | undefined;
  if (makesAks) {
    const ofPools = await poolChanges(input, {
      declared: declared.pools,
      rendered: rendering.pools,
      existing: live.pools,
      upgrade,
    });
    if (reportedVersion(controlPlane)) requireSystemPool(related, ofPools);
    // AKS is asked for the cluster once the Cluster names its control plane, and that one request
    // carries the pools. So a new cluster's pools are stored first.
    (cluster.spec.controlPlaneRef ? ofWorkers : ofControlPlane).revisions.push(
      ...ofPools.revisions,
    );
    removals = planPoolRemovals(ofPools);
    ofWorkers.deletions.push(...pools.superseded, ...removals.now);
    protectedObjects.push(...ofPools.protectedObjects);
  }
  return {
    infrastructure: {
      revisions: [infrastructureRevision],
      references: infrastructure
        ? {}
        : { infrastructureRef: refTo(rendering.infrastructure, cluster) },
      deletions: [],
    },
    controlPlane: {
      ...ofControlPlane,
      deletions: stillToDelete(ofControlPlane.deletions),
      references:
        rendering.controlPlane && !cluster.spec.controlPlaneRef
          ? { controlPlaneRef: refTo(rendering.controlPlane.object, cluster) }
          : {},
    },
    workers: { ...ofWorkers, deletions: stillToDelete(ofWorkers.deletions) },
    protectedKeys: protectedObjects.map(keyOf),
    blockedBy: waitForDeletion(revisions.leaving) ?? upgrade.blockedBy ?? removals?.blockedBy,
    awaitedPools: [...live.pools.values()]
      .filter((pool) => upgrade.blockedBy && !isSettled(pool))
      .map(({ metadata }) => metadata.name)
      .concat(removals?.awaited ?? []),
    laterDeletions: removals?.later ?? [],
    duplicates: [...deployments.duplicates, ...pools.duplicates].map(keyOf),
    defaults,
    clusterClass,
  };
}

function waitForDeletion(leaving: string[]): Upgrade["blockedBy"] {
  if (leaving.length === 0) return undefined;
  const message = `${leaving.join(", ")} is being deleted, and is made again once it has gone`;
  return { reason: "WaitingForDeletion", message };
}

/** A mistyped reference must not build a second network. */
function requireOwnNetwork(named: ObjectKey | undefined, made: StoredObject | undefined): void {
  if (!named || !made || sameKey(named, keyOf(made))) return;
  const message = `spec.infrastructureRef names ${describeKey(named)}, but the Cluster's own is ${describeKey(keyOf(made))}; remove the reference, and it is set again`;
  throw new Blocked("WrongReference", message);
}

/** Another kind would be a second network or control plane, and the first would be left behind. */
function requireSameKind(className: string, has: ObjectKey | undefined, wanted?: Manifest): void {
  if (!has || !wanted || sameKey(has, keyOf(wanted))) return;
  const message = `${className} would make a ${wanted.kind} where the Cluster has ${describeKey(has)}; a Cluster cannot change its provider`;
  throw new Blocked("IncompatibleClass", message);
}

/** A reference as the Cluster's own API version spells it. */
function refTo({ apiVersion, kind, metadata: { name } }: Manifest, cluster: Cluster): object {
  return cluster.apiVersion.endsWith("/v1beta1")
    ? { apiVersion, kind, name }
    : { apiGroup: groupOf(apiVersion), kind, name };
}
