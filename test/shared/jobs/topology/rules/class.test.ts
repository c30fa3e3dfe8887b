import { describe, expect, it } from "vitest";
import { classVersioning } from "../../../../../shared/jobs/topology/schema/class.ts";
import {
  admission,
  BOOTSTRAP,
  classWith,
  MACHINE,
  NETWORK,
  ON_NETWORK,
  ON_PLANE,
  onWorkers,
  patch,
  variable,
  workerClass,
} from "../schema/samples.ts";

const text = { type: "string" };
const add = { op: "add", path: "/spec/template/spec/x", value: 1 };
const from = (valueFrom: object) => ({ op: "add", path: add.path, valueFrom });
const problemsOf = (changes: object) => admission(classWith(changes)).problems;

describe("a class", () => {
  it("is admitted without a warning when it asks for nothing unsupported", () => {
    expect(admission(classWith({ patches: [patch(ON_NETWORK, add)] }))).toMatchObject({
      problems: [],
      warnings: [],
    });
  });

  it.each([
    [
      { infrastructure: { ref: { kind: "AzureCluster" } } },
      /^spec.infrastructure.ref.kind: .*"Template"/,
    ],
    [
      { infrastructure: { ref: { namespace: "other" } } },
      /^spec.infrastructure.ref.namespace: must be the class's own/,
    ],
    [
      { workers: { machineDeployments: [workerClass("w"), workerClass("w")] } },
      /machineDeployments\[1\].class: "w" is already/,
    ],
    [
      { controlPlane: { namingStrategy: { template: "{{ shout .random }}" } } },
      /^spec.controlPlane.namingStrategy.template: .*shout/,
    ],
    [
      { controlPlane: { machineInfrastructure: null, machineHealthCheck: { maxUnhealthy: 1 } } },
      /machineInfrastructure: is needed by the control plane's health check/,
    ],
    [
      { variables: [variable("a", text), variable("a", text)] },
      /variables\[1\].name: "a" is already/,
    ],
    [{ variables: [variable("builtin", text)] }, /variables\[0\].name: cannot be "builtin"/],
    [{ variables: [variable("a.b", text)] }, /variables\[0\].name: cannot be/],
    [
      { variables: [variable("a", { ...text, default: 1 })] },
      /openAPIV3Schema.default: in variable "a": must be a string/,
    ],
    [
      { patches: [patch(ON_NETWORK, add), patch(ON_NETWORK, add)] },
      /patches\[1\].name: "tune" is already/,
    ],
    [
      { patches: [{ name: "hook", external: { generateExtension: "x" } }] },
      /patches\[0\].external: in patch "hook": external patches are not supported/,
    ],
    [{ patches: [{ name: "idle" }] }, /in patch "idle": needs at least one definition/],
    [
      { patches: [{ ...patch(ON_NETWORK, add), enabledIf: "{{ env 1 }}" }] },
      /enabledIf: in patch "tune": .*env/,
    ],
  ])("is refused with %j", (changes, expected) => {
    expect(problemsOf(changes)).toEqual([expect.stringMatching(expected)]);
  });

  it.each([
    ["v1beta1", "spec.workers.machineDeployments[0].template.bootstrap.ref.namespace"],
    ["v1beta2", "spec.workers.machineDeployments[0].bootstrap.templateRef.namespace"],
  ])("is told of a mistake in the spelling of %s", (version, path) => {
    const stray = workerClass("w", { template: { bootstrap: { ref: { namespace: "other" } } } });
    const manifest = classVersioning.convert(
      classWith({ workers: { machineDeployments: [stray] } }),
      version,
    );
    expect(admission(manifest).problems).toEqual([expect.stringContaining(`${path}: `)]);
  });

  it.each([
    [
      { workers: { machinePools: [workerClass("spot")] } },
      'machine pool class "spot" is stored only',
    ],
    [{ kubernetesVersions: ["v1.33.4"] }, "spec.kubernetesVersions: is stored only"],
    [
      { upgrade: { external: { generateUpgradePlanExtension: "x" } } },
      "spec.upgrade: is stored only",
    ],
    [{ availabilityGates: [{ conditionType: "Up" }] }, "spec.availabilityGates: is stored only"],
    [
      {
        variables: [
          variable("a", { ...text, "x-kubernetes-validations": [{ rule: "self != 'x'" }] }),
        ],
      },
      `in variable "a": the rule "self != 'x'" is not enforced`,
    ],
  ])("is warned about %j", (changes, expected) => {
    expect(admission(classWith(changes)).warnings).toEqual([expect.stringContaining(expected)]);
  });
});

describe("a patch", () => {
  it.each([
    [{ ...add, path: "/metadata/labels" }, 'must start with "/spec/"'],
    [{ ...add, path: "/spec/a~b" }, "must be a JSON pointer"],
    [{ ...add, path: "/spec/list/1" }, "cannot name position 1"],
    [{ ...add, op: "replace", path: "/spec/list/0" }, "replace cannot name a position"],
    [{ op: "remove", path: "/spec/list/-" }, "remove cannot name a position"],
    [{ ...add, op: "remove" }, "remove takes no value"],
    [{ op: "add", path: add.path }, "needs exactly one of"],
    [{ ...add, valueFrom: { template: "1" } }, "needs exactly one of"],
    [from({ variable: "size" }), '"size" is not one of spec.variables'],
    [from({ variable: "builtin.cluster.nam" }), '"builtin.cluster.nam" is not a builtin'],
    [from({ template: "{{ shout 1 }}" }), "shout"],
  ])("is refused by name with %j", (operation, expected) => {
    const problems = problemsOf({ patches: [patch(ON_NETWORK, operation)] });
    expect(problems).toEqual([expect.stringContaining(expected)]);
    expect(problems[0]).toMatch(
      /^spec.patches\[0\].definitions\[0\].jsonPatches\[0\].*: in patch "tune": /,
    );
  });

  it.each([
    "replicas",
    "version",
    "machineTemplate/infrastructureRef/name",
    "machineTemplate/spec/infrastructureRef",
  ])("is refused for a control plane's %s, and for no other template's", (field) => {
    const operation = { ...add, path: `/spec/template/spec/${field}` };
    expect(problemsOf({ patches: [patch(ON_PLANE, operation)] })).toEqual([
      expect.stringMatching(/in patch "tune": .* follows the topology/),
    ]);
    expect(problemsOf({ patches: [patch({ ...ON_PLANE, ...MACHINE }, operation)] })).toEqual([]);
  });

  it.each([
    [{ ...NETWORK, matchResources: {} }, "selects nothing"],
    [{ ...ON_PLANE, ...BOOTSTRAP }, "has no KubeadmConfigTemplate"],
    [
      { ...ON_NETWORK, apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2" },
      "the selector must name AzureClusterTemplate (infrastructure.cluster.x-k8s.io/v1beta1)",
    ],
    [onWorkers(MACHINE, "gpu"), '"gpu" matches none of the classes'],
    [onWorkers(MACHINE, "linux*small"), 'may have one "*"'],
    [onWorkers(MACHINE, "*ux*"), 'may have one "*"'],
    [
      { ...MACHINE, matchResources: { machinePoolClass: { names: ["linux-small"] } } },
      "matches none",
    ],
  ])("is refused with a selector that would do nothing: %j", (selector, expected) => {
    expect(problemsOf({ patches: [patch(selector, add)] })).toEqual([
      expect.stringContaining(expected),
    ]);
  });
});
