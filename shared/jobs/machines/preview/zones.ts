import type { Arm } from "../../../azure/client/arm.ts";
import { zonesOf } from "../../../azure/client/zones.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { ClusterNetwork } from "../azure-machine/azure-cluster.ts";

/** The zones of most regions, assumed where Azure cannot be asked. */
const ASSUMED_ZONES = ["1", "2", "3"];

export interface Zones {
  all: string[];
  controlPlane: string[];
}

/** The failure domains that the AzureCluster reports, or will once it has been reconciled. */
export async function zonesFor(infrastructure: StoredObject, arm: Arm | undefined): Promise<Zones> {
  const all = await allZones(infrastructure, arm);
  const isOpen = (zone: string): boolean =>
    valueAt(infrastructure, `spec.failureDomains.${zone}.controlPlane`) !== false;
  return { all, controlPlane: all.filter(isOpen) };
}

async function allZones(infrastructure: StoredObject, arm: Arm | undefined): Promise<string[]> {
  const { subscriptionID, location, extendedLocation } = infrastructure["spec"] as ClusterNetwork;
  if (extendedLocation) return [];
  if (valueAt(infrastructure, "status.ready") === true) {
    return Object.keys(valueAt(infrastructure, "status.failureDomains") ?? {}).toSorted();
  }
  return arm ? zonesOf(arm, subscriptionID, location) : ASSUMED_ZONES;
}
