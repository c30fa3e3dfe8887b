import { ownerTagFor, TAG_PREFIX } from "../../../azure/reconcile/ownership/owner-tag.ts";
import type { ArmBody } from "../../../azure/client/arm.ts";
import { groupId } from "../../../azure/client/resource-id.ts";
import type { CorrectionGate } from "../../../azure/network/corrections.ts";
import { idIn, type ResourcePlan } from "../../../azure/reconcile/plan.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import type { DefaultedSpec, DefaultedSubnet } from "../schema.ts";

export { TAG_PREFIX };

/** All that a plan depends on. */
export interface PlanInput {
  /** The AzureCluster's name, from which default names are made. */
  name: string;
  spec: DefaultedSpec;
  annotations: Record<string, string>;
  /** The Cluster's name, which goes into tags and DNS names. Resources are named in the spec. */
  clusterName: string;
  apiPort: number;
  /** The region's availability zones. */
  zones: string[];
  gate: CorrectionGate;
  /** The AzureCluster is a copy of a management cluster's. */
  isImported?: boolean;
}

export function ownerTagOf({ clusterName }: PlanInput): ResourcePlan["ownerTag"] {
  return ownerTagFor(clusterName);
}

export function tagsOf(
  input: PlanInput,
  { name, role }: { name?: string; role?: string },
): Record<string, string> {
  const owner = ownerTagOf(input);
  return {
    ...input.spec.additionalTags,
    [owner.name]: owner.value,
    ...(name && { Name: name }),
    ...(role && { [`${TAG_PREFIX}role`]: role }),
  };
}

/** For the types that can be placed in an edge zone. */
export function placementOf({ spec }: PlanInput): ArmBody {
  return { location: spec.location, extendedLocation: spec.extendedLocation };
}

/** Every subnet, including the bastion's. */
export function allSubnets({ networkSpec, bastionSpec }: DefaultedSpec): DefaultedSubnet[] {
  return [...networkSpec.subnets, ...(bastionSpec ? [bastionSpec.azureBastion.subnet] : [])];
}

/** The subnet that holds an Internal API server's address. */
export function apiSubnet({
  networkSpec: { subnets },
}: DefaultedSpec): DefaultedSubnet | undefined {
  return (
    subnets.find(({ role }) => role === "control-plane") ??
    subnets.find(({ role }) => role === "cluster")
  );
}

export function clusterGroupId({ spec }: Pick<PlanInput, "spec">): string {
  return groupId(spec.subscriptionID, spec.resourceGroup);
}

export function vnetGroupId({ spec }: Pick<PlanInput, "spec">): string {
  return groupId(spec.subscriptionID, spec.networkSpec.vnet.resourceGroup);
}

export function vnetId(input: Pick<PlanInput, "spec">): string {
  return idIn(vnetGroupId(input), virtualNetwork, input.spec.networkSpec.vnet.name);
}

export function subnetId(input: Pick<PlanInput, "spec">, name: string): string {
  return `${vnetId(input)}/subnets/${name}`;
}
