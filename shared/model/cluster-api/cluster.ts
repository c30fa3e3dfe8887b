import { z } from "zod";
import { apiEndpoint, objectReference, optionalText, port, zeroAsAbsent } from "../fields.ts";
import type { Versioning } from "../kind.ts";
import { groupOf, type Manifest, type ObjectKey, type StoredObject } from "../object.ts";
import { cidrBlock } from "../cidr.ts";
import { flag, group } from "../fields.ts";
import { availabilityGates } from "./fields.ts";
import { PAUSED } from "./labels.ts";
import { referenceCodec } from "./codecs.ts";
import { convert, type Moves } from "./conversion.ts";
import { managed, TOPOLOGY_MOVES, topologyV1, topologyV2 } from "./cluster-topology.ts";

const TOPOLOGY = "Makes the cluster from a ClusterClass.";
const SPEC = "The desired cluster.";

/** Both versions accept a reference with `apiVersion` or with `apiGroup`. */
const reference = objectReference
  .extend({ apiGroup: optionalText.describe("The target's group, in v1beta2.") })
  .refine(({ apiVersion, apiGroup }) => Boolean(apiVersion ?? apiGroup), {
    error: "needs the target's apiVersion (v1beta1) or apiGroup (v1beta2)",
  });

const ranges = z.strictObject({
  cidrBlocks: z.array(cidrBlock).max(100).optional().describe("Address ranges."),
});

const common = z.strictObject({
  paused: flag("Stops all work on the cluster, deletion included."),
  clusterNetwork: group("The network inside Kubernetes.", {
    apiServerPort: zeroAsAbsent(port).describe("The API server's port. Defaults to 6443."),
    pods: ranges.optional().describe("Where pod addresses come from."),
    services: ranges.optional().describe("Where Service addresses come from."),
    serviceDomain: optionalText.describe("The DNS domain of Services."),
  }),
  controlPlaneEndpoint: apiEndpoint.optional().describe("Where clients reach the API server."),
  controlPlaneRef: reference.optional().describe("The control plane object."),
  infrastructureRef: reference
    .optional()
    .describe("The AzureCluster, which is deleted with this Cluster."),
  availabilityGates,
  managed: managed.optional().describe("Another spelling of topology, and stored as that."),
});

const specV1 = common.extend({ topology: topologyV1.optional().describe(TOPOLOGY) });
const specV2 = common.extend({ topology: topologyV2.optional().describe(TOPOLOGY) });

export type ClusterSpec = z.infer<typeof specV1> | z.infer<typeof specV2>;
export type ClusterManifest = Manifest & { spec: ClusterSpec };
export type Cluster = StoredObject & { spec: ClusterSpec };

export const clusterSchemas = {
  v1beta1: z.strictObject({ spec: specV1.default({}).describe(SPEC) }),
  v1beta2: z.strictObject({ spec: specV2.default({}).describe(SPEC) }),
};

const CLUSTER_MOVES: Moves = {
  spec: [
    ["infrastructureRef", "infrastructureRef", referenceCodec],
    ["controlPlaneRef", "controlPlaneRef", referenceCodec],
  ],
  ...TOPOLOGY_MOVES,
};

export const clusterVersioning: Versioning = {
  schemas: clusterSchemas,
  convert: (object, version) => convert(CLUSTER_MOVES, object, version),
};

export function isCluster(object: Manifest): object is ClusterManifest {
  return object.kind === "Cluster" && groupOf(object.apiVersion) === "cluster.x-k8s.io";
}

export function isPaused({ spec, metadata }: ClusterManifest): boolean {
  return spec.paused === true || metadata.annotations?.[PAUSED] !== undefined;
}

export function infrastructureKey(cluster: ClusterManifest): ObjectKey | undefined {
  return referenceKey(cluster, cluster.spec.infrastructureRef);
}

export function controlPlaneKey(cluster: ClusterManifest): ObjectKey | undefined {
  return referenceKey(cluster, cluster.spec.controlPlaneRef);
}

function referenceKey(
  { metadata }: ClusterManifest,
  target?: z.infer<typeof reference>,
): ObjectKey | undefined {
  if (!target) return undefined;
  const { apiVersion = "", apiGroup = groupOf(apiVersion), kind, name } = target;
  return { group: apiGroup, kind, namespace: metadata.namespace ?? "", name };
}
