import { textAt, valueAt } from "../json/json-values.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import type { StoredObject } from "../object.ts";
import {
  allOfKind,
  findNamed,
  findReferenced,
  isInitializedUpstream,
  kubeadmControlPlaneOf,
  labelOf,
  templatePathOf,
} from "./machine-sources.ts";
import type { SourceCluster } from "./rules.ts";

// The plan of a take-over applies the jobs' full rules. These are the cases that a user meets most,
// and those that only the source can show.

const AUTHORITIES = ["ca", "etcd", "proxy", "sa"];

/** Where each kind holds kubeadm's settings. */
const KUBEADM_AT = {
  KubeadmControlPlane: "spec.kubeadmConfigSpec",
  KubeadmConfigTemplate: "spec.template.spec",
};

const UNSUPPORTED_KUBEADM = {
  "clusterConfiguration.etcd.external.endpoints": "an external etcd",
  "joinConfiguration.discovery.bootstrapToken.token": "a join token of its own",
  "joinConfiguration.discovery.tlsBootstrapToken": "a join token of its own",
  "initConfiguration.bootstrapTokens": "join tokens of its own",
  useExperimentalRetryJoin: "useExperimentalRetryJoin",
};

export function machineObstacles(source: SourceCluster): string[] {
  const controlPlane = kubeadmControlPlaneOf(source);
  if (!controlPlane) return [];
  return [
    ...allOfKind(source, "MachinePool").map(
      (pool) =>
        `${labelOf(pool)} is a scale set (${textAt(pool, "spec.template.spec.infrastructureRef.kind")}), and Slipway runs pools only on AKS; move its workloads to a MachineDeployment`,
    ),
    ...kubeadmObstacles(source),
    ...authorityObstacles(source, controlPlane),
    ...templateObstacles(source, controlPlane),
    ...allOfKind(source, "Machine").flatMap((machine) => [...vmObstacles(source, machine)]),
    ...allOfKind(source, "MachineHealthCheck")
      .filter(
        (check) =>
          valueAt(check, "spec.remediationTemplate") ??
          valueAt(check, "spec.remediation.templateRef"),
      )
      .map(
        (check) =>
          `${labelOf(check)} hands repairs to another controller, which Slipway does not run; remove its remediation template`,
      ),
  ];
}

function* kubeadmObstacles(source: SourceCluster): Iterable<string> {
  for (const [kind, path] of Object.entries(KUBEADM_AT)) {
    for (const object of allOfKind(source, kind)) {
      const spec = valueAt(object, path);
      const uses = Object.entries(UNSUPPORTED_KUBEADM)
        .filter(([field]) => [valueAt(spec, field)].flat().some(Boolean))
        .map(([, what]) => what);
      if (textAt(spec, "format") === "ignition") uses.push("Ignition");
      for (const what of new Set(uses))
        yield `${labelOf(object)} uses ${what}, which Slipway does not support`;
    }
  }
}

function* authorityObstacles(source: SourceCluster, controlPlane: StoredObject): Iterable<string> {
  // A cluster that is still being made has none yet, and is only unsettled.
  if (!isInitializedUpstream(controlPlane)) return;
  const { name, namespace } = source.cluster.metadata;
  for (const purpose of AUTHORITIES) {
    const secret = findNamed(source, "Secret", `${name}-${purpose}`);
    const data = isJsonObject(secret?.["data"]) ? secret["data"] : {};
    const missing = ["tls.crt", "tls.key"].filter((key) => !data[key]).join(" or ");
    if (!missing) continue;
    const fault = secret ? `has no ${missing}` : "does not exist";
    yield `Secret ${namespace}/${name}-${purpose} ${fault}, and no machine could join without it; restore it from /etc/kubernetes/pki on a control plane machine`;
  }
}

/** Without them, the first scale-up or repair after the take-over would fail. */
function* templateObstacles(source: SourceCluster, controlPlane: StoredObject): Iterable<string> {
  const references = [
    [controlPlane, templatePathOf(controlPlane), "AzureMachineTemplate"] as const,
    ...allOfKind(source, "MachineDeployment").flatMap((each) => [
      [each, "spec.template.spec.infrastructureRef", "AzureMachineTemplate"] as const,
      [each, "spec.template.spec.bootstrap.configRef", "KubeadmConfigTemplate"] as const,
    ]),
  ];
  for (const [holder, path, expected] of references) {
    const kind = textAt(holder, `${path}.kind`);
    const template = findReferenced(source, holder, path);
    const subject = `${labelOf(holder)} makes its machines from ${kind} ${textAt(holder, `${path}.name`)}`;
    if (kind === undefined) continue;
    if (kind !== expected) yield `${subject}, and Slipway takes only ${expected}`;
    else if (!template) yield `${subject}, which does not exist`;
    else if (textAt(template, "spec.template.spec.osDisk.osType") === "Windows")
      yield `${subject}, which is for Windows; Slipway runs only Linux`;
  }
}

function* vmObstacles(source: SourceCluster, machine: StoredObject): Iterable<string> {
  const azureMachine = findReferenced(source, machine, "spec.infrastructureRef");
  if (azureMachine?.kind !== "AzureMachine") return;
  const vm = textAt(azureMachine, "spec.providerID")?.split("/").at(-1);
  if (!vm || vm.toLowerCase() === azureMachine.metadata.name) return;
  yield `${labelOf(azureMachine)} is the VM ${vm}, and Slipway needs a VM to have its AzureMachine's name; replace that Machine first`;
}
