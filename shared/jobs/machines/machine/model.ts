import { z } from "zod";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { CONTROL_PLANE_LABEL } from "../../../model/cluster-api/labels.ts";
import * as fields from "../../../model/cluster-api/machine-settings.ts";
import { conditionsOf, type Condition } from "../../../model/condition.ts";
import { createdAtOf, KNOWN_EXPIRY } from "../../../model/import/machine-marks.ts";
import { asStored, textAt, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type Manifest, type ObjectKey, type StoredObject } from "../../../model/object.ts";
import { machineVersioning } from "../../../model/cluster-api/machine-conversion.ts";
import { isControlledBy } from "./ownership.ts";

export const CLUSTER_API = "cluster.x-k8s.io";

/** Overrules the date that was read, as after renewing a machine's certificates by hand. */
export const CERTIFICATES_EXPIRY = "machine.cluster.x-k8s.io/certificates-expiry";

const TIME = z.iso.datetime({ offset: true });

/** A faulty field reads as absent. `machineProblems` is what reports it. */
const settingsSchema = z.object({
  readinessGates: fields.readinessGates.catch(undefined),
  taints: fields.taints.catch(undefined),
  minReadySeconds: fields.minReadySeconds.catch(undefined),
  deletion: z.object(fields.timeoutsV2).optional().catch(undefined),
});

/** The fields of a Machine's spec that can change without replacing it, as v1beta2 spells them. */
export type InPlaceSettings = z.infer<typeof settingsSchema>;

/** The spec of a Machine, or of a template for Machines. */
export interface MachineSpec {
  version: string | undefined;
  failureDomain: string | undefined;
  providerID: string | undefined;
  infrastructure: ObjectKey | undefined;
  bootstrapConfig: ObjectKey | undefined;
  dataSecretName: string | undefined;
  settings: InPlaceSettings;
}

export type DeletionStage =
  | "WaitingForPreDrainHook"
  | "DrainingNode"
  | "WaitingForVolumeDetach"
  | "WaitingForPreTerminateHook"
  | "WaitingForInfrastructureDeletion"
  | "WaitingForBootstrapDeletion"
  | "DeletingNode";

/** A Machine, the same in both API versions. */
export interface Machine extends MachineSpec {
  object: StoredObject;
  name: string;
  createdAt: number;
  annotations: Readonly<Record<string, string>>;
  isControlPlane: boolean;
  isDeleting: boolean;
  deletionStage: DeletionStage | undefined;
  /** Set once the Node has joined, and kept if the Node goes. */
  nodeName: string | undefined;
  ready: Condition | undefined;
  nodeHealthy: Condition | undefined;
  isAvailable: boolean;
  /** When the certificates that kubeadm made for it expire. Only a control plane has them. */
  certificatesExpiry: number | undefined;
}

export function readMachine(object: StoredObject): Machine {
  const { name, namespace = "", labels = {}, annotations = {}, ...metadata } = object.metadata;
  const condition = (wanted: string): Condition | undefined =>
    conditionsOf(object).find(({ type }) => type === wanted);
  return {
    ...readMachineSpec(inV1beta2(object)["spec"], namespace),
    object,
    name,
    createdAt: createdAtOf(object),
    annotations,
    isControlPlane: CONTROL_PLANE_LABEL in labels,
    isDeleting: metadata.deletionTimestamp !== undefined,
    deletionStage: textAt(object, "status.deletion.stage") as DeletionStage | undefined,
    nodeName: textAt(object, "status.nodeRef.name"),
    ready: condition("Ready"),
    nodeHealthy: condition("NodeHealthy"),
    isAvailable: condition("Available")?.status === "True",
    certificatesExpiry:
      timeIn(annotations[CERTIFICATES_EXPIRY]) ??
      timeIn(textAt(object, "status.certificatesExpiryDate")) ??
      timeIn(annotations[KNOWN_EXPIRY]),
  };
}

export function timeIn(text: string | undefined): number | undefined {
  return text && TIME.safeParse(text).success ? Date.parse(text) : undefined;
}

export function inV1beta2<T extends Manifest>(machine: T): T {
  return machineVersioning.convert(machine, "v1beta2");
}

/** `spec` is in v1beta2. */
export function readMachineSpec(spec: unknown, namespace: string): MachineSpec {
  const keyAt = (path: string): ObjectKey | undefined => {
    const [group, kind, name] = ["apiGroup", "kind", "name"].map((field) =>
      textAt(valueAt(spec, path), field),
    );
    return group && kind && name ? { group, kind, namespace, name } : undefined;
  };
  return {
    version: textAt(spec, "version"),
    failureDomain: fields.failureDomain.safeParse(valueAt(spec, "failureDomain")).data,
    providerID: textAt(spec, "providerID"),
    infrastructure: keyAt("infrastructureRef"),
    bootstrapConfig: keyAt("bootstrap.configRef"),
    dataSecretName: textAt(spec, "bootstrap.dataSecretName"),
    settings: asStored(settingsSchema.safeParse(spec).data ?? {}),
  };
}

/** The Machines that an object controls, oldest first. Those that are being deleted are included. */
export async function machinesOwnedBy(
  objects: ObjectReader,
  owner: StoredObject,
): Promise<Machine[]> {
  const machines = (await readControlled(objects, owner, "Machine")).map(readMachine);
  return machines.toSorted((a, b) => a.createdAt - b.createdAt || a.name.localeCompare(b.name));
}

export async function readControlled(
  objects: ObjectReader,
  owner: StoredObject,
  wanted: "Machine" | "MachineSet",
): Promise<StoredObject[]> {
  const controlled: StoredObject[] = [];
  for await (const other of objects.referrers(keyOf(owner))) {
    const { group, kind } = keyOf(other);
    const isWanted = group === CLUSTER_API && kind === wanted;
    if (isWanted && isControlledBy(other, owner)) controlled.push(other);
  }
  return controlled;
}
