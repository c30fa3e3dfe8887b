import type { Arm } from "../azure/arm.ts";
import { CLOUDS } from "../azure/clouds.ts";
import { resolveIdentity } from "../azure/identity.ts";
import { zonesOf } from "../azure/zones.ts";
import { Blocked } from "../engine/blocked.ts";
import type { NetworkSource } from "../network/phases.ts";
import type { NetworkContext } from "../network/visit.ts";
import { DELETION_POLICY } from "../objects/annotations.ts";
import { describeKey } from "../objects/object.ts";
import { HOUR } from "../runtime/clock.ts";
import { MANAGED_BY, PAUSED, STANDALONE } from "./annotations.ts";
import { identityKey } from "./kind.ts";
import type { ClusterMemory } from "./memory.ts";
import { findOwner } from "./owner.ts";
import { planNetwork } from "./plan.ts";
import type { DefaultedCluster } from "./validate.ts";

const ZONES_FRESH_FOR = 24 * HOUR;

type Context = NetworkContext<ClusterMemory>;

/** How an AzureCluster leads to Azure: through its Cluster, its identity and its region. */
export const azureClusterSource: NetworkSource<ClusterMemory> = {
  async permit({ object, memory, objects }) {
    const search = { known: memory.owner?.key, search: !memory.network.current };
    memory.owner = await findOwner(objects, object, search);

    const { annotations = {}, deletionTimestamp } = object.metadata;
    if (PAUSED in annotations) throw handsOff("Paused", `it is annotated ${PAUSED}`);
    if (memory.owner?.key && memory.owner.paused) {
      throw handsOff("Paused", `${describeKey(memory.owner.key)} is paused`);
    }
    if (MANAGED_BY in annotations && !deletionTimestamp) {
      throw handsOff("ExternallyManaged", `it is annotated ${MANAGED_BY}`);
    }
    if (!memory.owner && !deletionTimestamp) throw noOwner();
  },

  async connect(context) {
    const { objects, services, signal } = context;
    const cluster = clusterOf(context);
    const { namespace = "", uid } = cluster.metadata;
    return services.azure.connect({
      principal: await resolveIdentity(objects, identityKey(cluster), namespace),
      cloud: CLOUDS[cluster.spec.azureEnvironment],
      subscription: cluster.spec.subscriptionID,
      uid,
      signal,
    });
  },

  async plan(context, arm) {
    const { owner } = context.memory;
    if (!owner) throw noOwner();
    const { spec, metadata } = clusterOf(context);
    return planNetwork({
      spec,
      annotations: metadata.annotations ?? {},
      clusterName: owner.name,
      apiPort: owner.apiPort,
      zones: await cachedZones(context, arm),
    });
  },

  orphans({ object, memory }) {
    const { annotations = {} } = object.metadata;
    const isAskedFor = annotations[DELETION_POLICY] === "orphan" || memory.owner?.orphans === true;
    return isAskedFor || MANAGED_BY in annotations;
  },
};

function clusterOf({ object }: Context): DefaultedCluster & Context["object"] {
  return object as DefaultedCluster & Context["object"];
}

async function cachedZones(context: Context, arm: Arm): Promise<string[]> {
  const { memory, clock } = context;
  const { subscriptionID, location } = clusterOf(context).spec;
  if (memory.zones?.location !== location || clock.now() - memory.zones.readAt > ZONES_FRESH_FOR) {
    const list = await zonesOf(arm, subscriptionID, location);
    memory.zones = { location, list, readAt: clock.now() };
  }
  return memory.zones.list;
}

function handsOff(reason: "Paused" | "ExternallyManaged", why: string): Blocked {
  return new Blocked(reason, `Slipway leaves it alone because ${why}`, { severity: "Info" });
}

function noOwner(): Blocked {
  return new Blocked(
    "WaitingForCluster",
    `no Cluster names it in spec.infrastructureRef; create one, or annotate it ${STANDALONE}: "true"`,
    { severity: "Info" },
  );
}
