import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isAsStored, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, groupOf, keyOf, sameKey } from "../../../model/object.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { classKey } from "../cluster-kind.ts";
import type { ClassModel, MachineSettings, TemplateRef, TopologyModel } from "../model.ts";
import { healthCheckRules } from "../render/health-check.ts";
import { readClass } from "../schema/read-class.ts";
import { readTopology } from "../schema/read-topology.ts";
import { topologySpecOf } from "../../../model/cluster-api/cluster-topology.ts";
import { listNames } from "../../../azure/reconcile/status/list-names.ts";

/** Appears in the message of every class edit that is refused because Clusters use the class. */
export const IN_USE = "while it is used by";

interface Edit {
  before: ClassModel;
  after: ClassModel;
}

/** What Cluster API's webhook refuses in an edit to a class: taking away what its clusters use. */
export async function classEditProblems(
  edited: StoredObject,
  previous: StoredObject,
  objects: ObjectReader,
): Promise<Problem[]> {
  if (isAsStored({ spec: edited["spec"] }, { spec: previous["spec"] })) return [];
  const edit = { before: readClass(previous), after: readClass(edited) };
  const found = new Map<string, { problem: Problem; clusters: Set<string> }>();
  for await (const cluster of objects.referrers(keyOf(edited))) {
    const isStaying = cluster.kind === "Cluster" && !cluster.metadata.deletionTimestamp;
    const topology = isStaying ? readTopology(cluster) : undefined;
    if (!topology || !sameKey(classKey(topology), keyOf(edited))) continue;
    const isRendered = valueAt(cluster, "spec.infrastructureRef") !== undefined;
    for (const problem of [
      ...droppedWorkers(edit, topology, cluster),
      ...droppedHealthChecks(edit, topology),
      ...(isRendered ? changedKinds(edit, topology) : []),
    ]) {
      const id = JSON.stringify(problem);
      const entry = found.get(id) ?? { problem, clusters: new Set() };
      entry.clusters.add(describeKey(keyOf(cluster)));
      found.set(id, entry);
    }
  }
  return [...found.values()].map(({ problem: { path, message }, clusters }) => {
    const users = listNames([...clusters]);
    return { path, message: `${message} ${IN_USE} ${users}` };
  });
}

function* droppedWorkers(
  { before, after }: Edit,
  topology: TopologyModel,
  cluster: Manifest,
): Iterable<Problem> {
  for (const { class: name } of topology.deployments) {
    if (!workerClass(before, name) || workerClass(after, name)) continue;
    const path = ["spec", "workers", "machineDeployments"];
    yield { path, message: `class "${name}" cannot be removed` };
  }
  for (const { class: name } of topologySpecOf(cluster)?.workers?.machinePools ?? []) {
    if (!before.pools.includes(name) || after.pools.includes(name)) continue;
    const path = ["spec", "workers", "machinePools"];
    yield { path, message: `class "${name}" cannot be removed` };
  }
}

function* droppedHealthChecks({ before, after }: Edit, topology: TopologyModel): Iterable<Problem> {
  type Part = { path: FieldPath; settings: MachineSettings } | undefined;
  const parts: [Part, Part, MachineSettings][] = [
    [before.controlPlane, after.controlPlane, topology.controlPlane.settings],
    ...topology.deployments.map(({ class: name, settings }): [Part, Part, MachineSettings] => [
      workerClass(before, name),
      workerClass(after, name),
      settings,
    ]),
  ];
  for (const [from, to, own] of parts) {
    const needsOne = valueAt(own, "healthCheck.enabled") === true && !healthCheckRules(own);
    if (!needsOne || !from || !to) continue;
    if (healthCheckRules(from.settings) && !healthCheckRules(to.settings)) {
      yield { path: to.path, message: "its health check cannot be removed" };
    }
  }
}

/** A bootstrap template may change its kind, as in Cluster API. */
function* changedKinds({ before, after }: Edit, topology: TopologyModel): Iterable<Problem> {
  const templates = (clusterClass: ClassModel): (TemplateRef | undefined)[] => [
    clusterClass.infrastructure.template,
    clusterClass.controlPlane.template,
    clusterClass.controlPlane.machineTemplate,
    ...topology.deployments.map((each) => workerClass(clusterClass, each.class)?.machineTemplate),
  ];
  const earlier = templates(before);
  for (const [index, to] of templates(after).entries()) {
    const from = earlier[index];
    if (!from || !to || typeOf(from) === typeOf(to)) continue;
    yield {
      path: to.path,
      message: `cannot change from ${typeOf(from)} to ${typeOf(to)}`,
    };
  }
}

function workerClass(
  { deployments }: ClassModel,
  name: string,
): ClassModel["deployments"][number] | undefined {
  return deployments.find((each) => each.class === name);
}

function typeOf({ apiVersion, kind }: TemplateRef): string {
  return `${kind}.${groupOf(apiVersion)}`;
}
