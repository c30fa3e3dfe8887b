import { describe, expect, it } from "vitest";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { schemaOf } from "../../../../shared/api/discovery/schemas.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { World } from "../../../support/world.ts";
import { shape } from "../../jobs/topology/pipeline/scenes.ts";

function objectOf(name: string, version: string, spec: object) {
  const { group } = kinds.find(({ kind }) => kind === name)!;
  const metadata = { name: "demo", namespace: "default" };
  return { apiVersion: `${group}/${version}`, kind: name, metadata, spec };
}

function warningsOn(object, stored?) {
  const admission = admit(kinds, object, stored);
  if (!admission.ok) throw new Error(admission.problems.map(formatProblem).join("\n"));
  expect(admission.object.spec).toMatchObject(object.spec);
  return admission.warnings.filter(({ path }) => path.length > 0).map(formatProblem);
}

const inTemplate = (spec: object) => ({ template: { spec } });
const faulty = objectOf(
  "AzureMachineTemplate",
  "v1beta1",
  inTemplate({ vmSzie: "Standard_D2s_v3", osDisk: { osType: "Linux", diskSizeGB: "lots" } }),
);

describe("a machine object with faulty fields", () => {
  it("is stored as written, with a warning for each", () => {
    expect(warningsOn(faulty)).toEqual([
      "spec.template.spec.osDisk.diskSizeGB: must be a number, not a string",
      'spec.template.spec.vmSzie: unknown field; did you mean "vmSize"?',
    ]);
  });

  it.each([
    ["AzureMachine", "v1beta1", { identity: "Mine" }, "spec.identity: must be"],
    ["KubeadmConfig", "v1beta1", { files: [{ path: "/a", permissions: 644 }] }, "in quotes"],
    ["KubeadmConfigTemplate", "v1beta2", inTemplate({ preKubeadmComands: [] }), "did you mean"],
    [
      "KubeadmConfig",
      "v1beta2",
      { joinConfiguration: { nodeRegistration: { kubeletExtraArgs: { v: "2" } } } },
      "kubeletExtraArgs: must be a list, not a map",
    ],
    ["KubeadmControlPlane", "v1beta1", { replicas: "three" }, "spec.replicas: must be a number"],
    ["KubeadmControlPlaneTemplate", "v1beta2", inTemplate({ rolout: {} }), '"rollout"?'],
    ["MachineDeployment", "v1beta2", { strategy: {} }, "spec.strategy: unknown field"],
    ["MachineSet", "v1beta1", { deletePolicy: "Eldest" }, "spec.deletePolicy: must be"],
    ["Machine", "v1beta2", { failureDomian: "1" }, '"failureDomain"?'],
    ["MachineHealthCheck", "v1beta1", { nodeStartupTimeout: 300 }, "must have a unit"],
    ["AzureClusterTemplate", "v1beta1", inTemplate({ loaction: "x" }), '"location"?'],
    [
      "AzureClusterTemplate",
      "v1beta1",
      inTemplate({ networkSpec: { subnets: [{ cidrBlocks: "10.0.0.0/24" }] } }),
      "subnets[0].cidrBlocks: must be a list",
    ],
  ])("of kind %s in %s is warned about", (kind, version, spec, warning) => {
    expect(warningsOn(objectOf(kind, version, spec))).toContainEqual(
      expect.stringContaining(warning),
    );
  });

  it("can still be edited and deleted", async () => {
    const { api } = new World();
    await api.apply(faulty);

    await api.patch(faulty, { spec: inTemplate({ failureDomain: "2" }) });

    expect((await api.get(faulty)).spec.template.spec).toEqual({
      ...faulty.spec.template.spec,
      failureDomain: "2",
    });
    await api.delete(faulty);
    expect(await api.get(faulty)).toBeUndefined();
  });
});

describe("no warning is given for", () => {
  it("the example's templates", () => {
    const templates = Object.values(shape()).filter(({ kind }) => kind.endsWith("Template"));

    expect(templates).toHaveLength(4);
    expect(templates.flatMap((template) => warningsOn(template))).toEqual([]);
  });

  it("what an AzureClusterTemplate leaves for patches to fill in", () => {
    const spec = inTemplate({ subscriptionID: "set-by-a-patch", identityRef: { name: "" } });

    expect(warningsOn(objectOf("AzureClusterTemplate", "v1beta1", spec))).toEqual([]);
  });

  it("an edit through another version, of fields that are not converted", () => {
    const spec = { initConfiguration: { timeouts: { discoverySeconds: 60 } } };
    const [older, newer] = ["v1beta1", "v1beta2"].map((v) => objectOf("KubeadmConfig", v, spec));

    expect(warningsOn(older, newer)).toEqual([]);
    expect(warningsOn(older)).toHaveLength(1);
  });
});

it("kubectl explain is given a machine kind's fields", () => {
  const { properties } = schemaOf(
    kinds.find(({ kind }) => kind === "AzureMachine")!,
    "v1beta1",
  );

  expect(properties.spec.properties.vmSize).toMatchObject({ type: "string" });
});
