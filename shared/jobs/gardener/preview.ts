import type { Arm } from "../../azure/client/arm.ts";
import { nameOf } from "../../azure/client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { PreviewContext } from "../../engine/pipeline.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import { explainingFailure, previewPlan } from "../../azure/reconcile/preview/job.ts";
import type { AzureServices } from "../../azure/reconcile/scope.ts";
import type { Preview } from "../../model/preview.ts";
import { credentialsOf } from "./credentials.ts";
import { trackOutdatedGateways, withoutOutdatedGateways } from "./gateway-replacement.ts";
import { lookUpIdentity } from "./machine-identity.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { withOutboundAccess } from "./outbound-access.ts";
import { planNetwork } from "./plan.ts";
import { planFor, type Planned } from "./restore.ts";
import { specOf } from "./schema.ts";
import { connect, suspensionOf, planInputOf } from "./source.ts";
import { NETWORK } from "../../azure/network/network.ts";

type Context = PreviewContext<AzureServices, InfrastructureCheckpoint>;

const NO_SUBSCRIPTION = "00000000-0000-0000-0000-000000000000";

export const previewInfrastructure = explainingFailure(async (context: Context) => {
  const { object, checkpoint, services } = context;
  if (object.metadata.deletionTimestamp) throw new Blocked("Deleting", "it is being deleted");
  const hold = suspensionOf(object, checkpoint);
  if (hold) return { resources: [], warnings: [`nothing would be done: ${hold.message}`] };
  if (!services) return previewOffline(context);

  const arm = await connect({ ...context, services });
  const input = planInputOf(object, arm.subscription);
  const planned = planFor(object, input, checkpoint.network);
  await lookUpIdentity(arm, arm.subscription, specOf(object).providerConfig.identity);
  await trackOutdatedGateways(checkpoint, input, arm);
  const interim = withoutOutdatedGateways(planned.plan, input, checkpoint);
  const preview = await previewShoot(context, interim, arm);
  const warnings = [...preview.warnings, ...replacementNotes(planned.plan, interim)];
  return withWarning({ ...preview, warnings }, planned);
});

/** A plan has one action for each resource, which for these is the deletion. */
function replacementNotes(plan: ResourcePlan, interim: ResourcePlan): string[] {
  const staying = new Set(interim.resources.map(({ id }) => id));
  return plan.resources
    .filter(({ id }) => !staying.has(id))
    .map(
      ({ type, id }) =>
        `${type.label} ${nameOf(id)}: it would be deleted and made again, with its new zone or sku`,
    );
}

async function previewShoot(context: Context, plan: ResourcePlan, arm?: Arm): Promise<Preview> {
  return previewPlan(NETWORK, context, await withOutboundAccess(plan, context), arm);
}

function withWarning(preview: Preview, { ignored }: Planned): Preview {
  return ignored ? { ...preview, warnings: [ignored, ...preview.warnings] } : preview;
}

/** The Secret is often kept out of the files, and all that a plan needs of it is a subscription. */
async function previewOffline(context: Context): Promise<Preview> {
  const { object, objects, checkpoint } = context;
  const found = await credentialsOf(objects, object).catch((error: unknown) => {
    if (error instanceof Blocked) return error;
    throw error;
  });
  if (!(found instanceof Blocked)) {
    const planned = planFor(object, planInputOf(object, found.subscription), checkpoint.network);
    return withWarning(await previewShoot(context, planned.plan), planned);
  }
  const plan = planNetwork(planInputOf(object, NO_SUBSCRIPTION));
  const { resources, warnings } = await previewShoot(context, plan);
  const guess = `the subscription is a placeholder, because ${found.message}`;
  return { resources, warnings: [guess, ...warnings] };
}
