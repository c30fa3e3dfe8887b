import { Blocked } from "../../../engine/blocked.ts";
import { CONTROL_PLANE_LABEL } from "../../../model/cluster-api/labels.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { Manifest } from "../../../model/object.ts";
import type { ClusterNetwork } from "./azure-cluster.ts";
import { nicsOf, type AzureMachineSpec } from "./spec.ts";

const GROUP_LABELS = ["cluster.x-k8s.io/deployment-name", "cluster.x-k8s.io/set-name"];

/** What the Machine and the AzureCluster decide about a VM. It is kept, since they may change later. */
export interface Placement {
  role: "control-plane" | "node";
  /** Kubernetes's, which chooses the default image. */
  version: string | undefined;
  zone: string | undefined;
  availabilitySet: string | undefined;
  /** One for each NIC. */
  subnets: string[];
}

export interface PlacementInput {
  spec: AzureMachineSpec;
  machine: Manifest;
  clusterName: string;
  network: ClusterNetwork;
  /** The zones that the AzureCluster reports. Undefined where they are not known, as offline. */
  zones: string[] | undefined;
}

/** Throws Blocked if the spec or the Machine names a subnet or a zone that the cluster lacks. */
export function placeMachine(input: PlacementInput): Placement {
  const { spec, machine, network, zones } = input;
  const role = CONTROL_PLANE_LABEL in (machine.metadata.labels ?? {}) ? "control-plane" : "node";
  const zone = textAt(machine, "spec.failureDomain") || spec.failureDomain || undefined;
  if (zone && zones && !zones.includes(zone)) {
    const advice =
      zones.length > 0 ? `use one of ${zones.join(", ")}` : "it has none, so remove failureDomain";
    throw new Blocked(
      "ZoneNotFound",
      `failureDomain "${zone}" is not a zone of ${network.location}; ${advice}`,
    );
  }
  return {
    role,
    version: textAt(machine, "spec.version"),
    zone,
    availabilitySet: zone ? undefined : availabilitySetOf(input, role),
    subnets: nicsOf(spec).map(({ subnetName }) => subnetOf(network, role, subnetName)),
  };
}

function availabilitySetOf(input: PlacementInput, role: Placement["role"]): string | undefined {
  const { spec, machine, clusterName, network, zones } = input;
  const isExcluded =
    spec.spotVMOptions ||
    spec.virtualMachineScaleSetID ||
    spec.capacityReservationGroupID ||
    network.extendedLocation;
  if (zones?.length !== 0 || isExcluded) return undefined;
  const { labels = {} } = machine.metadata;
  const group =
    role === "control-plane" ? role : GROUP_LABELS.map((label) => labels[label]).find(Boolean);
  return group && `${clusterName}_${group}-as`;
}

function subnetOf(
  { networkSpec: { subnets } }: ClusterNetwork,
  role: Placement["role"],
  named: string | undefined,
): string {
  const inRole = (wanted: string): typeof subnets => subnets.filter((each) => each.role === wanted);
  const byRole = inRole(role).length > 0 ? inRole(role) : inRole("cluster");
  const [subnet, other] = named ? subnets.filter(({ name }) => name === named) : byRole;
  if (subnet && !other) return subnet.name;
  const cause = named ? `no subnet "${named}"` : `${byRole.length} subnets for the role ${role}`;
  const names = subnets.map(({ name }) => name).join(", ");
  throw new Blocked(
    "SubnetNotFound",
    `the AzureCluster has ${cause}; set spec.networkInterfaces[].subnetName to one of ${names}`,
  );
}
