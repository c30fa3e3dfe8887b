import { describe, expect, it } from "vitest";
import {
  BOOTSTRAP,
  classWith,
  clusterWith,
  deployments,
  onWorkers,
  patch,
  workerClass,
} from "../schema/samples.ts";
import { copyNames, problemsOf, rendered, type Setting } from "./rendered.ts";

function names(setting: Setting = {}) {
  const { infrastructure, controlPlane, a } = rendered(setting);
  return [infrastructure, controlPlane.object, a.object].map(({ metadata }) => metadata.name);
}

function copies(setting: Setting = {}): string[] {
  const { controlPlane, a } = rendered(setting);
  return [controlPlane, a].flatMap(copyNames);
}

const called = (name: string) => ({ cluster: clusterWith({}, { metadata: { name } }) });
const naming = (template: string, forWorkers = template) =>
  classWith({
    infrastructureNamingStrategy: { template },
    controlPlane: { namingStrategy: { template } },
    workers: {
      machineDeployments: [
        workerClass("linux-small", { namingStrategy: { template: forWorkers } }),
      ],
    },
  });

describe("the names of a cluster's objects", () => {
  it("follow from the cluster's and the deployment's, whatever the uid", () => {
    expect(names()).toEqual(["demo", "demo", "demo-a"]);
    expect(rendered({ uid: "uid-2" })).toEqual(rendered());
  });

  // Other hashes would rename the objects of existing clusters, and so replace their machines.
  it("stay the same from one release to the next", () => {
    expect([
      ...copies(),
      ...names(called("n".repeat(63))),
      ...names({ clusterClass: naming("{{ .cluster.name }}-{{ .random }}") }),
    ]).toMatchInlineSnapshot(`
      [
        "demo-control-plane-a2b57db10d",
        "demo-a-infra-a2b57db10d",
        "demo-a-bootstrap-caa316154c",
        "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn-73dcf99641",
        "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn",
        "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn-361c83fb70",
        "demo-jwvbt",
        "demo-7jj8t",
        "demo-smgd9",
      ]
    `);
  });

  it("are shortened to fit, and kept apart, when they differ only at the end", () => {
    const [one, other] = ["a", "b"].map((end) => called("n".repeat(62) + end));
    expect([...names(one), ...copies(one)].map(({ length }) => length)).toEqual([
      44, 63, 63, 63, 63, 63,
    ]);
    expect(names(one).filter((name) => names(other).includes(name))).toEqual([]);
    expect(new Set([...copies(one), ...copies(other)]).size).toBe(6);
  });

  it.each([
    ["a.b", /^a-b-[\da-f]{10}$/],
    ["a", /^a-[\da-f]{10}$/],
  ])("fit an AzureCluster for a Cluster named %s", (name, expected) => {
    expect(names(called(name))).toEqual([expect.stringMatching(expected), name, `${name}-a`]);
  });

  it("come from naming templates, with .random from the uid", () => {
    const clusterClass = naming(
      "{{ .cluster.name }}-{{ .random }}",
      "{{ .machineDeployment.topologyName }}-{{ .random }}",
    );
    const first = names({ clusterClass });
    expect(first.join(" ")).toMatch(/^demo-\w{5} demo-\w{5} a-\w{5}$/);
    expect(names({ clusterClass })).toEqual(first);
    expect(names({ clusterClass, uid: "uid-2" }).filter((name) => first.includes(name))).toEqual(
      [],
    );
  });

  it("are kept by objects that exist, whatever the class now says", () => {
    const input = {
      names: { infrastructure: "x", controlPlane: "y", deployments: new Map([["a", "z"]]) },
    };
    expect(names({ clusterClass: naming("new-{{ .random }}"), input })).toEqual(["x", "y", "z"]);
  });

  it.each([
    ["Pool_{{ .random }}", 'the name of deployment "a" would be "Pool_'],
    ["{{ .cluster.nam }}", 'the name of deployment "a" would be "<no value>"'],
    ["workers", 'deployment "a" and deployment "b" would share MachineDeployment workers'],
  ])("are refused from the template %s", (template, expected) => {
    const problems = problemsOf({
      clusterClass: naming("fine", template),
      cluster: clusterWith(deployments({}, {})),
    });
    expect(problems[0]).toContain(`ClusterClass team/base, ${expected}`);
  });
});

describe("a template's copy is renamed", () => {
  const renamed = (before: Setting, after: Setting) =>
    copies(after).map((name) => !copies(before).includes(name));

  it("when its content changes, and not for the order of fields, a scale or a version", () => {
    const specs = { vm: { a: 1, b: 2 } };
    expect(renamed({ specs }, { specs: { ...specs, join: { a: 1 } } })).toEqual([
      false,
      false,
      true,
    ]);
    const cluster = clusterWith({ version: "v1.34.0", ...deployments({ replicas: 9 }) });
    expect(renamed({ specs }, { specs: { vm: { b: 2, a: 1 } }, cluster })).toEqual([
      false,
      false,
      false,
    ]);
  });

  it("when a copy that it mentions is", () => {
    const valueFrom = { variable: "builtin.machineDeployment.infrastructureRef.name" };
    const clusterClass = classWith({
      patches: [
        patch(onWorkers(BOOTSTRAP, "*"), { op: "add", path: "/spec/template/spec/x", valueFrom }),
      ],
    });
    expect(renamed({ clusterClass }, { clusterClass, specs: { vm: { a: 1 } } })).toEqual([
      true,
      true,
      true,
    ]);
  });
});
