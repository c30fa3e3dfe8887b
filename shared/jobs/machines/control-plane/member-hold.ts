import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import type { StoredObject } from "../../../model/object.ts";
import { owningMachineKey } from "../azure-machine/input.ts";
import { readMachine } from "../machine/model.ts";
import { HOOKS } from "./machines.ts";

/** Deleting an AzureMachine by itself must not get round the hook that guards etcd. Throws Blocked. */
export async function requireMemberReleased(
  objects: ObjectReader,
  azureMachine: StoredObject,
): Promise<void> {
  const key = owningMachineKey(azureMachine);
  const owner = key && (await objects.get(key));
  if (!owner) return;
  const { name, annotations, providerID, deletionStage } = readMachine(owner);
  const isAsked = deletionStage === "WaitingForInfrastructureDeletion";
  if (isAsked || !providerID || !(HOOKS.preTerminate in annotations)) return;
  const cluster = await objects.get(clusterKeyOf(owner));
  if (!cluster || cluster.metadata.deletionTimestamp) return;
  throw new Blocked(
    "EtcdMemberInUse",
    `its VM may hold the cluster's data, and stays until its etcd member has been removed; delete Machine ${name} for that`,
    { severity: "Warning", retries: true },
  );
}
