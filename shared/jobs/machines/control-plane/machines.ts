import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isImported, isOrphaning, isProtected } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME, CONTROL_PLANE_LABEL, PAUSED } from "../../../model/cluster-api/labels.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { DELETE_MACHINE, OUTDATED, PRE_DRAIN_HOOK, PRE_TERMINATE_HOOK } from "../machine/labels.ts";
import { CLUSTER_API, machinesOwnedBy, readMachine, type Machine } from "../machine/model.ts";
import { labelValueOf } from "../machine/names.ts";
import { remediationOf } from "../machine/remediation.ts";
import { isFailure } from "../../../engine/state.ts";
import type { InPlaceFields } from "../machine/update.ts";
import type { ControlPlaneMachine, Hook } from "./decide/facts.ts";
import { outdatedBecause, type RolloutFacts } from "./decide/outdated.ts";
import { settingsAnnotations, settingsOfMachine, wantedSettings } from "./made-with.ts";
import { formatRemediation, REMEDIATION_FOR, remediationBehind } from "./remediation-record.ts";
import type { ControlPlaneSpec } from "./spec.ts";

const CONTROL_PLANE_NAME = "cluster.x-k8s.io/control-plane-name";

export const HOOKS: Record<Hook, string> = {
  preDrain: `${PRE_DRAIN_HOOK}/kcp-etcd-leadership`,
  preTerminate: `${PRE_TERMINATE_HOOK}/kcp-cleanup`,
};
export const ALL_HOOKS = Object.keys(HOOKS) as Hook[];

/** Once a Machine is being deleted, its Ready tells only of that. */
const OUTLAST_DELETION = ["InfrastructureReady", "NodeHealthy"];

/** The Machines that this control plane made or was imported with, oldest first. */
export async function ownMachines(
  objects: ObjectReader,
  controlPlane: StoredObject,
): Promise<Machine[]> {
  const owned = await machinesOwnedBy(objects, controlPlane);
  return owned.filter(({ object }) => isEnrolled(object) || isImported(object));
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

/** In the form of `status.selector`. */
export function selectorOf(controlPlane: StoredObject): string {
  return `${CLUSTER_NAME}=${clusterNameOf(controlPlane) ?? ""},${CONTROL_PLANE_LABEL}`;
}

/** What a control plane asks of its Machines, at one time. */
export interface Wanted extends RolloutFacts {
  spec: ControlPlaneSpec;
}

/** Only a Machine that has yet to join is compared with the template's content. */
export function wantedBy(spec: ControlPlaneSpec, now: number, template?: StoredObject): Wanted {
  return { spec, now, rollout: spec.rollout, settings: wantedSettings(spec, template) };
}

/** What every Machine has from the control plane, and gets again when that changes. */
export function inPlaceFields(
  controlPlane: StoredObject,
  wanted: Wanted,
  made: Pick<ControlPlaneMachine, "replaces"> & { machine?: Machine },
): InPlaceFields {
  const { metadata, settings } = wanted.spec;
  const { machine, replaces } = made;
  const causes = machine ? outdatedBecause(factsOfMachine(machine, wanted), wanted) : [];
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
      ...settingsAnnotations(wanted, machine),
      ...(replaces && { [REMEDIATION_FOR]: formatRemediation(replaces) }),
      ...(causes.length > 0 && { [OUTDATED]: causes.join(", ") }),
    },
    settings,
  };
}

export function factsOfMachine(machine: Machine, wanted: Wanted): ControlPlaneMachine {
  const { object, annotations, deletionStage } = machine;
  const { deletionTimestamp } = object.metadata;
  const addresses = valueAt(object, "status.addresses");
  const kept = isOrphaning(object) ? "orphan" : "delete";
  return {
    name: machine.name,
    createdAt: machine.createdAt,
    failureDomain: machine.failureDomain,
    settings: settingsOfMachine(machine, wanted),
    nodeName: machine.nodeName,
    providerId: machine.providerID,
    addresses: (Array.isArray(addresses) ? addresses : []).flatMap(
      (each) => textAt(each, "address") ?? [],
    ),
    hasBootstrapData: machine.dataSecretName !== undefined,
    hasFailed: conditionsOf(object).some(
      ({ type, severity }) => OUTLAST_DELETION.includes(type) && severity === "Error",
    ),
    isStuck: isFailure(machine.ready),
    remediation: PAUSED in annotations ? undefined : remediationOf(object),
    replaces: remediationBehind(machine),
    certificatesExpiry: machine.certificatesExpiry,
    isMarked: DELETE_MACHINE in annotations,
    policy: isProtected(object) ? "protect" : kept,
    hooks: ALL_HOOKS.filter((hook) => HOOKS[hook] in annotations),
    otherHooks: Object.keys(annotations).filter(
      (key) => key.startsWith(PRE_TERMINATE_HOOK) && key !== HOOKS.preTerminate,
    ),
    deletion: deletionTimestamp
      ? {
          since: Date.parse(deletionTimestamp),
          isDrained: deletionStage === "WaitingForPreTerminateHook",
        }
      : undefined,
  };
}
