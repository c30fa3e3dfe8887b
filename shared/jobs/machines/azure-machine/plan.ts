import type { PlannedResource, ResourcePlan } from "../../../azure/reconcile/plan.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { networkInterface } from "../../../azure/types/network-interface.ts";
import { planExtensions } from "./plan/extensions.ts";
import { idOf, type PlanInput } from "./plan/input.ts";
import { planNetwork } from "./plan/network.ts";
import { planRoleAssignment } from "./plan/role.ts";
import { planDisks } from "./plan/storage.ts";
import { planVm } from "./plan/vm.ts";
import { ownerTagOf, tagsFor } from "./tags.ts";

/** Every region allows an availability set this many. */
const FAULT_DOMAINS = 2;

/**
 * One machine's Azure resources, in the order of their creation, with CAPZ's names and tags. Pure.
 *
 * public IP, NAT rule → NICs ─┐
 * availability set, disks ────┴→ VM → role assignment, extensions
 */
export function planMachine(input: PlanInput): ResourcePlan {
  const network = planNetwork(input);
  const sets = planAvailabilitySet(input);
  const disks = planDisks(input);
  const vm = planVm(input, {
    nics: network.filter(({ type }) => type === networkInterface).map(({ id }) => id),
    disks: disks.map(({ id }) => id),
    availabilitySet: sets[0]?.id,
  });
  return {
    ownerTag: ownerTagOf(input.clusterName),
    resources: [
      ...network,
      ...sets,
      ...disks,
      vm,
      ...planRoleAssignment(input),
      ...planExtensions(input),
    ],
  };
}

function planAvailabilitySet(input: PlanInput): PlannedResource[] {
  const { placement, network, clusterName, size } = input;
  const name = placement.availabilitySet;
  if (!name) return [];
  return [
    {
      type: availabilitySet,
      id: idOf(input, availabilitySet, name),
      prerequisites: [],
      createOnly: { platformFaultDomainCount: size?.faultDomains ?? FAULT_DOMAINS },
      desired: {
        location: network.location,
        // Its machines may disagree about their own tags, so it gets only the cluster's.
        tags: tagsFor(clusterName, network.additionalTags, { name, role: "common" }),
        sku: { name: "Aligned" },
      },
    },
  ];
}
