import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isOrphaning, isProtected } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { withPrefix } from "../../../model/cluster-api/kubernetes-version.ts";
import { CLUSTER_NAME, CONTROL_PLANE_LABEL } from "../../../model/cluster-api/labels.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { DELETE_MACHINE, OUTDATED, PRE_DRAIN_HOOK, PRE_TERMINATE_HOOK } from "../machine/labels.ts";
import { CLUSTER_API, machinesOwnedBy, readMachine, type Machine } from "../machine/model.ts";
import { labelValueOf } from "../machine/names.ts";
import type { InPlaceFields } from "../machine/update.ts";
import type { ControlPlaneMachine, Hook, Settings } from "./decide/facts.ts";
import { formatDigests, MADE_WITH, settingsOf } from "./settings.ts";
import type { ControlPlaneSpec } from "./spec.ts";

const CONTROL_PLANE_NAME = "cluster.x-k8s.io/control-plane-name";

export const HOOKS: Record<Hook, string> = {
  preDrain: `${PRE_DRAIN_HOOK}/kcp-etcd-leadership`,
  preTerminate: `${PRE_TERMINATE_HOOK}/kcp-cleanup`,
};
export const ALL_HOOKS = Object.keys(HOOKS) as Hook[];

/** Once a Machine is being deleted, its Ready tells only of that. */
const OUTLAST_DELETION = ["InfrastructureReady", "NodeHealthy"];

const CHANGES: Record<keyof Settings, string> = {
  version: "version",
  cluster: "clusterConfiguration",
  machine: "machine template or kubeadmConfigSpec",
};

/** The Machines that this control plane made, oldest first. */
export async function ownMachines(
  objects: ObjectReader,
  controlPlane: StoredObject,
): Promise<Machine[]> {
  const owned = await machinesOwnedBy(objects, controlPlane);
  return owned.filter(({ object }) => isEnrolled(object));
}

/** All of a Cluster's Machines, whoever made them. */
export async function listMachines(
  objects: ObjectReader,
  cluster: StoredObject,
): Promise<Machine[]> {
  const { namespace, name } = keyOf(cluster);
  const machines: Machine[] = [];
  const scope = { group: CLUSTER_API, kind: "Machine", namespace };
  for await (const machine of objects.list?.(scope) ?? []) {
    if (clusterNameOf(machine) === name) machines.push(readMachine(machine));
  }
  return machines;
}

export function wantedSettings({ version, kubeadm, template }: ControlPlaneSpec): Settings {
  return settingsOf(version, kubeadm, template.name);
}

/** In the form of `status.selector`. */
export function selectorOf(controlPlane: StoredObject): string {
  return `${CLUSTER_NAME}=${clusterNameOf(controlPlane) ?? ""},${CONTROL_PLANE_LABEL}`;
}

/** What every Machine has from the control plane, and gets again when that changes. */
export function inPlaceFields(
  controlPlane: StoredObject,
  spec: ControlPlaneSpec,
  machine?: Machine,
): InPlaceFields {
  const { metadata, settings } = spec;
  const wanted = wantedSettings(spec);
  const madeWith = machine ? machine.annotations[MADE_WITH] : formatDigests(wanted);
  const changes = machine ? changesFor(machine, wanted) : [];
  return {
    labels: {
      ...metadata.labels,
      [CONTROL_PLANE_LABEL]: "",
      [CONTROL_PLANE_NAME]: labelValueOf(controlPlane.metadata.name),
    },
    annotations: {
      ...metadata.annotations,
      [HOOKS.preDrain]: "",
      [HOOKS.preTerminate]: "",
      ...(madeWith && { [MADE_WITH]: madeWith }),
      ...(changes.length > 0 && {
        [OUTDATED]: `its control plane has another ${changes.join(", ")}`,
      }),
    },
    settings,
  };
}

/** A Machine whose digests have been removed is taken to have the `wanted` settings. */
export function factsOfMachine(machine: Machine, wanted: Settings): ControlPlaneMachine {
  const { object, annotations, deletionStage } = machine;
  const { deletionTimestamp } = object.metadata;
  const [cluster = wanted.cluster, own = wanted.machine] = annotations[MADE_WITH]?.split("/") ?? [];
  const addresses = valueAt(object, "status.addresses");
  const kept = isOrphaning(object) ? "orphan" : "delete";
  return {
    name: machine.name,
    createdAt: machine.createdAt,
    failureDomain: machine.failureDomain,
    settings: { version: withPrefix(machine.version ?? wanted.version), cluster, machine: own },
    nodeName: machine.nodeName,
    providerId: machine.providerID,
    addresses: (Array.isArray(addresses) ? addresses : []).flatMap(
      (each) => textAt(each, "address") ?? [],
    ),
    hasBootstrapData: machine.dataSecretName !== undefined,
    hasFailed: conditionsOf(object).some(
      ({ type, severity }) => OUTLAST_DELETION.includes(type) && severity === "Error",
    ),
    isMarked: DELETE_MACHINE in annotations,
    policy: isProtected(object) ? "protect" : kept,
    hooks: ALL_HOOKS.filter((hook) => HOOKS[hook] in annotations),
    deletion: deletionTimestamp
      ? {
          since: Date.parse(deletionTimestamp),
          isDrained: deletionStage === "WaitingForPreTerminateHook",
        }
      : undefined,
  };
}

/** What the spec asks for that the Machine was not made with. */
export function changesFor(machine: Machine, wanted: Settings): string[] {
  const { settings } = factsOfMachine(machine, wanted);
  const parts = Object.keys(CHANGES) as (keyof Settings)[];
  return parts.filter((part) => settings[part] !== wanted[part]).map((part) => CHANGES[part]);
}
