import { redact } from "../../../azure/reconcile/diff/secrets.ts";
import { namesOf } from "../../../azure/reconcile/status/list-names.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { virtualMachine } from "../../../azure/types/virtual-machine.ts";
import { asStored } from "../../../model/json/json-values.ts";
import type { PreviewedResource, PreviewedVm } from "../../../model/preview.ts";
import { planMachine } from "../azure-machine/plan.ts";
import { imageOf } from "../azure-machine/plan/image.ts";
import { vmIdOf, type PlanInput } from "../azure-machine/plan/input.ts";
import type { Intent } from "./intent.ts";

/**
 * One machine's resources, from the plan that its job would follow. What a VM boots with is no part
 * of that plan's `desired`, so no key or customData can get here.
 */
export function machineResources(action: Intent["action"], input: PlanInput): PreviewedResource[] {
  return planMachine(input).resources.flatMap(({ type, id, desired }) => {
    const isShared = type === availabilitySet;
    if (isShared && action === "delete") return [];
    return asStored({
      action,
      ...namesOf({ type: type.name, id }),
      body: action === "create" ? redact(type, desired) : undefined,
      vm: type === virtualMachine ? summaryOf(input) : undefined,
      partOf: type === virtualMachine || isShared ? undefined : vmIdOf(input),
    });
  });
}

function summaryOf(input: PlanInput): PreviewedVm {
  const { spec, placement } = input;
  return {
    role: placement.role,
    size: spec.vmSize,
    zone: placement.zone,
    availabilitySet: placement.availabilitySet,
    image: imageName(input),
    spot: spec.spotVMOptions && true,
  };
}

function imageName(input: PlanInput): string {
  const { reference } = imageOf(input);
  if (!("publisher" in reference)) return Object.values(reference).join("");
  return [reference.publisher, reference.offer, reference.sku, reference.version].join(":");
}
