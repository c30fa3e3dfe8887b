import { describe, expect, it } from "vitest";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { afterRun, defaulted, findings, network, node, subnets } from "./clusters.ts";

const stored = afterRun(defaulted(subnets(node("a"))));
const patched = (patch: Record<string, unknown>) =>
  findings(mergePatch(stored, patch), stored).problems;
const moved = subnets(node("a", { cidrBlocks: ["10.7.0.0/16"] }));

describe("editing an AzureCluster", () => {
  it.each<[string, Record<string, unknown>]>([
    [
      'spec.location: cannot change from "westeurope"; set it back, or create a new AzureCluster',
      { location: "eastus" },
    ],
    ["spec.resourceGroup", { resourceGroup: "other" }],
    ["spec.subscriptionID", { subscriptionID: "99999999-2222-3333-4444-555555555555" }],
    ["spec.azureEnvironment", { azureEnvironment: "AzureChinaCloud" }],
    [
      "spec.extendedLocation: cannot be added later",
      { extendedLocation: { name: "edge", type: "EdgeZone" } },
    ],
    ["controlPlaneEndpoint.port", { controlPlaneEndpoint: { port: 443 } }],
    ["vnet.name", network({ vnet: { name: "other" } })],
    ["vnet.resourceGroup", network({ vnet: { resourceGroup: "other" } })],
    ["apiServerLB.name", network({ apiServerLB: { name: "other" } })],
    ["apiServerLB.idleTimeoutInMinutes", network({ apiServerLB: { idleTimeoutInMinutes: 9 } })],
    ["apiServerLB.availabilityZones", network({ apiServerLB: { availabilityZones: [1] } })],
    [
      "publicIP.dnsName",
      network({ apiServerLB: { frontendIPs: [{ publicIP: { dnsName: "other.example" } }] } }),
    ],
    ['subnets[0].cidrBlocks: cannot change from ["10.1.0.0/16"]', moved],
    ["subnets[0].securityGroup.name", subnets(node("a", { securityGroup: { name: "other" } }))],
    ["subnets[0].routeTable.name", subnets(node("a", { routeTable: { name: "other" } }))],
    ["subnets[0].natGateway.name", subnets(node("a", { natGateway: { name: "other" } }))],
  ])("refuses a change to %s", (expected, patch) => {
    expect(patched(patch)).toEqual([expect.stringContaining(expected)]);
  });

  it.each<[string, Record<string, unknown>]>([
    ["tags", { additionalTags: { team: "a" } }],
    ["the identity", { identityRef: { name: "other" } }],
    ["the address space", network({ vnet: { cidrBlocks: ["10.0.0.0/8", "172.16.0.0/12"] } })],
    ["the list of subnets", subnets(node("b"), node("a"))],
    ["the spelling of the region", { location: "West Europe" }],
    ["whether there is a bastion, if there was none", { bastionSpec: { azureBastion: {} } }],
  ])("allows a change to %s", (_case, patch) => {
    expect(patched(patch)).toEqual([]);
  });

  it("allows a subnet's range to change in someone else's VNet", () => {
    expect(findings(moved, stored, false).problems).toEqual([]);
  });

  it("lets a bastion be removed, but not changed", () => {
    const before = defaulted({ bastionSpec: { azureBastion: {} } });
    const renamed = { bastionSpec: { azureBastion: { name: "other" } } };
    expect(findings({}, before).problems).toEqual([]);
    expect(findings(renamed, before).problems).toEqual([
      expect.stringContaining("azureBastion: cannot be changed; put it back as it was, or remove"),
    ]);
  });
});
