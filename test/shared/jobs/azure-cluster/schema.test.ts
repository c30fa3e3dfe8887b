import { describe, expect, it } from "vitest";
import { azureClusterSchema } from "../../../../shared/jobs/azure-cluster/schema.ts";
import { formatPath } from "../../../../shared/model/problem.ts";
import { defaulted, findings, network, node, required, subnets } from "./clusters.ts";

describe("the AzureCluster schema", () => {
  it("corrects spellings", () => {
    const rule = { name: "web", priority: 100, source: "*" };
    const write = (location: string, zones: unknown[], role: string, fields: object) =>
      defaulted({
        location,
        networkSpec: {
          apiServerLB: { availabilityZones: zones },
          subnets: [
            { name: "a", role, securityGroup: { securityRules: [{ ...rule, ...fields }] } },
          ],
        },
      });

    expect(
      write("West Europe", [1, 2], "Node", {
        protocol: "tcp",
        action: "DENY",
        destinationPorts: 22,
      }),
    ).toEqual(
      write("westeurope", ["1", "2"], "node", {
        protocol: "Tcp",
        action: "Deny",
        destinationPorts: "22",
      }),
    );
  });

  it("reads the empty values in an object exported from CAPZ as absent", () => {
    const unset = { routeTable: { name: "" }, natGateway: { name: "", ip: { name: "" } } };
    const exported = {
      bastionSpec: {},
      controlPlaneEndpoint: { host: "", port: 0 },
      networkSpec: {
        apiServerLB: { backendPool: {} },
        subnets: [{ name: "cp", role: "control-plane", ...unset }],
      },
    };
    expect(defaulted(exported)).toStrictEqual(
      defaulted(subnets({ name: "cp", role: "control-plane" })),
    );
    expect(findings(exported)).toEqual({ problems: [], warnings: [] });
  });

  it.each([
    [{ subscriptionID: undefined }, "spec.subscriptionID: is required"],
    [{ subscriptionID: "../other" }, "spec.subscriptionID: must be a GUID"],
    [{ location: "west/europe" }, "spec.location: must be an Azure region"],
    [
      { additionalTags: { cost: 12 } },
      "spec.additionalTags.cost: must be text, but YAML read it as a number; put the value in quotes",
    ],
    [{ additionalTags: { live: true } }, "as a boolean; put the value in quotes"],
    [{ identityRef: { kind: "Secret", name: "a" } }, "spec.identityRef.kind"],
    [
      subnets(node("a", { cidrBlocks: ["10.1.0.0/33"] })),
      'subnets[0].cidrBlocks[0]: "10.1.0.0/33" is not a CIDR block',
    ],
    [subnets(node("a", { cidrBlock: [] })), "cidrBlock"],
    [network({ apiServerLB: { sku: "Basic" } }), "apiServerLB.sku"],
    [network({ nodeOutboundLB: { frontendIPsCount: 17 } }), "nodeOutboundLB.frontendIPsCount"],
  ])("refuses %j", (fields, expected) => {
    const { error } = azureClusterSchema.safeParse({ spec: { ...required, ...fields } });
    const issues = error?.issues.map(
      ({ path, message }) => `${formatPath(path as string[])}: ${message}`,
    );
    expect(issues).toEqual([expect.stringContaining(expected)]);
  });
});
