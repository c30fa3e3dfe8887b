import { expect, it } from "vitest";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { patchSpec, readCase } from "../../azure/reconcile/cases.ts";
import { applied } from "../../azure/reconcile/scenes.ts";
import { built, infra, infrastructure, SHOOT, WITH_NAT, WORKERS, ZONES } from "./shoots.ts";

const GATEWAY = `${SHOOT}-nat-gateway`;
const inZone = (zone: number) => ({ ...WORKERS, natGateway: { enabled: true, zone } });
const zonesOf = ({ portal }: World, gateway: string) =>
  [gateway, `${gateway}-ip`].map((name) => portal.find(name)?.zones);

it("moves workers with a gateway to zones, keeping the subnet, and is not ready in between", async () => {
  const { credentials, network: tern } = readCase("gardener-zones-with-gateway");
  const networks = { workers: null, natGateway: null, ...ZONES };
  const moved = mergePatch(tern, { spec: { providerConfig: { networks } } }) as typeof tern;
  const world = new World();
  await applied(world, ...credentials, tern);
  const mark = world.requestsSince().length;

  await world.api.apply(moved);
  await world.until(() => world.api.isReady(tern));

  const gateway = "shoot--t--tern-nat-gateway";
  expect(zonesOf(world, gateway)).toEqual([["1"], ["1"]]);
  expect(zonesOf(world, `${gateway}-z2`)).toEqual([["2"], ["2"]]);
  const { natGateway } = world.portal.find("shoot--t--tern-nodes").properties;
  expect(natGateway.id).toBe(world.portal.find(gateway).id);
  const deletions = world.writesSince(mark).filter((write) => write.startsWith("DELETE"));
  expect(deletions).toEqual([`DELETE ${gateway}`, `DELETE ${gateway}-ip`]);
  expect((await world.api.get(tern)).status.egressCIDRs).toHaveLength(2);
  expect(await world.api.condition(tern, "InSync")).toBeUndefined();
});

it("replaces a gateway under running machines, but not with one whose address is missing", async () => {
  const world = await built(inZone(1));
  const { id } = world.portal.find(`${SHOOT}-nodes`);
  await world.portal.put(networkId(SHOOT, "networkInterfaces/worker"), {
    location: world.portal.find(GATEWAY).location,
    properties: { ipConfigurations: [{ name: "primary", properties: { subnet: { id } } }] },
  });
  const ipAddresses = [{ name: "mistyped", resourceGroup: SHOOT, zone: 2 }];
  const natGateway = { enabled: true, zone: 2, ipAddresses };

  await world.api.apply(infrastructure({ ...WORKERS, natGateway }));
  await world.pass(2 * MINUTE);
  expect(world.portal.find(id).properties.natGateway).toBeDefined();

  await world.api.apply(infrastructure(inZone(2)));
  await world.until(() => world.api.isReady(infra));
  expect(zonesOf(world, GATEWAY)).toEqual([["2"], ["2"]]);
});

it("says beforehand that a gateway in another zone is replaced", async () => {
  const world = await built(WITH_NAT);

  const plan = JSON.stringify(await world.api.plan(infrastructure(inZone(2))));
  const { warnings } = await patchSpec(world, infra, { providerConfig: { networks: inZone(2) } });
  await world.settle();

  expect(plan).toContain('"action":"delete","type":"Microsoft.Network/natGateways"');
  expect(plan).toContain(`${GATEWAY}: it would be deleted and made again`);
  expect(warnings.join()).toContain("its address changes");
  expect(zonesOf(world, GATEWAY)).toEqual([["2"], ["2"]]);
});

it("replaces a gateway that is enabled in another zone before it has gone", async () => {
  const world = await built(inZone(1));
  await world.api.apply(infrastructure(WORKERS));
  await world.until(() => world.writesSince().includes(`DELETE ${GATEWAY}`));

  await applied(world, infrastructure(inZone(2)));

  expect(zonesOf(world, GATEWAY)).toEqual([["2"], ["2"]]);
});

it("leaves an adopted gateway in its zone, also when the spec is brought into line", async () => {
  const world = await built(inZone(1));
  await world.api.annotate(infra, { "slipway.dev/deletion-policy": "orphan" });
  await world.api.delete(infra);
  await world.settle();

  expect(await applied(world, infrastructure(WITH_NAT))).toEqual([]);
  expect(await applied(world, infrastructure(inZone(1)))).toEqual([]);
});
