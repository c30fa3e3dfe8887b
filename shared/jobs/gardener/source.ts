import type { Arm } from "../../azure/client/arm.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { release } from "../../azure/reconcile/ownership/claims.ts";
import { claimHandedOver } from "../../azure/reconcile/ownership/hand-over.ts";
import { entriesOf } from "../../azure/reconcile/ledger/ledger.ts";
import { followPlan } from "../../azure/reconcile/ledger/follow-plan.ts";
import type { Source } from "../../azure/reconcile/phases.ts";
import { scopeFor, type AzureContext } from "../../azure/reconcile/scope.ts";
import { isOrphaning } from "../../model/annotations.ts";
import { describeKey, type Manifest } from "../../model/object.ts";
import { OPERATION, operationOf } from "./annotations.ts";
import { credentialsOf, secretKey } from "./credentials.ts";
import { trackOutdatedGateways, withoutOutdatedGateways } from "./gateway-replacement.ts";
import { layoutOf } from "./layout.ts";
import { lookUpIdentity } from "./machine-identity.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { withOutboundAccess } from "./outbound-access.ts";
import type { PlanInput } from "./plan.ts";
import { mayInherit, planFor, unlessBlocked } from "./restore.ts";
import { resultOf } from "./result.ts";
import { specOf, type Infrastructure } from "./schema.ts";
import { hasOwnState, stateDigest } from "./state.ts";
import { NETWORK } from "../../azure/network/network.ts";

export const MIGRATED = "Migrated";

type Context = AzureContext<InfrastructureCheckpoint>;

/** One connection, with the subscription that its Secret named when it was made. */
type Session = Arm & { subscription: string };

/** Gives the ARM reconciler an Infrastructure's connection and plan, given its operation annotation. */
export const infrastructureSource: Source<InfrastructureCheckpoint, Session> = {
  ...NETWORK,

  // As in Gardener, a migration comes before a deletion.
  async permit(context) {
    const { object, checkpoint } = context;
    if (checkpoint.migrated || operationOf(object) === "migrate")
      await releaseForMigration(context);
    if (object.metadata.deletionTimestamp) return;
    const suspension = suspensionOf(object, checkpoint);
    if (suspension) throw suspension;
    checkpoint.migrated = undefined;
  },

  connect,

  async plan(context, arm) {
    const { object, checkpoint } = context;
    const input = planInputOf(object, arm.subscription);
    const { plan, ignored } = planFor(object, input, checkpoint.network);
    // Look the identity up before any write: without it there can be no providerStatus.
    if (!checkpoint.network.current) {
      const { identity } = specOf(object).providerConfig;
      checkpoint.identity = await lookUpIdentity(arm, arm.subscription, identity);
    }
    if (ignored && checkpoint.restoredFrom !== stateDigest(object)) {
      // Claim the restored resources now, so that any which an edit drops from the plan are deleted.
      await claimHandedOver(scopeFor(NETWORK, context, arm));
      if (!hasOwnState(object, checkpoint.network)) {
        context.record({ type: "Warning", reason: "StateIgnored", message: ignored });
      }
    }
    await trackOutdatedGateways(checkpoint, input, arm);
    checkpoint.site = input;
    checkpoint.restoredFrom = operationOf(object) === "restore" ? stateDigest(object) : undefined;
    return withOutboundAccess(withoutOutdatedGateways(plan, input, checkpoint), context);
  },

  hasInterimPlan: ({ outdatedGateways }) => outdatedGateways !== undefined,

  async inherit(context) {
    const { object, checkpoint } = context;
    const { network: ledger } = checkpoint;
    if (checkpoint.inherited || !mayInherit(object, ledger)) return;
    const arm = await connect(context);
    const input = planInputOf(object, arm.subscription);
    const planned = unlessBlocked(() => planFor(object, input, ledger));
    if (!planned) return;

    checkpoint.migrated = undefined;
    checkpoint.site = input;
    if (!planned.ignored) followPlan(ledger, planned.plan, object.metadata.uid);
    await context.saveCheckpoint();
    await claimHandedOver(scopeFor(NETWORK, context, arm));
    checkpoint.restoredFrom = stateDigest(object);
    checkpoint.inherited = true;
  },

  orphans: ({ object }) => isOrphaning(object),
};

export async function connect(
  context: Pick<Context, "object" | "checkpoint" | "services" | "signal"> & {
    objects: ObjectReader;
  },
): Promise<Session> {
  const { object, checkpoint, objects, services, signal } = context;
  const credentials = await credentialsOf(objects, object);
  const { subscription } = credentials;
  const builtIn = checkpoint.site?.subscription ?? subscription;
  // A plan for another subscription would have the whole network here deleted as left over.
  if (builtIn !== subscription && entriesOf(checkpoint.network).some(({ made }) => made)) {
    const message = `${describeKey(secretKey(object))} names another subscription than ${builtIn}, where the network is; put that one back`;
    throw new Blocked("SubscriptionChanged", message);
  }
  const arm = services.azure.connect({ ...credentials, uid: object.metadata.uid, signal });
  return Object.assign(arm, { subscription });
}

export function planInputOf(object: Manifest, subscription: string): PlanInput {
  const { region, providerConfig } = specOf(object);
  const ddosPlan = providerConfig.networks.vnet?.ddosProtectionPlanID;
  return { ...layoutOf(object as Infrastructure), subscription, region, ddosPlan };
}

/** Why Slipway must neither read nor write this network, if it must not. */
export function suspensionOf(
  object: Manifest,
  checkpoint: InfrastructureCheckpoint,
): Blocked | undefined {
  const operation = operationOf(object);
  const toResume = `annotate it ${OPERATION}=restore`;
  if (operation === "wait-for-state") {
    const message = `it waits for its status.state; write that, and then ${toResume}`;
    return new Blocked("WaitingForState", message, { severity: "Info" });
  }
  if (operation === "migrate" || (checkpoint.migrated && operation !== "restore")) {
    const message = `it is migrated, and its network is left as it is; export it, and ${toResume} where it is to be managed`;
    return new Blocked(MIGRATED, message, { severity: "Info" });
  }
  return undefined;
}

/** Saves the state for a restore, and only then releases the claims. It makes no call to Azure. */
async function releaseForMigration(context: Context): Promise<void> {
  const { checkpoint } = context;
  if (!checkpoint.migrated) {
    checkpoint.migrated = { result: resultOf(checkpoint) };
    checkpoint.site = undefined;
    const message = "its resources are left in Azure, and listed in status.state";
    context.record({ type: "Normal", reason: MIGRATED, message });
    await context.saveCheckpoint();
  }
  const ledger = checkpoint.network;
  for (const entry of entriesOf(ledger)) await release({ context, ledger }, entry);
}
