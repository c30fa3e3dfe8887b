import { expect, it } from "vitest";
import { LAST_APPLIED } from "../../shared/model/admission/three-way.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { CORP_NAT, rulesIn } from "../shared/jobs/azure-cluster/corp.ts";
import { networkId } from "../support/manifests.ts";
import { network, RELEASE_1 } from "./fixture.ts";
import { Upgrade } from "./upgrade.ts";

const ACCEPT = "slipway.dev/accept-corrections";

const PENDING = {
  "borrowed-vnet": "borrowed-vnet",
  "gateway-id": "borrowed-vnet,resource-ids",
  "outbound-rule": "default-rules",
};

it.each([
  ["data folder", () => Upgrade.ofDataFolder(RELEASE_1)],
  ["export", () => Upgrade.ofExport(RELEASE_1)],
])(
  "reports the corrections to release 1's %s, and makes each once it is accepted",
  async (_, open) => {
    const upgrade = await open();
    const { world } = upgrade;
    const { api, portal } = world;
    await world.pass(11 * MINUTE);

    for (const [name, corrections] of Object.entries(PENDING)) {
      const advice = expect.stringContaining(`${ACCEPT}: "${corrections}"`);
      expect(await api.isReady(network(name))).toBe(true);
      expect(await api.condition(network(name), "InSync")).toMatchObject({
        status: "False",
        message: advice,
      });
      const { annotations } = upgrade.recorded("AzureCluster", name).metadata;
      const plan = await api.plan(JSON.parse(annotations[LAST_APPLIED]));
      expect(plan.resources.filter(({ action }) => action !== "leave")).toEqual([]);
      expect(plan.warnings).toContainEqual(advice);
    }
    expect(await api.condition(network("finished"), "InSync")).toBeUndefined();

    const { subnets } = (await api.get(network("borrowed-vnet"))).spec.networkSpec;
    subnets[0].serviceEndpoints = [{ service: "Microsoft.Storage", locations: ["*"] }];
    const edit = () => api.patch(network("borrowed-vnet"), { spec: { networkSpec: { subnets } } });
    expect(await upgrade.writesAfter(edit)).toEqual(["PUT guarded"]);
    expect(portal.find("guarded").properties.networkSecurityGroup).toBeUndefined();

    const accept = (name: string, value: string | null) =>
      upgrade.writesAfter(() => api.annotate(network(name), { [ACCEPT]: value }));
    expect(await accept("borrowed-vnet", "borrowed-vnet")).toEqual([
      "PUT guard",
      "PUT borrowed-vnet-routetable",
      "PUT guarded",
    ]);
    expect(await accept("outbound-rule", "default-rules")).toEqual([
      "PUT outbound-rule-controlplane-nsg",
    ]);
    expect(await accept("gateway-id", "resource-ids")).toEqual([
      "PUT translated",
      "DELETE corp-nat",
      "DELETE pip-corp-nat",
    ]);
    expect(rulesIn(world, "guard")).toContain("no-mail");
    expect(rulesIn(world, "outbound-rule-controlplane-nsg")).toContain("allow_apiserver");
    expect(portal.find("translated").properties.natGateway.id).toBe(CORP_NAT);
    expect(await api.condition(network("borrowed-vnet"), "InSync")).toBeUndefined();

    expect(await accept("borrowed-vnet", null)).toEqual([]);
    expect(await accept("gateway-id", null)).toEqual([]);
  },
);

it("withholds a gateway whose id release 1 dropped for want of a name", async () => {
  const upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  const { api } = upgrade.world;
  await upgrade.world.pass(11 * MINUTE);
  const finished = network("finished");
  const { subnets } = (await api.get(finished)).spec.networkSpec;
  subnets.find(({ role }) => role === "control-plane").natGateway = { id: CORP_NAT };

  const edit = () => api.patch(finished, { spec: { networkSpec: { subnets } } });
  expect(await upgrade.writesAfter(edit)).toEqual([]);
  expect((await api.condition(finished, "InSync"))?.message).toContain('"resource-ids"');
});

it("lets the user take back a correction that could not be made", async () => {
  const upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  const { api, portal } = upgrade.world;
  await portal.delete(CORP_NAT);
  const accept = (value: string | null) =>
    upgrade.writesAfter(() => api.annotate(network("gateway-id"), { [ACCEPT]: value }));

  await accept("resource-ids");
  expect(await api.condition(network("gateway-id"))).toMatchObject({ reason: "NotFound" });
  await accept(null);
  expect(await api.isReady(network("gateway-id"))).toBe(true);
});

it("stops trying an attachment that Azure refuses once its correction is taken back", async () => {
  const { world } = await Upgrade.ofDataFolder(RELEASE_1);
  const { api, portal } = world;
  const finished = network("finished");
  const id = networkId("corp", "natGateways/far-away");
  await portal.put(id, { location: "eastus", sku: { name: "Standard" }, properties: {} });
  const { subnets } = (await api.get(finished)).spec.networkSpec;
  subnets.find(({ role }) => role === "control-plane").natGateway = { id };
  const metadata = { annotations: { [ACCEPT]: "resource-ids" } };

  await api.patch(finished, { metadata, spec: { networkSpec: { subnets } } });
  await world.pass(MINUTE);
  expect((await api.condition(finished))?.message).toContain("InvalidResourceReference");

  await api.annotate(finished, { [ACCEPT]: null });
  await world.pass(MINUTE);
  expect(await api.isReady(finished)).toBe(true);
  expect(await api.condition(finished, "InSync")).toMatchObject({ reason: "CorrectionsPending" });
});
