import { waiting } from "../../../engine/conditions.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { isImported } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isEnrolled, MACHINES_FINALIZER } from "../../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { withFinalizer } from "../../../model/deletion.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../../model/object.ts";
import type { MachineCheckpoint, MachineContext } from "./checkpoint.ts";
import type { Machine } from "./model.ts";
import { requireOwnControlPlane } from "./own-control-plane.ts";
import { controllerOf, controllerReference, isControlledBy } from "./ownership.ts";
import { WAITING_FOR_BOOTSTRAP_DATA, WAITING_FOR_INFRASTRUCTURE } from "./reasons.ts";
import { failed, isFailure, met, quoting, type State } from "../../../engine/state.ts";
import { editObject } from "./update.ts";

// A Machine's parts are its AzureMachine and its KubeadmConfig.

export const ANOTHER_PROVIDER = "MadeByAnotherProvider";

export interface Parts {
  infrastructure: StoredObject | undefined;
  config: StoredObject | undefined;
}

type History = Pick<MachineCheckpoint, "hadParts">;

export async function readParts({ objects }: MachineContext, machine: Machine): Promise<Parts> {
  const [infrastructure, config] = await Promise.all(
    [machine.infrastructure, machine.bootstrapConfig].map(async (key) => key && objects.get(key)),
  );
  return { infrastructure, config };
}

/** Owns and enrols the parts of a Machine that a user wrote. Those of `createMachine` need nothing. */
export async function claimParts(
  context: MachineContext,
  cluster: Cluster,
  parts: Parts,
): Promise<void> {
  const { object: machine, objects } = context;
  const existing = [parts.infrastructure, parts.config].filter((part) => part !== undefined);
  for (const part of existing) requireClaimable(part, machine);
  for (const part of existing) {
    if (part.metadata.deletionTimestamp || isOwnPart(part, machine)) continue;
    await requireOwnControlPlane(objects, cluster);
    await context.saveCheckpoint();
    await editObject(objects, keyOf(part), (live) => {
      requireClaimable(live, machine);
      const { labels, ownerReferences = [] } = live.metadata;
      const others = ownerReferences.filter(({ kind }) => kind !== machine.kind);
      const metadata = {
        ...live.metadata,
        labels: { ...labels, [CLUSTER_NAME]: clusterNameOf(machine) ?? "" },
        ownerReferences: [controllerReference(machine), ...others],
      };
      return withFinalizer({ ...live, metadata }, MACHINES_FINALIZER);
    });
  }
}

export function isOwnPart(part: StoredObject, machine: StoredObject): boolean {
  return isEnrolled(part) && isControlledBy(part, machine);
}

export function bootstrapState(machine: Machine, { config }: Parts, { hadParts }: History): State {
  const key = machine.bootstrapConfig;
  if (key && !config && hadParts && !machine.nodeName) {
    const message = "its KubeadmConfig was deleted before it joined; delete the Machine too";
    return failed("BootstrapConfigDeleted", message);
  }
  const state = key && partState(key, config, WAITING_FOR_BOOTSTRAP_DATA);
  if (!state) return met("DataSecretProvided");
  // The data is in use by now, but its token must still be renewed until the Node joins.
  const stillMatters = isFailure(state) && !machine.nodeName;
  return (machine.dataSecretName ?? dataSecretOf(config)) && !stillMatters ? met("Ready") : state;
}

export function dataSecretOf(config: StoredObject | undefined): string | undefined {
  const isReady = valueAt(config, "status.ready") === true;
  return isReady ? textAt(config, "status.dataSecretName") : undefined;
}

export function infrastructureState(
  machine: Machine,
  { infrastructure }: Parts,
  { hadParts }: History,
): State {
  const key = machine.infrastructure;
  if (key && (infrastructure || !(hadParts || machine.providerID))) {
    return partState(key, infrastructure, WAITING_FOR_INFRASTRUCTURE);
  }
  const message = `its AzureMachine has been deleted, and the VM with it; delete the Machine too`;
  return failed("InfrastructureDeleted", message);
}

function partState(key: ObjectKey, part: StoredObject | undefined, reason: string): State {
  const name = `${key.kind} ${key.name}`;
  if (!part) return waiting(reason, `${name} does not exist yet`);
  const ready = conditionsOf(part).find(({ type }) => type === "Ready");
  if (ready && isFailure(ready)) return quoting(name, ready);
  if (valueAt(part, "status.ready") === true && !part.metadata.deletionTimestamp) {
    return met("Ready");
  }
  return waiting(reason, `${name}: ${ready?.message ?? "it is not ready yet"}`);
}

function requireClaimable(part: StoredObject, machine: StoredObject): void {
  const name = describeKey(keyOf(part));
  const controller = controllerOf(part);
  const cluster = clusterNameOf(part) ?? clusterNameOf(machine);
  const isTaken = controller !== undefined && !isControlledBy(part, machine);
  if (isTaken || cluster !== clusterNameOf(machine)) {
    const owner = isTaken ? `${controller.kind} ${controller.name}` : `Cluster ${cluster}`;
    throw new Blocked("InUse", `${name} belongs to ${owner}; give this Machine one of its own`);
  }
  const wasActedOn = textAt(part, "spec.providerID") ?? valueAt(part, "status.ready");
  if (!isEnrolled(part) && wasActedOn && !(isImported(part) && isImported(machine))) {
    const message = `another provider has acted on ${name}, so Slipway leaves this Machine alone`;
    throw new Blocked(ANOTHER_PROVIDER, message);
  }
}
