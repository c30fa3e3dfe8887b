import { describe, expect, it } from "vitest";
import { valueAt } from "../../../../../shared/model/json/json-values.ts";
import {
  BOOTSTRAP,
  classWith,
  clusterWith,
  deployments,
  MACHINE,
  ON_NETWORK,
  ON_PLANE,
  onWorkers,
  patch,
  variable,
  workerClass,
} from "../schema/samples.ts";
import { machineSpec, problemsOf, render, rendered } from "./rendered.ts";

const SPEC = "/spec/template/spec";
const op = (name: string, field: string, value?: unknown) => ({
  op: name,
  path: `${SPEC}/${field}`,
  ...(value !== undefined && { value }),
});
const from = (valueFrom: object, field = "x") => ({ ...op("add", field), valueFrom });
const variables = [
  variable("on", { type: "boolean", default: true }),
  variable("size", { type: "string", default: "small" }),
  variable("disks", {
    type: "array",
    items: { type: "object", properties: { gb: { type: "integer" } } },
    default: [{ gb: 8 }],
  }),
  variable("unset", { type: "object", properties: { on: { type: "boolean" } } }),
];
const patched = (...patches: object[]) => ({ clusterClass: classWith({ variables, patches }) });

describe("a selector", () => {
  const cluster = clusterWith(
    deployments({}, { class: "linux-large" }, { class: "windows-small" }),
  );
  const workers = onWorkers(MACHINE, "linux-large");

  it.each([
    [ON_NETWORK, ["AzureCluster"]],
    [ON_PLANE, ["KubeadmControlPlane"]],
    [{ ...ON_PLANE, ...MACHINE }, ["demo-control-plane"]],
    [onWorkers(MACHINE, "linux-small"), ["demo-a-infra"]],
    [onWorkers(MACHINE, "linux-*"), ["demo-a-infra", "demo-b-infra"]],
    [onWorkers(MACHINE, "*-small"), ["demo-a-infra", "demo-c-infra"]],
    [onWorkers(BOOTSTRAP, "*"), ["demo-a-bootstrap", "demo-b-bootstrap", "demo-c-bootstrap"]],
    [
      { ...workers, matchResources: { ...workers.matchResources, controlPlane: true } },
      ["demo-control-plane", "demo-b-infra"],
    ],
  ])("%j reaches %j and nothing else", (selector, expected) => {
    const { infrastructure, ...parts } = rendered({
      ...patched(patch(selector, op("add", "x", "marked"))),
      cluster,
    });
    const reached = [
      infrastructure,
      ...Object.values(parts).flatMap((part) => [part.object, ...part.templates]),
    ]
      .filter((object) => JSON.stringify(object).includes("marked"))
      .map(({ kind, metadata }) =>
        kind.endsWith("Template") ? metadata.name.slice(0, -11) : kind,
      );
    expect(reached).toEqual(expected);
  });

  it("for a machine pool class leaves a deployment class of the same name alone", () => {
    const selector = {
      ...MACHINE,
      matchResources: { machinePoolClass: { names: ["linux-small"] } },
    };
    const clusterClass = classWith({
      workers: { machinePools: [workerClass("linux-small")] },
      patches: [patch(selector, op("add", "x", 1))],
    });
    const { a } = rendered({ clusterClass });
    expect(machineSpec(a)).toEqual({});
  });
});

