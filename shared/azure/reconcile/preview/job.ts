import type { Arm } from "../../client/arm.ts";
import type { PreviewContext } from "../../../engine/pipeline.ts";
import { PreviewError } from "../../../engine/previews/preview-error.ts";
import type { Preview } from "../../../model/preview.ts";
import { isExpected } from "../failures.ts";
import type { ResourcePlan } from "../plan.ts";
import { previewResources } from "./preview.ts";
import { ledgerIn, type AzureServices, type ManagedResources } from "../scope.ts";

type Previewer<Checkpoint, Services> = (
  context: PreviewContext<Services, Checkpoint>,
) => Promise<Preview>;

/** Offline, the subscription is empty. */
export const NOTHING = { get: async () => undefined };

export async function previewPlan<Checkpoint>(
  managed: ManagedResources<Checkpoint>,
  { object, checkpoint, services }: PreviewContext<AzureServices, Checkpoint>,
  plan: ResourcePlan,
  arm: Arm | undefined,
): Promise<Preview> {
  const { resources, warnings, notes } = await previewResources({
    plan,
    ...ledgerIn(managed, checkpoint),
    noun: managed.noun,
    uid: object.metadata.uid,
    arm: arm ?? NOTHING,
    claims: services?.claims ?? NOTHING,
    offline: !services,
  });
  return { resources, warnings: [...warnings, ...notes] };
}

/** Turns an error that a run would report in a condition into a PreviewError. */
export function explainingFailure<Checkpoint, Services = AzureServices>(
  preview: Previewer<Checkpoint, Services>,
): Previewer<Checkpoint, Services> {
  return async (context) => {
    try {
      return await preview(context);
    } catch (error) {
      throw isExpected(error) ? new PreviewError(context.object, error) : error;
    }
  };
}
