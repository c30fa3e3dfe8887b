import { z } from "zod";
import { DELETION_POLICIES, DELETION_POLICY } from "../objects/annotations.ts";
import { cidrBlock } from "../network/fields.ts";
import {
  apiEndpoint,
  objectReference,
  optionalText,
  port,
  zeroAsAbsent,
} from "../objects/fields.ts";
import type { Kind } from "../objects/kind.ts";
import { groupOf, type Manifest, type ObjectKey } from "../objects/object.ts";
import type { Problem } from "../objects/problem.ts";
import { reportedStatus } from "../objects/reported-status.ts";

const reference = objectReference
  .extend({ apiGroup: optionalText.describe("The target's group, in v1beta2.") })
  .refine(({ apiVersion, apiGroup }) => Boolean(apiVersion ?? apiGroup), {
    error: "needs the target's apiVersion (v1beta1) or apiGroup (v1beta2)",
  });

const ranges = z.strictObject({
  cidrBlocks: z.array(cidrBlock).max(100).optional().describe("Address ranges."),
});

const clusterSpec = z.strictObject({
  paused: z.boolean().optional().describe("Stops all work on the cluster, deletion included."),
  clusterNetwork: z
    .strictObject({
      apiServerPort: zeroAsAbsent(port).describe("The API server's port. Defaults to 6443."),
      pods: ranges.optional().describe("Where pod addresses come from."),
      services: ranges.optional().describe("Where Service addresses come from."),
      serviceDomain: optionalText.describe("The DNS domain of Services."),
    })
    .optional()
    .describe("The network inside Kubernetes."),
  controlPlaneEndpoint: apiEndpoint.optional().describe("Where clients reach the API server."),
  controlPlaneRef: reference.optional().describe("The control plane object."),
  infrastructureRef: reference
    .optional()
    .describe("The AzureCluster, which is deleted with this Cluster."),
  availabilityGates: z
    .array(
      z.strictObject({
        conditionType: z.string().describe("The condition to consider."),
        polarity: z.enum(["Positive", "Negative"]).optional().describe("Whether True is good."),
      }),
    )
    .max(32)
    .optional()
    .describe("Stored only."),
  topology: z.record(z.string(), z.unknown()).optional().describe("Refused: not supported yet."),
});

export type ClusterSpec = z.infer<typeof clusterSpec>;
type Cluster = Manifest & { spec: ClusterSpec };

export const clusterKind: Kind<{ spec: ClusterSpec }> = {
  group: "cluster.x-k8s.io",
  versions: ["v1beta1", "v1beta2"],
  kind: "Cluster",
  plural: "clusters",
  shortNames: ["cl"],
  namespaced: true,
  schema: z.strictObject({ spec: clusterSpec.default({}).describe("The desired cluster.") }),
  columns: [
    {
      name: "Infrastructure",
      description: "The object that makes its network.",
      value: ({ spec: { infrastructureRef: target } }) => target && `${target.kind}/${target.name}`,
    },
    {
      name: "Paused",
      description: "Whether all work on it is stopped.",
      value: ({ spec }) => spec.paused ?? false,
    },
  ],
  status: reportedStatus,
  annotations: { [DELETION_POLICY]: DELETION_POLICIES },
  validate: (cluster) => ({
    problems: [...clusterProblems(cluster)],
    warnings: [...clusterWarnings(cluster)],
  }),
  references(cluster) {
    const target = infrastructureKey(cluster);
    return target ? [{ target, informs: true, watches: true, owns: true }] : [];
  },
};

export function infrastructureKey({ metadata, spec }: Cluster): ObjectKey | undefined {
  if (!spec.infrastructureRef) return undefined;
  const { apiVersion = "", apiGroup = groupOf(apiVersion), kind, name } = spec.infrastructureRef;
  return { group: apiGroup, kind, namespace: metadata.namespace ?? "", name };
}

function* clusterProblems({ metadata, spec }: Cluster): Iterable<Problem> {
  for (const field of ["infrastructureRef", "controlPlaneRef"] as const) {
    const namespace = spec[field]?.namespace;
    if (!namespace || namespace === metadata.namespace) continue;
    yield {
      path: ["spec", field, "namespace"],
      message: `must be the Cluster's own namespace, "${metadata.namespace}"; a Cluster cannot own an object in another`,
    };
  }
  if (spec.topology) {
    yield {
      path: ["spec", "topology"],
      message:
        "clusters from a ClusterClass are not supported yet; write an AzureCluster and name it in infrastructureRef",
    };
  }
}

function* clusterWarnings(cluster: Cluster): Iterable<Problem> {
  yield { path: [], message: "Slipway makes this Cluster's network, but no machines" };

  const target = infrastructureKey(cluster);
  if (
    target &&
    (target.kind !== "AzureCluster" || target.group !== "infrastructure.cluster.x-k8s.io")
  ) {
    yield {
      path: ["spec", "infrastructureRef"],
      message: `names a ${target.kind} in group "${target.group}", for which Slipway makes nothing; it reconciles AzureCluster in infrastructure.cluster.x-k8s.io`,
    };
  }
  if (cluster.spec.availabilityGates?.length) {
    yield {
      path: ["spec", "availabilityGates"],
      message: "is stored only: Slipway does not evaluate it",
    };
  }
}
