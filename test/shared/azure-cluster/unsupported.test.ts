import { describe, expect, it } from "vitest";
import { validateCluster } from "../../../shared/azure-cluster/validate.ts";
import { formatProblem } from "../../../shared/objects/problem.ts";
import { defaulted, findings, metadata, network, node, subnets } from "./clusters.ts";

describe("fields that Slipway does not act on", () => {
  it.each<[string, object]>([
    ["vnet.peerings", network({ vnet: { peerings: [{ remoteVnetName: "hub" }] } })],
    ["subnets[0].privateEndpoints", subnets(node("a", { privateEndpoints: [{ name: "store" }] }))],
    ["bastionSpec.azureBastion", { bastionSpec: { azureBastion: {} } }],
    ["apiServerLB.type", network({ apiServerLB: { type: "Internal" } })],
  ])("refuses %s by name", (field, fields) => {
    const { problems } = validateCluster({ metadata, spec: defaulted(fields) });
    const refusals = problems.map(formatProblem).filter((text) => text.includes("not supported"));
    expect(refusals).toEqual([expect.stringContaining(`${field}: `)]);
  });

  it.each<[string, object]>([
    [
      "cloudProviderConfigOverrides",
      { cloudProviderConfigOverrides: { backOffs: { cloudProviderBackoffJitter: 1.5 } } },
    ],
    ["vnet.tags", network({ vnet: { tags: { a: "b" } } })],
    ["securityGroup.tags", subnets(node("a", { securityGroup: { tags: { a: "b" } } }))],
    ["privateDNSZone", network({ privateDNSZone: "None" })],
  ])("stores %s with a warning", (field, fields) => {
    expect(findings(fields)).toEqual({
      problems: [],
      warnings: [expect.stringContaining(`${field}: is stored only`)],
    });
  });
});
