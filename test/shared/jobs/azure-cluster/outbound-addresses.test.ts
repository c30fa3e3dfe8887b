import { describe, expect, it } from "vitest";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { pathOf } from "../../../support/api-client.ts";
import { World } from "../../../support/world.ts";
import { readCase } from "../../azure/reconcile/cases.ts";
import { applied } from "../../azure/reconcile/scenes.ts";
import { defaulted, network, subnets } from "./clusters.ts";

const { credentials, network: tern } = readCase("second-outbound-address-deletes-first");
const counted = (frontendIPsCount: number) =>
  mergePatch(tern, { spec: network({ nodeOutboundLB: { frontendIPsCount } }) }) as typeof tern;

it.each<[string, (world: World, count: number) => Promise<unknown>]>([
  ["apply", ({ api }, count) => api.apply(counted(count))],
  ["replace", ({ api }, count) => api.request("PUT", pathOf(tern), counted(count))],
])("keeps the first outbound address while others come and go by %s", async (_, edit) => {
  const world = new World();
  await applied(world, ...credentials, tern);
  const first = world.portal.find("pip-tern-node-outbound").properties.resourceGuid;

  for (const count of [2, 3, 1]) {
    await edit(world, count);
    await world.settle();

    expect(await world.api.isReady(tern)).toBe(true);
    expect(world.portal.find("pip-tern-node-outbound")?.properties.resourceGuid).toBe(first);
    expect(world.portal.names().filter((name) => name.includes("outbound"))).toContain(
      `pip-tern-node-outbound${count > 1 ? `-${count}` : ""}`,
    );
  }
  expect(world.writesSince().filter((write) => write.startsWith("DELETE"))).toEqual([
    "DELETE pip-tern-node-outbound-2",
    "DELETE pip-tern-node-outbound-3",
  ]);
});

describe.each(["nodeOutboundLB", "controlPlaneOutboundLB"] as const)("%s", (field) => {
  const count = (frontendIPsCount: number) => ({ frontendIPsCount });
  const list = (...frontendIPs: object[]) => ({ frontendIPs });
  const ip = (name: string) => ({ publicIP: { name } });

  it.each<[string, object, object, string[]]>([
    ["grows", count(1), count(3), ["ip", "ip-2", "ip-3"]],
    ["shrinks to one", count(2), count(1), ["ip-1"]],
    ["grows from several", count(2), count(3), ["ip-1", "ip-2", "ip-3"]],
    ["is renamed as it grows", count(1), { name: "out", ...count(2) }, ["ip", "ip-2"]],
    ["lists another", list({}), list({}, {}), ["ip", "ip-2"]],
    ["lists another in front", list({}), list(ip("mine"), {}), ["mine", "ip"]],
    [
      "names another in front",
      list({ name: "a" }),
      list({ name: "b" }, { name: "a" }),
      ["ip-1", "ip"],
    ],
    [
      "is reordered",
      list({ name: "a" }, { name: "b" }),
      list({ name: "b" }, { name: "a" }),
      ["ip-2", "ip-1"],
    ],
    ["loses its first", list({ name: "a" }, { name: "b" }), list({ name: "b" }), ["ip-2"]],
  ])("keeps its addresses when it %s", (_, first, then, expected) => {
    const before = defaulted(network({ [field]: first }));
    const edit = network({ [field]: then });

    for (const after of [defaulted(edit, before), defaulted(mergePatch(before, edit), before)]) {
      const { frontendIPs, frontendIPsCount } = after.networkSpec[field]!;
      const names = frontendIPs.map(({ publicIP }) => publicIP!.name.replace(/.*outbound/, "ip"));
      expect(names).toEqual(expected);
      expect(new Set(frontendIPs.map(({ name }) => name)).size).toBe(frontendIPsCount);
      expect(defaulted(edit, after)).toEqual(after);
    }
  });
});

it("keeps an unnamed node subnet's name and NAT gateway when another is listed before it", () => {
  const [old, added] = ["10.7.0.0/16", "10.8.0.0/16"].map((range) => ({
    role: "node",
    cidrBlocks: [range],
  }));
  const before = defaulted(subnets(old!));

  const after = defaulted(subnets(added!, old!), before);

  expect(after.networkSpec.subnets[1]).toEqual(before.networkSpec.subnets[0]);
  expect(after.networkSpec.subnets[0]?.name).toBe("demo-node-subnet-2");
});
