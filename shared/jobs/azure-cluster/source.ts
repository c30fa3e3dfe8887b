import type { Arm, Zones } from "../../azure/client/arm.ts";
import { CLOUDS } from "../../azure/client/clouds.ts";
import { resolveIdentity } from "../../azure/identity/resolve.ts";
import { zonesOf } from "../../azure/client/zones.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import {
  ACCEPT_CORRECTIONS,
  CorrectionGate,
  describeWithheld,
} from "../../azure/network/corrections.ts";
import type { Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import type { Source } from "../../azure/reconcile/phases.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import type { AzureContext } from "../../azure/reconcile/scope.ts";
import { isImported, isObserveOnly, isOrphaning, listedIn } from "../../model/annotations.ts";
import { describeKey, type StoredObject } from "../../model/object.ts";
import { HOUR } from "../../runtime/clock.ts";
import { MANAGED_BY, PAUSED } from "../../model/cluster-api/labels.ts";
import { STANDALONE } from "./annotations.ts";
import { withAppliedIds } from "./applied-ids.ts";
import { identityKey } from "./kind.ts";
import type { ClusterCheckpoint, Owner } from "./checkpoint.ts";
import { observeOnly } from "../../azure/reconcile/observe-only.ts";
import { waitForOwnMachines } from "./own-machines.ts";
import { findOwner } from "./owner.ts";
import { planNetwork } from "./plan.ts";
import type { DefaultedCluster } from "./validate.ts";
import { NETWORK } from "../../azure/network/network.ts";

const ZONES_FRESH_FOR = 24 * HOUR;

type Context = AzureContext<ClusterCheckpoint>;

/** Gives the ARM reconciler an AzureCluster's connection and plan, from its Cluster and identity. */
export const azureClusterSource: Source<ClusterCheckpoint> = {
  ...NETWORK,

  permit,

  connect,

  async plan(context, arm) {
    const { object, checkpoint } = context;
    if (!checkpoint.owner) throw waitingForCluster();
    const plan = planFor(
      object,
      checkpoint.owner,
      await zonesFor(context, arm),
      checkpoint.network,
    );
    // The phases get no plan to act on, so nothing can be claimed or written.
    if (isObserved(object, checkpoint.owner))
      throw await observeOnly<ClusterCheckpoint>(NETWORK, context, plan, arm);
    checkpoint.observed = undefined;
    reportWithheld(context, plan);
    return plan;
  },

  orphans({ object, checkpoint }) {
    const { annotations = {} } = object.metadata;
    const isAskedFor = isOrphaning(object) || checkpoint.owner?.orphans === true;
    return isAskedFor || MANAGED_BY in annotations || isObserved(object, checkpoint.owner);
  },
};

/** `deletedFirst` has the uids of the objects that a dry run takes to have gone. */
export async function permit(context: Context, deletedFirst?: string[]): Promise<void> {
  const { object, checkpoint, objects } = context;
  const search = { known: checkpoint.owner?.key, search: !checkpoint.network.current };
  checkpoint.owner = await findOwner(objects, object, search);
  const suspension = suspensionOf(object, checkpoint.owner);
  if (suspension) {
    const message = `Slipway leaves it alone because ${suspension.why}`;
    throw new Blocked(suspension.reason, message, { severity: "Info" });
  }
  if (!checkpoint.owner && !object.metadata.deletionTimestamp) throw waitingForCluster();
  await waitForOwnMachines(context, deletedFirst);
}

export async function connect(
  context: Pick<Context, "object" | "services" | "signal"> & { objects: ObjectReader },
): Promise<Arm> {
  const { objects, services, signal } = context;
  const cluster = clusterOf(context.object);
  const { namespace = "", uid } = cluster.metadata;
  return services.azure.connect({
    principal: await resolveIdentity(objects, identityKey(cluster), namespace),
    cloud: CLOUDS[cluster.spec.azureEnvironment],
    subscription: cluster.spec.subscriptionID,
    uid,
    signal,
  });
}

export function planFor(
  object: StoredObject,
  owner: Owner,
  zones: string[],
  ledger: Ledger,
): ResourcePlan {
  const { name, annotations = {} } = object.metadata;
  const { name: clusterName, apiPort, acceptedCorrections = [] } = owner;
  const spec = withAppliedIds(clusterOf(object).spec, annotations, ledger);
  const accepted = new Set([...acceptedCorrections, ...listedIn(annotations[ACCEPT_CORRECTIONS])]);
  const gate = new CorrectionGate(ledger, accepted);
  const input = { name, spec, annotations, clusterName, apiPort, zones, gate };
  return {
    ...planNetwork({ ...input, isImported: isImported(object) }),
    withheld: describeWithheld(gate.withheld),
    replan: (later) => planFor(object, owner, zones, later),
  };
}

function reportWithheld(context: Context, plan: ResourcePlan): void {
  const { checkpoint } = context;
  const { corrections, defaults } = plan.withheld ?? {};
  if (corrections && corrections !== checkpoint.network.pendingCorrections) {
    context.record({ type: "Warning", reason: "CorrectionsPending", message: corrections });
  }
  if (defaults && defaults !== checkpoint.withheldDefaults) {
    context.record({ type: "Normal", reason: "DefaultsWithheld", message: defaults });
  }
  checkpoint.network.pendingCorrections = corrections;
  checkpoint.withheldDefaults = defaults;
}

export async function zonesFor(
  { object, checkpoint, clock }: Pick<Context, "object" | "checkpoint" | "clock">,
  arm: Arm,
): Promise<string[]> {
  const { subscriptionID, location } = clusterOf(object).spec;
  const isFresh = ({ readAt }: Zones): boolean => clock.now() - readAt <= ZONES_FRESH_FOR;
  if (checkpoint.zones?.location !== location || !isFresh(checkpoint.zones)) {
    let zones = arm.zones.get(location);
    if (!zones || !isFresh(zones)) {
      zones = { list: await zonesOf(arm, subscriptionID, location), readAt: clock.now() };
      arm.zones.set(location, zones);
    }
    checkpoint.zones = { location, ...zones };
  }
  return checkpoint.zones.list;
}

/** Why Slipway must neither read nor write this cluster's network, if it must not. */
export function suspensionOf(
  { metadata }: StoredObject,
  owner: Owner | undefined,
): { reason: "Paused" | "ExternallyManaged"; why: string } | undefined {
  const { annotations = {}, deletionTimestamp } = metadata;
  if (PAUSED in annotations) return { reason: "Paused", why: `it is annotated ${PAUSED}` };
  if (owner?.key && owner.paused) {
    return { reason: "Paused", why: `${describeKey(owner.key)} is paused` };
  }
  if (MANAGED_BY in annotations && !deletionTimestamp) {
    return { reason: "ExternallyManaged", why: `it is annotated ${MANAGED_BY}` };
  }
  return undefined;
}

export function isObserved(object: StoredObject, owner: Owner | undefined): boolean {
  return isObserveOnly(object) || owner?.observes === true;
}

export function clusterOf(object: StoredObject): DefaultedCluster & StoredObject {
  return object as DefaultedCluster & StoredObject;
}

export function waitingForCluster(): Blocked {
  return new Blocked(
    "WaitingForCluster",
    `no Cluster names it in spec.infrastructureRef; create one, or annotate it ${STANDALONE}: "true"`,
    { severity: "Info" },
  );
}
