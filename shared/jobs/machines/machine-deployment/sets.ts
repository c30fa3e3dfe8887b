import { isDeepStrictEqual } from "node:util";
import { LAST_APPLIED } from "../../../model/admission/apply-record.ts";
import { listedIn } from "../../../model/annotations.ts";
import { withPrefix } from "../../../model/cluster-api/kubernetes-version.ts";
import { createdAtOf } from "../../../model/import/machine-marks.ts";
import { asStored } from "../../../model/json/json-values.ts";
import type { Manifest, ObjectKey, StoredObject } from "../../../model/object.ts";
import { DISABLE_MACHINE_CREATE, GIVEN_REPLICAS, MACHINE_LIMIT } from "../machine-set/model.ts";
import { REVISION, type GroupSpec } from "../machine-set/model.ts";
import { identifyingLabels } from "../machine-set/problems.ts";
import { filterKeys, inheriting, withoutSlipways, type Texts } from "../machine/inherit.ts";
import { OUTDATED } from "../machine/labels.ts";
import { CLUSTER_API, type MachineSpec } from "../machine/model.ts";
import { nameSuffix, withSuffix } from "../machine/names.ts";
import { childMetadata } from "../machine/ownership.ts";
import type { DeploymentSpec, OwnedSet } from "./model.ts";

const TEMPLATE_HASH = "machine-template-hash";
const REVISION_HISTORY = "machinedeployment.clusters.x-k8s.io/revision-history";
const MAX_HISTORY = 100;

/** The fields that a Machine cannot change, by the names that a user knows. */
function lastingFields(spec: MachineSpec): Record<string, unknown> {
  return {
    version: spec.version && withPrefix(spec.version),
    failureDomain: spec.failureDomain,
    infrastructureRef: spec.infrastructure,
    bootstrap: spec.bootstrapConfig ?? spec.dataSecretName,
  };
}

/** The fields in which a set's Machines differ from those that the deployment asks for. */
export function differences(set: OwnedSet, deployment: DeploymentSpec, now: number): string[] {
  const has = lastingFields(set.spec.template);
  const changed = Object.entries(lastingFields(deployment.template))
    .filter(([field, value]) => !isDeepStrictEqual(value, has[field]))
    .map(([field]) => field);
  // A creation time has only whole seconds.
  const after = Math.floor((deployment.rolloutAfter ?? Infinity) / 1000) * 1000;
  const isDue = after <= now && createdAtOf(set.object) < after;
  return isDue ? [...changed, "the time for a rollout"] : changed;
}

export interface SetPlan {
  /** Absent for a set that is yet to be made. */
  live: OwnedSet | undefined;
  revision: number;
  replicas: number;
  /** The most Machines that it may have, with those that are being deleted. */
  limit: number;
  makesMachines: boolean;
  differences: string[];
}

/** A set as it should be. Labels, annotations, timeouts and the like reach sets of any template. */
export function setManifest(
  deployment: StoredObject,
  spec: DeploymentSpec,
  plan: SetPlan,
): Manifest {
  const { live, revision, replicas, makesMachines } = plan;
  const { name, uid, annotations = {} } = deployment.metadata;
  const template = live?.spec.template ?? spec.template;
  // The same after a crash, so that a set is never made twice.
  const suffix = nameSuffix(JSON.stringify([uid, revision, lastingFields(template)]));
  const own = live?.object.metadata ?? childMetadata(deployment, withSuffix(name, suffix));
  const matchLabels = {
    ...identifyingLabels(deployment, spec),
    [TEMPLATE_HASH]: own.labels?.[TEMPLATE_HASH] ?? suffix,
  };
  const labels = { ...spec.template.labels, ...matchLabels };
  const outdated = `the deployment has since changed ${plan.differences.join(", ")}`;
  const metadata = inheriting(own, {
    labels,
    annotations: {
      ...filterKeys(withoutSlipways(annotations), (key) => key !== LAST_APPLIED),
      [REVISION]: String(revision),
      ...revisionHistory(plan),
      [GIVEN_REPLICAS]: String(replicas),
      [MACHINE_LIMIT]: String(plan.limit),
      ...(!makesMachines && { [DISABLE_MACHINE_CREATE]: "true" }),
      ...(plan.differences.length > 0 && { [OUTDATED]: outdated }),
    },
  });
  return asStored({
    apiVersion: `${CLUSTER_API}/v1beta2`,
    kind: "MachineSet",
    metadata,
    spec: {
      clusterName: spec.clusterName,
      replicas,
      selector: { matchLabels },
      deletion: spec.order && { order: spec.order },
      machineNaming: spec.naming && { template: spec.naming },
      template: {
        metadata: { labels, annotations: spec.template.annotations },
        spec: machineSpec(spec, template),
      },
    },
  });
}

/** The revisions that a set had before the deployment went back to its template. */
function revisionHistory({ live, revision }: SetPlan): Texts {
  const earlier = listedIn(live?.object.metadata.annotations?.[REVISION_HISTORY]);
  if (live && live.revision !== revision) earlier.push(String(live.revision));
  return earlier.length > 0 ? { [REVISION_HISTORY]: earlier.slice(-MAX_HISTORY).join() } : {};
}

function machineSpec({ clusterName, template }: GroupSpec, lasting: MachineSpec): object {
  const { version, failureDomain, infrastructure, bootstrapConfig, dataSecretName } = lasting;
  return {
    clusterName,
    version,
    failureDomain,
    infrastructureRef: referenceTo(infrastructure),
    bootstrap: { configRef: referenceTo(bootstrapConfig), dataSecretName },
    ...template.settings,
  };
}

function referenceTo(key: ObjectKey | undefined): object | undefined {
  return key && { apiGroup: key.group, kind: key.kind, name: key.name };
}
