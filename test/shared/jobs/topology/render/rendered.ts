import { valueAt } from "../../../../../shared/model/json/json-values.ts";
import type { StoredObject } from "../../../../../shared/model/object.ts";
import { readClass } from "../../../../../shared/jobs/topology/class-kind.ts";
import { renderTopology } from "../../../../../shared/jobs/topology/render/render.ts";
import type { MachineGroup } from "../../../../../shared/jobs/topology/render/rendering.ts";
import { accepted, classWith, clusterWith } from "../schema/samples.ts";
import { readTopology } from "../../../../../shared/jobs/topology/schema/read-topology.ts";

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
  const cluster = { ...admitted, metadata: { ...admitted.metadata, uid } } as StoredObject;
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

/** The deployments are `a`, `b` and `c`, in the topology's order. */
export function rendered(setting: Setting = {}) {
  const result = render(setting);
  if (!result.ok) throw new Error(result.problems.join("\n"));
  const { infrastructure, controlPlane, deployments } = result.rendering;
  const [a, b, c] = deployments.values();
  return { infrastructure, controlPlane: controlPlane!, a: a!, b: b!, c: c! };
}

export function problemsOf(setting: Setting) {
  const result = render(setting);
  return result.ok ? [] : result.problems;
}

/** What the machines of a control plane or deployment are made from. */
export function machineSpec({ templates }: MachineGroup) {
  return valueAt(templates[0], "spec.template.spec");
}

/** The names of its machine template and, for a deployment, its bootstrap template. */
export function copyNames({ templates }: MachineGroup) {
  return templates.map(({ metadata }) => metadata.name);
}
