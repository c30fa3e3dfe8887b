import { z } from "zod";
import type { Kind } from "../objects/kind.ts";
import type { Manifest } from "../objects/object.ts";
import { reportedReplicas, reportedStatus } from "../objects/reported-status.ts";

interface Family {
  group: string;
  versions: Kind["versions"];
  /** What Slipway does not do for these kinds. */
  omission: string;
}

const NO_MACHINES = "makes no machines for it";
const NO_ADDONS = "installs nothing for it";
const BOTH = ["v1beta1", "v1beta2"] as const;

const core: Family = { group: "cluster.x-k8s.io", versions: BOTH, omission: NO_MACHINES };
const controlPlane: Family = { ...core, group: "controlplane.cluster.x-k8s.io" };
const bootstrap: Family = { ...core, group: "bootstrap.cluster.x-k8s.io" };
const azure: Family = { ...core, group: "infrastructure.cluster.x-k8s.io", versions: ["v1beta1"] };
const addons: Family = { group: "addons.cluster.x-k8s.io", versions: BOTH, omission: NO_ADDONS };

const schema = z.strictObject({
  spec: z.record(z.string(), z.unknown()).optional().describe("Stored as given."),
});

/** The rest of a cluster template: kept for a machine provider to read, so that whole files apply. */
export const storedKinds: readonly Kind[] = [
  scalable(stored(controlPlane, "KubeadmControlPlane", ["kcp"])),
  stored(controlPlane, "KubeadmControlPlaneTemplate"),
  stored(bootstrap, "KubeadmConfig"),
  stored(bootstrap, "KubeadmConfigTemplate"),
  scalable(stored(core, "MachineDeployment", ["md"])),
  scalable(stored(core, "MachinePool", ["mp"])),
  stored(core, "MachineHealthCheck", ["mhc"]),
  stored(azure, "AzureMachineTemplate"),
  stored(azure, "AzureMachinePool", ["amp"]),
  stored({ ...azure, omission: "makes no machines or network for it" }, "AzureClusterTemplate"),
  {
    ...stored({ ...addons, versions: ["v1alpha1"] }, "HelmChartProxy", ["hcp"]),
    plural: "helmchartproxies",
  },
  stored(addons, "ClusterResourceSet"),
];

function stored(
  { group, versions, omission }: Family,
  kind: string,
  shortNames: string[] = [],
): Kind {
  const message = `${kind} is stored only: Slipway ${omission}`;
  return {
    group,
    versions,
    kind,
    plural: `${kind.toLowerCase()}s`,
    shortNames,
    namespaced: true,
    schema,
    status: reportedStatus,
    validate: () => ({ problems: [], warnings: [{ path: [], message }] }),
  };
}

function scalable(kind: Kind): Kind {
  const scale = {
    desired: ["spec", "replicas"],
    observed: ["status", "replicas"],
    selector: ["status", "selector"],
  };
  const replicas = {
    name: "Replicas",
    description: "How many machines are wanted.",
    value: ({ spec }: Manifest) =>
      z.object({ replicas: z.number() }).safeParse(spec).data?.replicas,
  };
  return { ...kind, status: reportedReplicas, scale, columns: [replicas] };
}
