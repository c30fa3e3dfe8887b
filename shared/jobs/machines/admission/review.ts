import type { ManagedKind, ObjectReader } from "../../../engine/pipeline.ts";
import { onlyNewProblems } from "../../../engine/writes/review.ts";
import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { mixedVersionProblems } from "../../../model/admission/mixed-versions.ts";
import { infrastructureKey, isCluster, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { hasMachinesOn, isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { storedOnlyWarnings } from "../../../model/cluster-api/stored-kinds.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Problem } from "../../../model/problem.ts";
import type { MachineSettings } from "../../../runtime/machine-settings.ts";
import { identityKeyOf, networkOf } from "../azure-machine/azure-cluster.ts";
import { CLIENT_SECRET_WARNING } from "../azure-machine/refusals/identity.ts";
import { kubeadmControlPlaneKey } from "../cluster/members.ts";
import { editProblems } from "./edits.ts";
import { machineFindings, REVIEWED_KINDS } from "./findings.ts";

type Switch = Pick<MachineSettings, "onByDefault">;
type Review = NonNullable<ManagedKind<unknown>["review"]>;

const NOTHING = { problems: [], warnings: [] };

/**
 * Adds to a machine kind the checks that apply only where Slipway makes the machines. Elsewhere its
 * objects are another provider's to judge.
 */
export function withMachineReview<K extends ManagedKind<never>>(kind: K, machines: Switch): K {
  if (!REVIEWED_KINDS.includes(kind.kind)) return kind;
  const review: Review = async (object, previous, objects) => {
    // A job that makes an object has no one to tell. The object's own job reports its faults.
    if (object.metadata.deletionTimestamp || (!previous && isEnrolled(object))) return NOTHING;
    const clusters = await clustersOf(object, objects);
    const cluster = clusters.find(
      (each) => hasMachinesOn(each, machines) && kubeadmControlPlaneKey(each),
    );
    // Until its Cluster is written, the setting decides. A template is judged with what uses it.
    const isOnByDefault = clusters.length === 0 && machines.onByDefault && !isTemplate(object);
    if (!cluster && !isOnByDefault) return { problems: [], warnings: storedOnlyWarnings(object) };

    const { problems, warnings: possible } = await machineFindings(object, previous, objects);
    const isAboutSecret = ({ message }: Problem): boolean =>
      message.includes(CLIENT_SECRET_WARNING);
    const isMoot =
      possible.some(isAboutSecret) && cluster && (await hasNoClientSecret(cluster, objects));
    const warnings = possible.filter((warning) => !(isMoot && isAboutSecret(warning)));
    const before =
      previous && problems.length > 0 && (await machineFindings(previous, undefined, objects));
    const faults = onlyNewProblems(problems, before ? before.problems : []);
    const edits = cluster && previous ? await editProblems(object, previous, cluster, objects) : [];
    const cause = faults.problems.length > 0 ? mixedVersionProblems(kind, object, previous) : [];
    return {
      problems: [...cause, ...faults.problems, ...edits],
      warnings: [...faults.warnings, ...warnings],
    };
  };
  return { ...kind, review };
}

/** An AzureCluster's overrides go only into the azure.json of the machines that Slipway makes. */
export function reviewOfOverrides(machines: Switch): Review {
  const path = ["spec", "cloudProviderConfigOverrides"];
  const message = "is stored only: Slipway writes no cloud provider configuration";
  return async (object, _previous, objects) => {
    if (!valueAt(object, path.join("."))) return NOTHING;
    const clusters = await clustersOf(object, objects);
    const isOn =
      clusters.length === 0
        ? machines.onByDefault
        : clusters.some((each) => hasMachinesOn(each, machines));
    return isOn ? NOTHING : { problems: [], warnings: [{ path, message }] };
  };
}

/** A rule names no Cluster, so it is of use if any in its namespace has machines on. */
export function reviewOfDrainRule(machines: Switch): Review {
  const message = "MachineDrainRule is stored only: Slipway drains no machine in this namespace";
  return async (rule, _previous, objects) => {
    if (machines.onByDefault) return NOTHING;
    const { group, namespace } = keyOf(rule);
    for await (const cluster of objects.list?.({ group, kind: "Cluster", namespace }) ?? []) {
      if (hasMachinesOn(cluster, machines)) return NOTHING;
    }
    return { problems: [], warnings: [{ path: [], message }] };
  };
}

async function clustersOf(object: StoredObject, objects: ObjectReader): Promise<Cluster[]> {
  const named = async (member: StoredObject): Promise<Cluster[]> => {
    const key = clusterKeyOf(member);
    const cluster = key.name ? await objects.get(key) : undefined;
    return cluster ? [cluster as Cluster] : [];
  };
  const clusters = isTemplate(object) ? [] : await named(object);
  if (clusters.length > 0) return clusters;
  // A control plane need not name its Cluster, and a template names none.
  for await (const user of objects.referrers(keyOf(object))) {
    if (isCluster(user)) clusters.push(user as Cluster);
    else if (isTemplate(object) && isEnrolled(user)) clusters.push(...(await named(user)));
  }
  return clusters;
}

function isTemplate({ kind }: StoredObject): boolean {
  return kind.endsWith("Template");
}

/** False also while the AzureCluster or its identity has yet to be written. */
async function hasNoClientSecret(cluster: Cluster, objects: ObjectReader): Promise<boolean> {
  const key = infrastructureKey(cluster);
  const infrastructure = key && (await objects.get(key));
  const identity =
    infrastructure && (await objects.get(identityKeyOf(networkOf({ cluster, infrastructure }))));
  return (
    identity !== undefined &&
    !/^(Manual)?ServicePrincipal$/.test(textAt(identity, "spec.type") ?? "")
  );
}
