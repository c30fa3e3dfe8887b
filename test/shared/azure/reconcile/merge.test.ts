import { describe, expect, it } from "vitest";
import { describeDifferences } from "../../../../shared/azure/reconcile/diff/difference.ts";
import { merge } from "../../../../shared/azure/reconcile/diff/merge.ts";
import { natGateway } from "../../../../shared/azure/types/nat-gateway.ts";
import { publicIp } from "../../../../shared/azure/types/public-ip.ts";
import { securityGroup } from "../../../../shared/azure/types/security-group.ts";
import { subnet } from "../../../../shared/azure/types/subnet.ts";
import { virtualNetwork } from "../../../../shared/azure/types/virtual-network.ts";

const has = (properties: Record<string, unknown>) => ({ properties });
const space = (...addressPrefixes: string[]) => has({ addressSpace: { addressPrefixes } });
const rule = (name: string, properties: object = {}) =>
  has({ securityRules: [{ name, properties }] });
const addresses = (...ids: string[]) => has({ publicIpAddresses: ids.map((id) => ({ id })) });
const dns = (domainNameLabel: string) => has({ dnsSettings: { domainNameLabel } });
const range = { addressPrefix: "10.0.0.0/16" };
const fresh = { applied: [], keepAddresses: false };

describe("a merge", () => {
  it.each([
    ["a region's display name", publicIp, { location: "westeurope" }, { location: "West Europe" }],
    ["reordered zones", publicIp, { zones: ["1", "2"] }, { zones: ["2", "1"] }],
    [
      "an added default",
      publicIp,
      { sku: { name: "Standard" } },
      { sku: { name: "Standard", tier: "Regional" } },
    ],
    ["a recased tag name", publicIp, { tags: { Name: "a" } }, { tags: { NAME: "a" } }],
    ["a recased id", natGateway, addresses("/a/b"), addresses("/A/B")],
    [
      "a recased rule",
      securityGroup,
      rule("a", { protocol: "Tcp" }),
      rule("A", { protocol: "TCP" }),
    ],
    [
      "an empty list",
      securityGroup,
      rule("a", { sourcePortRanges: null }),
      rule("a", { sourcePortRanges: [] }),
    ],
    [
      "reordered ranges",
      virtualNetwork,
      space("10.0.0.0/8", "fd00::/48"),
      space("FD00:0::/48", "10.0.0.0/8"),
    ],
    ["a range in a list", subnet, has(range), has({ addressPrefixes: ["10.0.0.0/16"] })],
  ])("sees no difference in %s", (_, type, desired, actual) => {
    expect(merge({ ...fresh, type, desired, actual })).toMatchObject({
      body: actual,
      changes: [],
      unfixable: [],
    });
  });

  it.each([
    ["tags/team", publicIp, {}, { tags: { Team: "net" } }, "tags[Team]"],
    ["securityrules/a", securityGroup, has({ securityRules: [] }), rule("A"), "securityRules[A]"],
    [
      "natgateway//n",
      subnet,
      has(range),
      has({ ...range, natGateway: { id: "/N" } }),
      "natGateway",
    ],
    ["dnssettings/a", publicIp, has({}), dns("a"), "dnsSettings"],
  ])("removes %s only if we added it", (part, type, desired, actual, field) => {
    const input = { ...fresh, type, desired, actual };

    expect(merge(input).body).toEqual(actual);
    expect(describeDifferences(merge({ ...input, applied: [part] }).changes)).toBe(
      `${field} not wanted`,
    );
  });

  it.each([
    ["location", { location: "westeurope" }, { location: "eastus" }],
    ["sku.name", { sku: { name: "Standard" } }, { sku: { name: "Basic" } }],
    ["zones", { zones: ["1"] }, {}],
    [
      "publicIPAddressVersion",
      has({ publicIPAddressVersion: "IPv4" }),
      has({ publicIPAddressVersion: "IPv6" }),
    ],
  ])("reports another %s, and leaves it", (field, desired, actual) => {
    const { body, unfixable } = merge({ ...fresh, type: publicIp, desired, actual });

    expect(body).toEqual(actual);
    expect(unfixable).toMatchObject([{ field }]);
  });

  it.each([
    ["a VNet's ranges", virtualNetwork, space("10.0.0.0/8"), space("10.0.0.0/16")],
    ["a subnet's range", subnet, has(range), has({ addressPrefix: "10.0.0.0/24" })],
    ["a DNS name", publicIp, dns("a"), dns("b")],
    ["a NAT gateway's addresses", natGateway, addresses("/a"), addresses("/b")],
  ])("changes %s unless addresses are to be kept", (_, type, desired, actual) => {
    const input = { ...fresh, type, desired, actual };

    expect(merge(input).changes).toHaveLength(1);
    expect(merge({ ...input, keepAddresses: true })).toMatchObject({
      body: actual,
      changes: [],
      keptAddress: true,
    });
  });
});
