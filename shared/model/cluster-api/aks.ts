import { z } from "zod";
import { valueAt } from "../json/json-values.ts";
import { groupOf, type Manifest, type ObjectKey } from "../object.ts";
import { controlPlaneKey, infrastructureKey, type ClusterManifest } from "./cluster.ts";

export const AKS_GROUP = "infrastructure.cluster.x-k8s.io";

/** The kinds of CAPZ's two APIs for AKS. Each has a Template too. */
export const AKS_KINDS = {
  aso: {
    controlPlane: "AzureASOManagedControlPlane",
    infrastructure: "AzureASOManagedCluster",
    pool: "AzureASOManagedMachinePool",
  },
  managed: {
    controlPlane: "AzureManagedControlPlane",
    infrastructure: "AzureManagedCluster",
    pool: "AzureManagedMachinePool",
  },
} as const;

export type AksApiName = keyof typeof AKS_KINDS;
export type AksRole = keyof (typeof AKS_KINDS)[AksApiName];
type KindName = Pick<ObjectKey, "group" | "kind">;

export const AKS_API_NAMES = ["aso", "managed"] as const;
export const AKS_ROLES = ["controlPlane", "infrastructure", "pool"] as const;

/** "true" on a control plane lets Slipway take over an AKS cluster that lacks its owner tag. */
export const ADOPT = "slipway.dev/adopt";

/** On a control plane: the ids of its other resources, such as a VNet, to take over with no tag. */
export const ADOPT_RESOURCES = "slipway.dev/adopt-resources";

/**
 * `KIND/NAME`, which a Cluster puts on its infrastructure and its pools when it enrols them. Their
 * own specs do not name the control plane, and they need a reference to it.
 */
export const AKS_CONTROL_PLANE = "aks.slipway.dev/control-plane";

/** Which API a kind is of, and what for. Undefined for a Template, and for any other kind. */
export function aksKindOf(
  key: KindName | undefined,
): { api: AksApiName; role: AksRole } | undefined {
  if (key?.group !== AKS_GROUP) return undefined;
  return AKS_API_NAMES.flatMap((api) => AKS_ROLES.map((role) => ({ api, role }))).find(
    ({ api, role }) => AKS_KINDS[api][role] === key.kind,
  );
}

export function isAksControlPlane(key: KindName | undefined): boolean {
  return aksKindOf(key)?.role === "controlPlane";
}

export function isAksInfrastructure(key: KindName | undefined): boolean {
  return aksKindOf(key)?.role === "infrastructure";
}

export function isAksPool(key: KindName | undefined): boolean {
  return aksKindOf(key)?.role === "pool";
}

/** The key of the Cluster's control plane, if that is AKS. */
export function aksControlPlaneKey(cluster: ClusterManifest): ObjectKey | undefined {
  const key = controlPlaneKey(cluster);
  return isAksControlPlane(key) ? key : undefined;
}

/** Whether its control plane is AKS. A Cluster from a class has none until it is first rendered. */
export function isAksCluster(cluster: ClusterManifest): boolean {
  return aksControlPlaneKey(cluster) !== undefined;
}

/** The key of the Cluster's infrastructure, if that is of the same AKS API as its control plane. */
export function aksInfrastructureKey(cluster: ClusterManifest): ObjectKey | undefined {
  const key = infrastructureKey(cluster);
  const isOfSameApi = aksKindOf(key)?.api === aksKindOf(aksControlPlaneKey(cluster))?.api;
  return isAksInfrastructure(key) && isOfSameApi ? key : undefined;
}

export function isMachinePool({ apiVersion, kind }: Manifest): boolean {
  return kind === "MachinePool" && groupOf(apiVersion) === "cluster.x-k8s.io";
}

/** The control plane that an infrastructure cluster or a pool was enrolled for. */
export function enrolledControlPlaneKey({ metadata }: Manifest): ObjectKey | undefined {
  const [kind = "", name] = metadata.annotations?.[AKS_CONTROL_PLANE]?.split("/") ?? [];
  const key = { group: AKS_GROUP, kind, namespace: metadata.namespace ?? "" };
  return name && /^[a-z0-9.-]{1,253}$/.test(name) && isAksControlPlane(key)
    ? { ...key, name }
    : undefined;
}

export const poolReportSchema = z.object({
  uid: z.string().describe("The MachinePool's uid."),
  generation: z.int().describe("The MachinePool's generation that this describes."),
  infrastructureGeneration: z.int().optional().describe("The same, for its infrastructure pool."),
  status: z.enum(["True", "False"]).describe("Whether Azure has the pool as those ask."),
  severity: z.enum(["Info", "Warning", "Error"]).optional().describe("How grave False is."),
  reason: z.string().describe("Why, in one word."),
  message: z.string().optional().describe("Why, for people."),
  released: z.boolean().optional().describe("It is deleted or orphaned: its objects may go."),
  id: z.string().optional().describe("The agent pool's id in Azure."),
  exists: z.boolean().optional().describe("Azure has had the pool ready."),
  replicas: z.int().optional().describe("Azure's count of its nodes."),
  version: z.string().optional().describe("The Kubernetes version that Azure runs on it."),
  autoscaled: z.boolean().optional().describe("AKS's autoscaler sets its count."),
});

/** What a control plane's `status.pools` tells one MachinePool, under its name. */
export type PoolReport = z.infer<typeof poolReportSchema>;

export function poolReportsOf(controlPlane: Manifest | undefined): Record<string, PoolReport> {
  const reports = valueAt(controlPlane, "status.pools");
  return z.record(z.string(), poolReportSchema).safeParse(reports).data ?? {};
}
