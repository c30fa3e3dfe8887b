import type { StoredObject } from "../../../../shared/model/object.ts";
import type { CapzCloud } from "../kubeadm/cloud.ts";
import { asoApiObjects } from "./aso-api.ts";
import { clusterObject, machinePoolObject, POOLS, type CapzAksOptions } from "./cluster.ts";
import { managedApiObjects } from "./managed-api.ts";

/** Fills Azure with an AKS cluster as CAPZ builds it, and returns the management cluster's objects. */
export async function capzAksCluster(cloud: CapzCloud, options: CapzAksOptions = {}) {
  const context = { name: "demo", namespace: "default", ...options, cloud };
  const parts = await (options.api === "managed" ? managedApiObjects : asoApiObjects)(context);
  const { controlPlane, infrastructure, pools, others, aso } = parts;
  const cluster = clusterObject(context, parts);
  const machinePools = POOLS.map((pool, index) => machinePoolObject(context, pool, pools[index]!));
  const own = [cluster, infrastructure, controlPlane, ...machinePools, ...pools];
  const objects: StoredObject[] = [...others, ...own, ...aso];
  return { cluster, controlPlane, infrastructure, machinePools, pools, aso, objects };
}
