import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { controlPlaneKey, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { describeKey, keyOf, type StoredObject } from "../../../model/object.ts";
import { initializerOf } from "../control-plane/record.ts";
import { WAITING_FOR_CONTROL_PLANE } from "./reasons.ts";

export function isOwnControlPlane(controlPlane: StoredObject | undefined): boolean {
  return (
    controlPlane !== undefined &&
    isEnrolled(controlPlane) &&
    initializerOf(controlPlane) !== undefined
  );
}

/**
 * Throws Blocked unless Slipway has started the Cluster's control plane. A worker's finalizer does not
 * prove that, since a manifest can bring one with it.
 */
export async function requireOwnControlPlane(
  objects: ObjectReader,
  cluster: Cluster,
): Promise<void> {
  const key = controlPlaneKey(cluster);
  if (isOwnControlPlane(key && (await objects.get(key)))) return;
  const message = `Slipway adds machines only to a control plane that it has started, and ${describeKey(keyOf(cluster))} has none; see that Cluster's ControlPlaneReady`;
  throw new Blocked(WAITING_FOR_CONTROL_PLANE, message, { severity: "Info" });
}
