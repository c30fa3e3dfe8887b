import { expect, it } from "vitest";
import { World } from "../../../../support/world.ts";
import { applied, clusterOf, made, provisioned, reconciledCondition, shape } from "./scenes.ts";

const CONDITION = "MachineFieldsValid";

function withFaultyPatch() {
  const parts = shape();
  const { apiVersion, kind } = parts.AzureMachineTemplate;
  const matchResources = { machineDeploymentClass: { names: ["worker"] } };
  const jsonPatches = [
    { op: "add", path: "/spec/template/spec/vmSzie", value: "Standard_D4s_v3" },
    { op: "add", path: "/spec/template/spec/osDisk/diskSizeGB", value: "lots" },
  ];
  parts.ClusterClass.spec.patches.push({
    name: "bigger",
    definitions: [{ selector: { apiVersion, kind, matchResources }, jsonPatches }],
  });
  return parts;
}

const place = `in the AzureMachineTemplate made from template "${shape().AzureMachineTemplate.metadata.name}", spec.template.spec`;
const WARNINGS = [
  `${place}.osDisk.diskSizeGB: must be a number, not a string (see patch "bigger")`,
  `${place}.vmSzie: unknown field; did you mean "vmSize"? (see patch "bigger")`,
];

it("a plan names each faulty field that a patch would make", async () => {
  const { warnings } = await new World().api.plan(...Object.values(withFaultyPatch()), clusterOf());

  expect(warnings.filter((warning) => warning.includes("made from"))).toEqual(
    WARNINGS.map((warning) => `Cluster default/demo: ${warning}`),
  );
});

it("the Cluster names them until the patch is mended, and is held up by none", async () => {
  const world = await provisioned(clusterOf(), withFaultyPatch());

  expect(await world.api.condition(clusterOf(), CONDITION)).toMatchObject({
    status: "False",
    severity: "Warning",
    message: WARNINGS.join("; "),
  });
  expect(await reconciledCondition(world)).toMatchObject({ status: "True" });
  expect(JSON.stringify(await made(world))).toContain('"vmSzie":"Standard_D4s_v3"');

  await applied(world, shape().ClusterClass);

  expect(await world.api.condition(clusterOf(), CONDITION)).toBeUndefined();
});
