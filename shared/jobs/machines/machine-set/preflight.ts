import type { ObjectReader } from "../../../engine/pipeline.ts";
import { listedIn } from "../../../model/annotations.ts";
import { controlPlaneKey, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { Texts } from "../machine/inherit.ts";
import type { MachineSpec } from "../machine/model.ts";

const SKIP_CHECKS = "machineset.cluster.x-k8s.io/skip-preflight-checks";
/** Kubernetes' policy: a kubelet may be this many minor versions behind its API server. */
const MAX_KUBELET_LAG = 3;

/** What the control plane runs, or else what it will run once it has booted. */
export async function controlPlaneVersion(
  objects: ObjectReader,
  cluster: Cluster,
): Promise<string | undefined> {
  const key = controlPlaneKey(cluster);
  const controlPlane = key && (await objects.get(key));
  return textAt(controlPlane, "status.version") ?? textAt(controlPlane, "spec.version");
}

/** Why a new Machine of this template could not join such a control plane, if it could not. */
export function versionSkew(
  { version, bootstrapConfig }: Pick<MachineSpec, "version" | "bootstrapConfig">,
  controlPlane: string | undefined,
  annotations: Texts = {},
): string | undefined {
  const lag = minorOf(controlPlane) - minorOf(version);
  if (!lag) return undefined;
  const skipped = listedIn(annotations[SKIP_CHECKS]);
  const checks = (name: string): boolean => !skipped.includes("All") && !skipped.includes(name);
  const subject = `no Machine of ${version} is made while the control plane has ${controlPlane}`;
  const advice = `set spec.template.spec.version to ${controlPlane}`;
  if ((lag < 0 || lag > MAX_KUBELET_LAG) && checks("KubernetesVersionSkew")) {
    return `${subject}: a kubelet may not be newer than its API server, or more than ${MAX_KUBELET_LAG} minor versions older; ${advice}`;
  }
  if (bootstrapConfig && checks("KubeadmVersionSkew")) {
    return `${subject}: kubeadm joins only a cluster of its own minor version; ${advice}`;
  }
  return undefined;
}

function minorOf(version = ""): number {
  return Number(/^v?\d+\.(\d+)/.exec(version)?.[1]);
}
