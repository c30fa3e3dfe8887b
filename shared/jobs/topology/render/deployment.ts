import { asStored } from "../../../model/json/json-values.ts";
import type { Manifest } from "../../../model/object.ts";
import { formatPath } from "../../../model/problem.ts";
import { DEPLOYMENT_NAME } from "../../../model/cluster-api/labels.ts";
import type { DeploymentClass, DeploymentTopology, ObjectMeta, TemplateRef } from "../model.ts";
import { machineDeploymentVersioning } from "../../../model/cluster-api/deployment-conversion.ts";
import { versionOf } from "../../../model/cluster-api/conversion.ts";
import { RenderFailure } from "./failure.ts";
import { copyOf, nameOfCopy, patchedSpec, placeholderName, referenceTo } from "./from-template.ts";
import { renderHealthCheck } from "./health-check.ts";
import { mergeObjectMeta, ownedBy } from "./object-meta.ts";
import { deploymentName } from "./names.ts";
import type { PatchTarget } from "./patches.ts";
import type { AdoptedCopy, MachineGroup } from "./rendering.ts";
import { patchData, type RenderContext } from "./context.ts";
import { mapAt, mergeSettings, unlessEmpty } from "./settings.ts";

interface Deployment {
  entry: DeploymentTopology;
  ofClass: DeploymentClass;
  name: string;
  version: string;
  /** The labels that identify the deployment and its objects. */
  ownerLabels: ObjectMeta;
  objectMeta: ObjectMeta;
}

interface Copies<T> {
  machine: T;
  bootstrap: T;
}

export function renderDeployment(context: RenderContext, entry: DeploymentTopology): MachineGroup {
  const { cluster, names, versions, topology } = context;
  const ofClass = classOf(context, entry);
  const labels = { [DEPLOYMENT_NAME]: entry.name };
  const ownerLabels = mergeObjectMeta(ownedBy(cluster.metadata.name), { labels });
  const name =
    names.deployments.get(entry.name) ?? deploymentName(cluster, ofClass.naming, entry.name);
  const deployment = {
    entry,
    ofClass,
    name,
    version: versions.deployments.get(entry.name) ?? topology.version,
    ownerLabels,
    objectMeta: mergeObjectMeta(ofClass.metadata, entry.metadata, ownerLabels),
  };
  const copies = copyTemplates(
    context,
    deployment,
    context.adoptedCopies?.deployments.get(entry.name),
  );
  return {
    object: machineDeployment(cluster, deployment, copies),
    templates: [copies.machine, copies.bootstrap],
    healthCheck: renderHealthCheck(cluster, { name, labels, ofClass: ofClass.settings, entry }),
  };
}

function classOf({ clusterClass }: RenderContext, entry: DeploymentTopology): DeploymentClass {
  const found = clusterClass.deployments.find((each) => each.class === entry.class);
  if (found) return found;
  const known = clusterClass.deployments.map((each) => `"${each.class}"`).join(", ") || "none";
  throw new RenderFailure(
    "InvalidClass",
    `deployment "${entry.name}": ${formatPath([...entry.path, "class"])}: there is no deployment class "${entry.class}"; the class has ${known}`,
  );
}

/**
 * Either copy can mention both names, and each name is a hash of its copy. So the first round
 * hashes each with placeholders. The second hashes each with the other's name from the first,
 * which renames a copy whenever one that it mentions has changed.
 */
function copyTemplates(
  context: RenderContext,
  deployment: Deployment,
  adopted: Partial<Copies<AdoptedCopy | undefined>> = {},
): Copies<Manifest> {
  const { name, ofClass, ownerLabels: objectMeta } = deployment;
  const refs = { machine: ofClass.machineTemplate, bootstrap: ofClass.bootstrapTemplate };
  const stems = { machine: `${name}-infra`, bootstrap: `${name}-bootstrap` };

  const placeholders = both((role) => placeholderName(stems[role]));
  const round = (others: Copies<string>): Copies<string> =>
    both((role) => {
      const seen = { ...others, [role]: placeholders[role] };
      const target = targetOf(context, deployment, refs[role], seen);
      return adopted[role]?.name ?? nameOfCopy(context, target, stems[role]);
    });
  const names = round(round(placeholders));
  const outdated = (["machine", "bootstrap"] as const).find((role) => {
    const target = targetOf(context, deployment, refs[role], names);
    return adopted[role]?.matchesSpec(patchedSpec(context, target)) === false;
  });
  if (outdated) return copyTemplates(context, deployment, { ...adopted, [outdated]: undefined });
  return both((role) =>
    copyOf(context, targetOf(context, deployment, refs[role], names), {
      name: names[role],
      objectMeta,
    }),
  );
}

function both<T>(make: (role: keyof Copies<T>) => T): Copies<T> {
  return { machine: make("machine"), bootstrap: make("bootstrap") };
}

function targetOf(
  context: RenderContext,
  { entry, name, version, objectMeta }: Deployment,
  ref: TemplateRef,
  copies: Copies<string>,
): PatchTarget {
  const values = context.variables.deployments.get(entry.name) ?? context.variables.cluster;
  const builtin = {
    name,
    topologyName: entry.name,
    class: entry.class,
    version,
    replicas: entry.replicas,
    metadata: objectMeta,
    infrastructureRef: { name: copies.machine },
    bootstrap: { configRef: { name: copies.bootstrap } },
  };
  return {
    ref,
    role: { part: "deployment", class: entry.class, name: entry.name },
    data: patchData(context, values, { machineDeployment: builtin }),
  };
}

function machineDeployment(
  cluster: Manifest,
  { entry, ofClass, name, version, ownerLabels, objectMeta }: Deployment,
  copies: Copies<Manifest>,
): Manifest {
  const { name: clusterName, namespace } = cluster.metadata;
  const contract = versionOf(cluster);
  const settings = mergeSettings(ofClass.settings, entry.settings);
  const { order, ...timeouts } = mapAt(settings, "deletion");
  const { maxInFlight } = mapAt(settings, "healthCheck", "remediation");
  const object = {
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind: "MachineDeployment",
    metadata: { name, namespace, ...objectMeta },
    spec: {
      clusterName,
      replicas: entry.replicas,
      selector: { matchLabels: ownerLabels.labels },
      rollout: unlessEmpty(mapAt(settings, "rollout")),
      deletion: unlessEmpty({ order }),
      remediation: unlessEmpty({ maxInFlight }),
      template: {
        metadata: objectMeta,
        spec: {
          clusterName,
          version,
          bootstrap: { configRef: referenceTo(copies.bootstrap, contract) },
          infrastructureRef: referenceTo(copies.machine, contract),
          failureDomain: settings.failureDomain,
          minReadySeconds: settings.minReadySeconds,
          readinessGates: settings.readinessGates,
          taints: settings.taints,
          deletion: unlessEmpty(timeouts),
        },
      },
    },
  };
  return machineDeploymentVersioning.convert(asStored(object), contract);
}
