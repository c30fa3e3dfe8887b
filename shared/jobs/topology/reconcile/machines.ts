import { isImported } from "../../../model/annotations.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import { keyOf, sameKey, type Manifest, type StoredObject } from "../../../model/object.ts";
import { DEPLOYMENT_NAME } from "../../../model/cluster-api/labels.ts";
import type { TopologyModel } from "../model.ts";
import type { MachineGroup, Rendering } from "../render/rendering.ts";
import { deploymentOf, isTemplateOrCheck, isRendered } from "./cluster-objects.ts";
import { awaitsCount, hasMachines, isRollingOut } from "./provider-reports.ts";
import type { Revision, Revisions } from "./revisions.ts";
import type { Upgrade } from "./upgrade.ts";

/** One phase's work, in the order in which it is done. */
export interface Changes {
  revisions: Revision[];
  /** A patch to the Cluster's spec. */
  references: JsonObject;
  deletions: StoredObject[];
}

export interface ChangeInput {
  revisions: Revisions;
  children: StoredObject[];
}

interface Workers {
  topology: TopologyModel;
  rendering: Rendering;
  upgrade: Upgrade;
  /** The existing deployments, by topology name. */
  deployments: Map<string, StoredObject>;
}

export async function workerChanges(input: ChangeInput, workers: Workers): Promise<Changes> {
  const { topology, rendering, upgrade, deployments } = workers;
  const all: Changes = { revisions: [], references: {}, deletions: [] };
  for (const { name, replicas } of topology.deployments) {
    const [live, wanted] = [deployments.get(name), rendering.deployments.get(name)];
    // Until its upgrade, only scale it: other changes would roll it twice, or suit only the new
    // version.
    if (live && hasMachines(live) && upgrade.deployments.get(name) !== upgrade.goal) {
      all.revisions.push(input.revisions.scaled(live, replicas));
    } else {
      const { revisions, deletions } = await machineChanges(input, wanted, name);
      all.revisions.push(...revisions);
      all.deletions.push(...deletions);
    }
  }
  all.deletions.push(...removedDeployments(input.children, workers));
  return all;
}

/** The copies come first, so that nothing ever refers to a template that is not there. */
export async function machineChanges(
  { revisions, children }: ChangeInput,
  group: MachineGroup | undefined,
  deployment?: string,
): Promise<Changes> {
  if (!group) return { revisions: [], references: {}, deletions: [] };
  const { templates, object, healthCheck } = group;
  const wanted = [...templates, object, ...(healthCheck ? [healthCheck] : [])];
  const revised = await Promise.all(
    wanted.map((each) => revisions.of(withDeploymentLabel(each, deployment))),
  );
  // During a rollout, the old machines may still need their old templates.
  const keepsTemplates = revised.some(
    ({ next }) => isRollingOut(next, { byJoined: true }) || awaitsCount(next),
  );
  const deletions = children.filter(
    (child) =>
      isTemplateOrCheck(child) &&
      deploymentOf(child) === deployment &&
      // Cluster API leaves the deployment's name off some of a deployment's objects.
      (deployment !== undefined || isRendered(child) || isImported(child)) &&
      !wanted.some((each) => sameKey(keyOf(each), keyOf(child))) &&
      !(keepsTemplates && child.kind.endsWith("Template")),
  );
  return { revisions: revised, references: {}, deletions };
}

/** Each deployment, and its templates too unless a provider's finalizer keeps it for a while. */
function removedDeployments(
  children: StoredObject[],
  { topology, deployments }: Workers,
): StoredObject[] {
  const isRemoved = (name: string | undefined): name is string =>
    name !== undefined && !topology.deployments.some((each) => each.name === name);
  const leaving = [...deployments].filter(([name]) => name && isRemoved(name));
  const accessories = children.filter((child) => {
    const name = deploymentOf(child);
    if (!isTemplateOrCheck(child) || !isRemoved(name)) return false;
    return !deployments.get(name)?.metadata.finalizers?.length;
  });
  return [...leaving.map(([, deployment]) => deployment), ...accessories];
}

/** The label tells later runs which deployment an object belongs to. */
function withDeploymentLabel(object: Manifest, deployment: string | undefined): Manifest {
  if (deployment === undefined) return object;
  const labels = { ...object.metadata.labels, [DEPLOYMENT_NAME]: deployment };
  return { ...object, metadata: { ...object.metadata, labels } };
}
