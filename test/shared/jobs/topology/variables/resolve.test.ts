import { describe, expect, it } from "vitest";
import { readClass } from "../../../../../shared/jobs/topology/class-kind.ts";
import { resolveVariables } from "../../../../../shared/jobs/topology/variables/resolve.ts";
import { accepted, classWith, clusterWith, deployments, variable } from "../schema/samples.ts";
import { readTopology } from "../../../../../shared/jobs/topology/schema/read-topology.ts";

const variables = [
  variable("region", { type: "string", pattern: "^[a-z]+$" }, true),
  variable("size", { type: "string", default: "small" }, true),
  variable("disk", {
    type: "object",
    properties: { gb: { type: "integer", default: 30 }, tier: { type: "string" } },
  }),
];
const values = (given: object) => Object.entries(given).map(([name, value]) => ({ name, value }));
const overrides = (given: object) => ({ variables: { overrides: values(given) } });
const resolve = (changes: object) =>
  resolveVariables(
    readClass(accepted(classWith({ variables }))),
    readTopology(accepted(clusterWith({ variables: values({ region: "west" }), ...changes })))!,
  );

function valuesSeen(changes: object) {
  const resolution = resolve(changes);
  if (!resolution.ok) throw new Error(resolution.problems.join("\n"));
  return resolution.variables;
}

describe("a cluster's variables", () => {
  it("take the class's defaults, which satisfy required, and leave optional ones unset", () => {
    expect(Object.fromEntries(valuesSeen({}).cluster)).toStrictEqual({
      region: "west",
      size: "small",
    });
  });

  it("give way to an override as a whole, for that part alone", () => {
    const seen = valuesSeen({
      variables: values({ region: "west", disk: { gb: 64, tier: "P10" } }),
      controlPlane: overrides({ size: "large" }),
      ...deployments(overrides({ disk: { tier: "P30" } }), {}),
    });
    const shared = { region: "west", size: "small", disk: { gb: 64, tier: "P10" } };
    expect(
      [seen.cluster, seen.controlPlane, ...seen.deployments.values()].map((each) =>
        Object.fromEntries(each),
      ),
    ).toEqual([
      shared,
      { ...shared, size: "large" },
      { ...shared, disk: { gb: 30, tier: "P30" } },
      shared,
    ]);
  });

  it.each([
    [{ variables: [] }, '"region": spec.topology.variables: is required; give it a value'],
    [
      { variables: [], ...deployments(overrides({ region: "east" })) },
      '"region": spec.topology.variables: is required; give it a value',
    ],
    [
      { variables: values({ region: "S3CRET" }) },
      '"region": spec.topology.variables[0].value: must match the pattern ^[a-z]+$',
    ],
    [
      { variables: values({ region: "west", sise: "x" }) },
      '"sise": spec.topology.variables[1].name: is not defined by the class',
    ],
    [
      deployments(overrides({ disk: { gb: "9" } })),
      '"disk": spec.topology.workers.machineDeployments[0].variables.overrides[0].value.gb: must be a whole number',
    ],
  ])("name the class, the variable and the path, but not the value, in %j", (changes, expected) => {
    expect(resolve(changes)).toEqual({
      ok: false,
      reason: "InvalidVariable",
      problems: [`ClusterClass team/base, variable ${expected}`],
    });
  });
});
