import { readClass } from "../../../../shared/topology/class-kind.ts";
import { readTopology } from "../../../../shared/topology/cluster-kind.ts";
import { renderTopology } from "../../../../shared/topology/render/render.ts";
import { accepted, classWith, clusterWith } from "../schema/samples.ts";

export interface Setting {
  clusterClass?: object;
  cluster?: object;
  /** `spec.template.spec`, by the template's name. */
  specs?: Record<string, object>;
  uid?: string;
  input?: object;
}

export function render({ uid = "uid-1", specs = {}, ...setting }: Setting) {
  const admitted = accepted(setting.cluster ?? clusterWith());
  const cluster = { ...admitted, metadata: { ...admitted.metadata, uid } };
  const topology = readTopology(cluster)!;
  return renderTopology({
    cluster,
    topology,
    clusterClass: readClass(accepted(setting.clusterClass ?? classWith())),
    templateOf: ({ apiVersion, kind, name }) => ({
      apiVersion,
      kind,
      metadata: { name, namespace: "team" },
      spec: { template: { spec: specs[name] ?? {} } },
    }),
    names: { deployments: new Map() },
    versions: { controlPlane: topology.version, deployments: new Map() },
    withControlPlane: true,
    ...setting.input,
  });
}

export function rendered(setting: Setting = {}): any {
  const result = render(setting);
  if (!result.ok) throw new Error(result.problems.join("\n"));
  const { infrastructure, controlPlane, deployments } = result.rendering;
  return { infrastructure, controlPlane, ...Object.fromEntries(deployments) };
}

export function problemsOf(setting: Setting) {
  const result = render(setting);
  return result.ok ? [] : result.problems;
}

/** What the machines of a control plane or deployment are made from. */
export function machineSpec(machines: any) {
  return machines.templates[0].spec.template.spec;
}
