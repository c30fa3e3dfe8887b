import type { KubeClient } from "../../../../kube/client.ts";
import { isImported } from "../../../../model/annotations.ts";
import type { Manifest } from "../../../../model/object.ts";
import { parseSpec, type ConfigSpec } from "../../bootstrap/spec.ts";
import type { Obstacle } from "../decide/facts.ts";
import type { ControlPlaneSpec } from "../spec.ts";
import { SKIP_COREDNS, updateCoreDns } from "./coredns.ts";
import { updateKubeProxy } from "./kube-proxy.ts";
import { updateKubeadmConfig } from "./kubeadm-config.ts";
import { ensureJoinerBindings } from "./rbac.ts";

// What `kubeadm upgrade` would do inside the cluster, which is upgraded by new machines instead.

const SKIP_KUBE_PROXY = "controlplane.cluster.x-k8s.io/skip-kube-proxy";

type Wanted = Pick<ControlPlaneSpec, "version" | "kubeadm" | "spelling">;

/** Readies the cluster for a control plane machine of this spec. Throws KubeError or Blocked. */
export async function prepareRollout(kube: KubeClient, spec: Wanted): Promise<void> {
  await ensureJoinerBindings(kube);
  await updateKubeadmConfig(kube, kubeadmOf(spec), spec.version);
}

/** For when no Machine is outdated: kube-proxy may never be newer than an API server. */
export async function updateComponents(
  kube: KubeClient,
  controlPlane: Manifest,
  spec: Wanted,
): Promise<Obstacle | undefined> {
  const { annotations = {} } = controlPlane.metadata;
  const kubeadm = kubeadmOf(spec);
  const settings = kubeadm.clusterConfiguration ?? {};
  // An upgrade that was taken back has left its version there, which workers read too.
  // An imported cluster keeps what upstream wrote until a control plane machine is to join.
  await updateKubeadmConfig(kube, kubeadm, spec.version, { onlyIfOurs: isImported(controlPlane) });
  if (!(SKIP_KUBE_PROXY in annotations)) await updateKubeProxy(kube, settings, spec.version);
  return SKIP_COREDNS in annotations ? undefined : updateCoreDns(kube, settings);
}

function kubeadmOf({ kubeadm, spelling }: Wanted): ConfigSpec {
  const { spec } = parseSpec(kubeadm, `cluster.x-k8s.io/${spelling}`);
  if (!spec) throw new Error("the control plane's kubeadmConfigSpec has not been checked");
  return spec;
}
