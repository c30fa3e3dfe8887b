import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { controlPlaneKey, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, groupOf, keyOf, sameKey } from "../../../model/object.ts";
import type { Manifest, ObjectKey, StoredObject } from "../../../model/object.ts";
import { CLUSTER_API, readMachine, type Machine } from "../machine/model.ts";
import { isControlledBy } from "../machine/ownership.ts";

/** The machine that a KubeadmConfig is for, and its place in the cluster. */
export interface Subject {
  cluster: Cluster;
  machine: Machine;
  role: "initializer" | "control-plane" | "worker";
  isInitialized: boolean;
  controlPlaneVersion: string | undefined;
}

export function machineKeyOf({ metadata }: Manifest): ObjectKey | undefined {
  const owner = metadata.ownerReferences?.find(
    ({ apiVersion, kind }) => kind === "Machine" && groupOf(apiVersion) === CLUSTER_API,
  );
  const namespace = metadata.namespace ?? "";
  return owner && { group: CLUSTER_API, kind: "Machine", namespace, name: owner.name };
}

export async function readSubject(
  objects: ObjectReader,
  config: StoredObject,
  cluster: Cluster,
): Promise<Subject> {
  const machine = await readOwner(objects, config, cluster);
  const key = controlPlaneKey(cluster);
  const controlPlane = key && (await objects.get(key));
  const isInitialized = valueAt(controlPlane, "status.initialized") === true;
  const controlPlaneVersion = textAt(controlPlane, "spec.version");
  const facts = { cluster, machine, isInitialized, controlPlaneVersion };
  if (!machine.isControlPlane) return { ...facts, role: "worker" };
  // A label alone must not earn a machine the authorities' keys.
  if (!controlPlane || !isControlledBy(machine.object, controlPlane)) {
    const message = `Machine ${machine.name} has the control plane's label, but does not belong to the Cluster's KubeadmControlPlane; remove the label, or raise that object's replicas instead`;
    throw new Blocked("NotInControlPlane", message);
  }
  const isInitializer = textAt(controlPlane, "status.initializer") === machine.name;
  return { ...facts, role: isInitializer ? "initializer" : "control-plane" };
}

async function readOwner(
  objects: ObjectReader,
  config: StoredObject,
  cluster: Cluster,
): Promise<Machine> {
  const key = machineKeyOf(config);
  const object = key && (await objects.get(key));
  const machine = object && readMachine(object);
  const isNamed = machine?.bootstrapConfig && sameKey(machine.bootstrapConfig, keyOf(config));
  if (machine && isNamed && clusterNameOf(machine.object) === cluster.metadata.name) return machine;
  const message = `no Machine of ${describeKey(keyOf(cluster))} owns it and names it in spec.bootstrap.configRef`;
  throw new Blocked("WaitingForMachine", message, { severity: "Info" });
}
