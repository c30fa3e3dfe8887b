import { ACCEPT_CORRECTIONS, CORRECTION_NAMES } from "../../azure/network/corrections.ts";
import {
  ANY_NAME,
  DELETION_POLICIES,
  DELETION_POLICY,
  OBSERVE_ONLY,
} from "../../model/annotations.ts";
import type { Kind, Reference } from "../../model/kind.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { reportedStatus } from "../../model/reported-status.ts";
import { SKIP_MACHINE_CHECK } from "../../model/skip-machine-check.ts";
import {
  isAksCluster,
  isAksControlPlane,
  isAksInfrastructure,
} from "../../model/cluster-api/aks.ts";
import {
  controlPlaneKey,
  infrastructureKey,
  clusterSchemas,
  clusterVersioning,
} from "../../model/cluster-api/cluster.ts";
import type { ClusterManifest, ClusterSpec } from "../../model/cluster-api/cluster.ts";
import { takeOverProblems } from "../../model/import/marks.ts";
import { holdProblems } from "../../model/cluster-api/cluster-hold.ts";
import { IGNORED_MACHINES, IGNORED_NAMES, MACHINES } from "../../model/cluster-api/enrolment.ts";
import { CLUSTER_COLUMNS } from "./cluster-columns.ts";
import type { TopologyModel } from "./model.ts";
import { validateTopology } from "./rules/topology.ts";
import { clusterDefaults } from "./schema/cluster-defaults.ts";
import { VERSIONS } from "../../model/cluster-api/conversion.ts";
import { readTopology } from "./schema/read-topology.ts";

/** Names an EtcdReadiness, whose result the Cluster reports as its EtcdReady condition. */
const ETCD_READINESS = "slipway.dev/etcd-readiness";

export const clusterKind: Kind<{ spec: ClusterSpec }> = {
  group: "cluster.x-k8s.io",
  versions: VERSIONS,
  kind: "Cluster",
  plural: "clusters",
  shortNames: ["cl"],
  namespaced: true,
  schema: clusterSchemas.v1beta1,
  versioning: clusterVersioning,
  columns: CLUSTER_COLUMNS,
  status: reportedStatus,
  annotations: {
    [DELETION_POLICY]: DELETION_POLICIES,
    [SKIP_MACHINE_CHECK]: ["true", "false"],
    [MACHINES]: ["true", "false"],
    [OBSERVE_ONLY]: ["true", "false"],
    [IGNORED_MACHINES]: IGNORED_NAMES,
    [ETCD_READINESS]: ANY_NAME,
    [ACCEPT_CORRECTIONS]: CORRECTION_NAMES,
  },
  defaults: clusterDefaults,
  validate(cluster, previous) {
    const { problems, warnings } = validateTopology(cluster, previous);
    return {
      problems: [
        ...clusterProblems(cluster),
        ...holdProblems(cluster, previous),
        ...takeOverProblems(cluster, previous),
        ...problems,
      ],
      warnings: [...clusterWarnings(cluster), ...warnings],
    };
  },
  references: (cluster) => [...referencesOf(cluster)],
  privilege(cluster) {
    const namespace = readTopology(cluster)?.class.namespace;
    if (namespace === undefined || namespace === cluster.metadata.namespace) return undefined;
    return `a Cluster copies the templates of its class in namespace "${namespace}" and keeps that class from being deleted, so writing one`;
  },
};

export function etcdReadinessKey({ metadata }: ClusterManifest): ObjectKey | undefined {
  const { namespace = "", annotations } = metadata;
  const name = annotations?.[ETCD_READINESS];
  return name ? { group: "slipway.dev", kind: "EtcdReadiness", namespace, name } : undefined;
}

export function classKey(topology: TopologyModel): ObjectKey {
  return { group: clusterKind.group, kind: "ClusterClass", ...topology.class };
}

function* referencesOf(cluster: ClusterManifest): Iterable<Reference> {
  const infrastructure = infrastructureKey(cluster);
  if (infrastructure) yield { target: infrastructure, informs: true, watches: true, owns: true };
  const topology = readTopology(cluster);
  if (topology) yield { target: classKey(topology), watches: true, protects: true };
  const controlPlane = controlPlaneKey(cluster);
  // An AKS control plane's job reads the Cluster's pause, switch and ranges.
  const informs = isAksControlPlane(controlPlane);
  if (controlPlane) yield { target: controlPlane, watches: true, ...(informs && { informs }) };
  const etcd = etcdReadinessKey(cluster);
  if (etcd) yield { target: etcd, watches: true };
}

function* clusterProblems({ metadata, spec }: ClusterManifest): Iterable<Problem> {
  for (const field of ["infrastructureRef", "controlPlaneRef"] as const) {
    const namespace = spec[field]?.namespace;
    if (!namespace || namespace === metadata.namespace) continue;
    yield {
      path: ["spec", field, "namespace"],
      message: `must be the Cluster's own namespace, "${metadata.namespace}"; a Cluster cannot own an object in another`,
    };
  }
}

function* clusterWarnings(cluster: ClusterManifest): Iterable<Problem> {
  const target = infrastructureKey(cluster);
  if (
    target &&
    // Whether an AKS cluster is made depends on the switch, which the kind's review reads.
    !(isAksCluster(cluster) && isAksInfrastructure(target)) &&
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