describe("a patch", () => {
  const network = { list: [{ n: 1 }], tags: { a: "1" } };

  it.each([
    [[op("add", "tags/b", false)], { tags: { a: "1", b: false } }],
    [[op("add", "tags", { b: "2" })], { tags: { b: "2" } }],
    [[op("add", "tags/x~1y~0", "2")], { tags: { a: "1", "x/y~": "2" } }],
    [
      [op("add", "list/0", "first"), op("add", "list/-", "last")],
      { list: ["first", { n: 1 }, "last"] },
    ],
    [[op("add", "list/0/m", 2)], { list: [{ n: 1, m: 2 }] }],
    [[op("replace", "tags/a", "")], { tags: { a: "" } }],
    [[op("remove", "tags/a")], { tags: {} }],
    [
      [from({ variable: "disks" }), op("add", "x/-", 1), from({ variable: "disks" }, "y")],
      { x: [{ gb: 8 }, 1], y: [{ gb: 8 }] },
    ],
    [[from({ variable: "disks[0].gb" })], { x: 8 }],
    [
      [from({ template: "{{ range .disks }}\n- size: {{ .gb }}\n{{ end }}" })],
      { x: [{ size: 8 }] },
    ],
    [[from({ template: 'kept: 1\ndropped: {{ "" }}' })], { x: { kept: 1 } }],
    [[op("add", "x", "{{ ds.meta_data }}")], { x: "{{ ds.meta_data }}" }],
  ])("%j gives %j, and leaves the template as it was", (operations, changed) => {
    const specs = { network: structuredClone(network) };
    const { infrastructure } = rendered({
      ...patched(patch(ON_NETWORK, ...operations)),
      specs,
    });
    expect(infrastructure.spec).toEqual({ ...network, ...changed });
    expect(specs.network).toEqual(network);
  });

  it("sees what earlier patches did", () => {
    const second = { ...patch(ON_NETWORK, op("replace", "x", 2)), name: "second" };
    expect(
      rendered(patched(patch(ON_NETWORK, op("add", "x", 1)), second)).infrastructure.spec,
    ).toEqual({ x: 2 });
  });

  it.each([
    ["{{ .on }}", true],
    ["{{ not .on }}", false],
    ['{{ if eq .size "small" }}true{{ end }}', true],
    ["{{ if .unset }}true{{ end }}", false],
    ["{{ .unset.on }}", false],
    ["{{ .size }}", false],
    ['"true"', false],
    ['{{ semverCompare ">= 1.33" .builtin.cluster.topology.version }}', true],
  ])("with enabledIf %s is applied: %s", (enabledIf, isApplied) => {
    const { infrastructure } = rendered(
      patched({ ...patch(ON_NETWORK, op("add", "x", 1)), enabledIf }),
    );
    expect(infrastructure.spec).toEqual(isApplied ? { x: 1 } : {});
  });

  it("reads each deployment's overrides, in enabledIf too", () => {
    const override = (name: string, value: unknown) => ({
      variables: { overrides: [{ name, value }] },
    });
    const { a, b, c } = rendered({
      ...patched({
        ...patch(onWorkers(MACHINE, "*"), from({ variable: "size" })),
        enabledIf: "{{ .on }}",
      }),
      cluster: clusterWith(deployments({}, override("size", "large"), override("on", false))),
    });
    expect([a, b, c].map(machineSpec)).toEqual([{ x: "small" }, { x: "large" }, {}]);
  });

  it.each([
    [op("replace", "x", 1), `${SPEC} has no "x"`],
    [op("remove", "x"), `${SPEC} has no "x"`],
    [op("add", "x/y", 1), `${SPEC} has no "x"; add that first`],
    [op("add", "__proto__/x", 1), "without __proto__"],
    [from({ variable: "unset.on" }), 'the variable "unset.on" is not set'],
    [from({ variable: "builtin.controlPlane.name" }), "is not set"],
    [from({ template: "a: {{ .unset }}" }), "reads a variable that is not set"],
    [from({ template: "a: [" }), "not valid YAML"],
  ])("that fails as %j names the class, the patch and the path", (operation, cause) => {
    const setting = patched(patch(onWorkers(MACHINE, "*"), operation));
    expect(render(setting)).toEqual({
      ok: false,
      reason: "InvalidPatch",
      problems: [expect.stringContaining(cause)],
    });
    expect(problemsOf(setting)[0]).toContain(
      `ClusterClass team/base, patch "tune" (spec.patches[0].definitions[0].jsonPatches[0]): cannot ${operation.op} ${operation.path} in AzureMachineTemplate vm of deployment "a": `,
    );
  });

  it.each([
    [{ op: "replace", path: SPEC, value: { replicas: 9 } }, "replicas"],
    [
      op("add", "machineTemplate", { infrastructureRef: { name: "other" } }),
      "machineTemplate/infrastructureRef",
    ],
  ])("cannot reach a control plane's reserved field through its parent: %j", (operation, field) => {
    expect(problemsOf(patched(patch(ON_PLANE, operation)))).toEqual([
      expect.stringContaining(`${SPEC}/${field} follows the topology`),
    ]);
  });
});

describe("builtins", () => {
  const labels = { "cluster.x-k8s.io/cluster-name": "demo", "topology.cluster.x-k8s.io/owned": "" };

  it("describe the cluster", () => {
    const clusterNetwork = {
      pods: { cidrBlocks: ["10.1.0.0/16"] },
      services: { cidrBlocks: ["10.2.0.0/16"] },
      serviceDomain: "local",
    };
    const cluster = clusterWith(
      {},
      { metadata: { labels: { env: "prod" } }, spec: { clusterNetwork } },
    );
    const { infrastructure } = rendered({
      ...patched(patch(ON_NETWORK, from({ variable: "builtin" }))),
      cluster,
    });
    expect(valueAt(infrastructure, "spec.x")).toEqual({
      cluster: {
        name: "demo",
        namespace: "team",
        uid: "uid-1",
        metadata: { labels: { env: "prod" } },
        topology: {
          version: "v1.33.4",
          class: "base",
          classNamespace: "team",
          classRef: { name: "base", namespace: "team" },
        },
        network: { pods: ["10.1.0.0/16"], services: ["10.2.0.0/16"], serviceDomain: "local" },
      },
    });
  });

  it("describe the control plane, with the real name of its machine template", () => {
    const {
      controlPlane: { object, templates },
    } = rendered(patched(patch(ON_PLANE, from({ variable: "builtin.controlPlane" }))));
    expect(valueAt(object, "spec.x")).toEqual({
      name: "demo",
      version: "v1.33.4",
      replicas: 3,
      metadata: { labels },
      machineTemplate: { infrastructureRef: { name: templates[0]!.metadata.name } },
    });
  });

  it("describe a deployment at the version that it has reached, with its copies' real names", () => {
    const { a } = rendered({
      ...patched(patch(onWorkers(MACHINE, "*"), from({ variable: "builtin.machineDeployment" }))),
      cluster: clusterWith(deployments({ replicas: 0 })),
      input: { versions: { controlPlane: "v1.33.4", deployments: new Map([["a", "v1.32.1"]]) } },
    });
    expect(valueAt(machineSpec(a), "x")).toEqual({
      name: "demo-a",
      topologyName: "a",
      class: "linux-small",
      version: "v1.32.1",
      replicas: 0,
      metadata: { labels: { ...labels, "topology.cluster.x-k8s.io/deployment-name": "a" } },
      infrastructureRef: { name: a.templates[0]!.metadata.name },
      bootstrap: { configRef: { name: a.templates[1]!.metadata.name } },
    });
  });
});
