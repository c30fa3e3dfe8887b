import type { ArmBody } from "../../../../azure/client/arm.ts";
import { idIn } from "../../../../azure/reconcile/plan.ts";
import type { ResourceType } from "../../../../azure/types/resource-type.ts";
import { virtualMachine } from "../../../../azure/types/virtual-machine.ts";
import { clusterGroupOf, type ClusterNetwork } from "../azure-cluster.ts";
import type { Placement } from "../placement.ts";
import type { AzureMachineSpec } from "../spec.ts";
import { tagsFor } from "../tags.ts";

/** One machine, as its objects describe it. */
export interface MachineInput {
  /** The AzureMachine's name, which is the VM's too. */
  name: string;
  spec: AzureMachineSpec;
  clusterName: string;
  network: ClusterNetwork;
  placement: Placement;
}

/** What a plan needs to know of the VM's size. */
export interface SizeFacts {
  acceleratedNetworking: boolean;
  isArm: boolean;
  /** The most that an availability set can have in the region. */
  faultDomains: number | undefined;
}

/** All that a plan depends on. */
export interface PlanInput extends MachineInput {
  /** The AzureMachine's uid, from which its role assignment is named. */
  uid: string;
  /** Absent offline, and if the identity may not list sizes. */
  size?: SizeFacts | undefined;
  /** The frontend port of a control plane's NAT rule. Absent in a preview. */
  sshPort?: number | undefined;
  /** Present only while the VM is still to be created. */
  boot?: { customData: string; throwawayKey: string | undefined } | undefined;
}

export function idOf({ network }: MachineInput, type: ResourceType, name: string): string {
  return idIn(clusterGroupOf(network), type, name);
}

export function vmIdOf(input: MachineInput): string {
  return idOf(input, virtualMachine, input.name);
}

/** The location and tags of a resource that is this machine's alone. */
export function envelopeOf(input: MachineInput, labels: { name: string; role?: string }): ArmBody {
  const { network, spec, clusterName } = input;
  const additional = {
    ...network.additionalTags,
    ...spec.additionalTags,
    [`kubernetes.io_cluster_${clusterName}`]: "owned",
  };
  const { location, extendedLocation } = network;
  return { location, extendedLocation, tags: tagsFor(clusterName, additional, labels) };
}

/** A reference to a resource, if there is one. */
export function referenceTo(id: string | undefined): { id: string } | undefined {
  return id ? { id } : undefined;
}
