import type { Arm } from "../../azure/client/arm.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ConditionUpdate } from "../../engine/conditions.ts";
import { describeDifferences } from "../../azure/reconcile/diff/difference.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import type { AzureContext } from "../../azure/reconcile/scope.ts";
import { isWrite, type PreviewedResource } from "../../model/preview.ts";
import { firstFew } from "../../runtime/first-few.ts";
import type { ClusterCheckpoint, Observation } from "./checkpoint.ts";
import { NETWORK_TYPES } from "../../azure/network/types.ts";
import { previewResources } from "../../azure/reconcile/preview/preview.ts";
import { NETWORK } from "../../azure/network/network.ts";

export const OBSERVING = "ObserveOnly";

const MAX_FINDINGS = 10;

/** Compares Azure with the plan and records the drift. Returns the error that ends the run. */
export async function observeOnly(
  context: AzureContext<ClusterCheckpoint>,
  plan: ResourcePlan,
  arm: Arm,
): Promise<Blocked> {
  const { object, checkpoint, services } = context;
  const { resources, warnings, adoptedParts } = await previewResources({
    ...NETWORK,
    plan,
    ledger: checkpoint.network,
    uid: object.metadata.uid,
    arm,
    claims: services.claims,
  });
  checkpoint.network.observedParts = adoptedParts;
  const findings = [...resources.filter(isWrite).map(describeDrift), ...warnings];
  const drift = firstFew(findings, MAX_FINDINGS).join("; ");
  if (drift && drift !== checkpoint.observed?.drift) {
    context.record({ type: "Warning", reason: "DriftObserved", message: drift });
  }
  checkpoint.observed = { drift, isWhole: !resources.some(({ action }) => action === "create") };
  return new Blocked(OBSERVING, "Slipway only observes it", { severity: "Info" });
}

/** An observed network is Ready if every resource exists, whoever manages it and despite drift. */
export function observedConditions({ drift, isWhole }: Observation): ConditionUpdate[] {
  const watching = { status: "True", reason: OBSERVING } as const;
  const message = `Slipway only observes it, and will not make what is missing: ${drift}`;
  return [
    isWhole
      ? { type: "Ready", ...watching }
      : { type: "Ready", status: "False", severity: "Error", reason: OBSERVING, message },
    drift
      ? { type: "InSync", status: "False", severity: "Warning", reason: "Drifted", message: drift }
      : { type: "InSync", ...watching },
  ];
}

function describeDrift(resource: PreviewedResource): string {
  const { action, changes = [] } = resource;
  if (action === "change")
    return `${NETWORK_TYPES.describe(resource)} has ${describeDifferences(changes)}`;
  return `${NETWORK_TYPES.describe(resource)} is ${action === "create" ? "missing" : "no longer wanted"}`;
}
