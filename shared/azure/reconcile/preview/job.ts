import type { Arm } from "../../client/arm.ts";
import type { PreviewContext } from "../../../engine/pipeline.ts";
import { PreviewError } from "../../../engine/previews/preview-error.ts";
import type { Preview } from "../../../model/preview.ts";
import { isExpected } from "../failures.ts";
import type { NetworkPlan } from "../plan.ts";
import { previewNetwork } from "./preview.ts";
import type { NetworkCheckpoint, NetworkServices } from "../visit.ts";

type Previewer<Checkpoint> = (
  context: PreviewContext<NetworkServices, Checkpoint>,
) => Promise<Preview>;

/** Offline, the subscription is empty. */
const NOTHING = { get: async () => undefined };

export async function previewPlan(
  { object, checkpoint, services }: PreviewContext<NetworkServices, NetworkCheckpoint>,
  plan: NetworkPlan,
  arm: Arm | undefined,
): Promise<Preview> {
  const { resources, warnings, notes } = await previewNetwork({
    plan,
    ledger: checkpoint.network,
    uid: object.metadata.uid,
    arm: arm ?? NOTHING,
    claims: services?.claims ?? NOTHING,
    offline: !services,
  });
  return { resources, warnings: [...warnings, ...notes] };
}

/** What would be a condition in a run is, in a preview, the reason why there is no plan. */
export function explainingFailure<Checkpoint>(
  preview: Previewer<Checkpoint>,
): Previewer<Checkpoint> {
  return async (context) => {
    try {
      return await preview(context);
    } catch (error) {
      throw isExpected(error) ? new PreviewError(context.object, error) : error;
    }
  };
}
