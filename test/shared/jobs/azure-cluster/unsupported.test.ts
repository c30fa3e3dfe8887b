import { describe, expect, it } from "vitest";
import { findings, network, node, subnets } from "./clusters.ts";

describe("fields that Slipway does not act on", () => {
  it.each<[string, object]>([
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
