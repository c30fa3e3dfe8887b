import { Blocked } from "../../../engine/blocked.ts";
import { protectedCondition } from "../../../engine/dependents/protection.ts";
import { DELETION_POLICY, withAnnotation } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { keyOf, type ObjectKey } from "../../../model/object.ts";
import { createMachine, NAME_TAKEN, type NewMachine } from "../machine/create.ts";
import { OUTDATED } from "../machine/labels.ts";
import { readMachine, type Machine } from "../machine/model.ts";
import { newMachineName } from "../machine/names.ts";
import { requireOwnControlPlane } from "../machine/own-control-plane.ts";
import type { InPlaceFields } from "../machine/update.ts";
import type { Batches } from "./batches.ts";
import type { SetContext } from "./checkpoint.ts";
import { inDeletionOrder } from "./deletion-order.ts";
import type { GroupSpec } from "./model.ts";
import { controlPlaneVersion, versionSkew } from "./preflight.ts";
import { identifyingLabels } from "./problems.ts";

export const DEFAULT_NAMING = "{{ .machineSet.name }}-{{ .random }}";
/** Keeps the checkpoint small, whatever number of replicas is asked for. */
const MAX_PENDING = 100;

export interface Scaling {
  context: SetContext;
  cluster: Cluster;
  spec: GroupSpec;
  /** Those that are created are added. */
  machines: Machine[];
  batches: Batches;
}

/** Machines that are being deleted count, so a replacement never makes one VM too many. */
export async function scaleUp(scaling: Scaling): Promise<void> {
  const { context, cluster, spec, machines, batches } = scaling;
  const { object, objects, checkpoint } = context;
  const existing = new Set(machines.map(({ name }) => name));
  const begun = checkpoint.pending.filter((name) => existing.has(name));
  const planned = checkpoint.pending.filter((name) => !existing.has(name));
  const isAllowed = !checkpoint.creationDisabled && !cluster.metadata.deletionTimestamp;
  const missing = isAllowed ? Math.max(0, spec.replicas - machines.length) : 0;
  if (missing > 0) await requireOwnControlPlane(objects, cluster);
  const version = missing > 0 ? await controlPlaneVersion(objects, cluster) : undefined;
  const skew = versionSkew(spec.template, version, object.metadata.annotations);

  const data = { cluster: { name: spec.clusterName }, machineSet: { name: object.metadata.name } };
  const names = Array.from(
    { length: skew ? 0 : Math.min(missing, MAX_PENDING) },
    (_, index) => planned[index] ?? newMachineName(spec.naming ?? DEFAULT_NAMING, data),
  );
  checkpoint.pending = [...new Set([...begun, ...names])];
  await batches.run(checkpoint.pending, (name) => create(scaling, name));
  // Nothing wakes the set when the control plane's version changes.
  if (skew) throw new Blocked("PreflightCheckFailed", skew, { retries: true });
  if (missing > 0 && machines.length < spec.replicas) batches.isUnfinished = true;
}

export async function scaleDown({ context, spec, machines, batches }: Scaling): Promise<void> {
  const { object, objects, checkpoint } = context;
  const staying = inDeletionOrder(machines, spec.order).filter(({ isDeleting }) => !isDeleting);
  // The set's own deletion policy is for when the set is deleted, not for when it shrinks.
  const owner = withAnnotation(object, DELETION_POLICY, "delete");
  const kept: ObjectKey[] = [];
  let surplus = staying.length - spec.replicas;
  while (surplus > 0 && staying.length > 0 && !batches.isUnfinished) {
    await batches.run(staying.splice(0, surplus), async (machine) => {
      const guarded = await objects.protectedInCascade(machine.object);
      kept.push(...guarded);
      if (guarded.length > 0) return;
      await objects.delete(keyOf(machine.object), owner);
      machine.isDeleting = true;
      surplus -= 1;
    });
  }
  const isHeldBack = surplus > 0 && !batches.isUnfinished;
  checkpoint.hindrance = isHeldBack ? protectedCondition(kept.slice(0, 5)) : undefined;
}

export function inPlaceFields({ object }: SetContext, spec: GroupSpec): InPlaceFields {
  const { labels, annotations, settings } = spec.template;
  const outdated = object.metadata.annotations?.[OUTDATED];
  return {
    labels: { ...labels, ...identifyingLabels(object, spec) },
    annotations: { ...annotations, ...(outdated !== undefined && { [OUTDATED]: outdated }) },
    settings,
  };
}

async function create(scaling: Scaling, name: string): Promise<void> {
  const { context, machines } = scaling;
  const { checkpoint } = context;
  const forget = (): void => {
    checkpoint.pending = checkpoint.pending.filter((other) => other !== name);
  };
  const machine = await createMachine(context, newMachine(scaling, name)).catch(
    (error: unknown) => {
      if (error instanceof Blocked && error.reason === NAME_TAKEN) forget();
      throw error;
    },
  );
  forget();
  if (!machines.some((other) => other.name === name)) machines.push(readMachine(machine));
}

function newMachine({ context, cluster, spec }: Scaling, name: string): NewMachine {
  const { version, failureDomain, infrastructure, bootstrapConfig, dataSecretName } = spec.template;
  if (!infrastructure) throw new Blocked("InvalidSpec", "the template has no infrastructureRef");
  return {
    ...inPlaceFields(context, spec),
    name,
    owner: context.object,
    cluster,
    version,
    failureDomain,
    infrastructureTemplate: infrastructure,
    bootstrap: bootstrapConfig
      ? { template: bootstrapConfig }
      : { dataSecretName: dataSecretName ?? "" },
  };
}
