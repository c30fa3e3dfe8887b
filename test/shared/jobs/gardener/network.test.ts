import { describe, expect, it } from "vitest";
import { readManifests } from "../../../../cli/manifests/read.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import { groupId, networkId } from "../../../support/manifests.ts";
import { referenceData } from "../../../support/reference-data.ts";
import { World } from "../../../support/world.ts";
import {
  built,
  credentials,
  HUB,
  IN_HUB,
  infra,
  infrastructure,
  installation,
  location,
  PROVIDER,
  SHOOT,
  statusIn,
  WITH_NAT,
  WORKERS,
  writesOf,
  ZONES,
} from "./shoots.ts";

const NODES = `${SHOOT}-nodes`;
const NAT = `${SHOOT}-nat-gateway`;
const natId = (name: string) => networkId(SHOOT, `natGateways/${name}`);
const standard = { location, sku: { name: "Standard" } };
const change = (world: World, networks: object) =>
  writesOf(world, () => world.api.apply(infrastructure(networks)));
const remove = (world: World) => writesOf(world, () => world.api.delete(infra));

describe("an Infrastructure", () => {
  it("builds one subnet under Gardener's names, as planned, and deletes it all", async () => {
    const world = await installation();
    const manifest = infrastructure({ ...WITH_NAT, serviceEndpoints: ["Microsoft.Storage"] });
    const plan = await world.api.plan(manifest);
    const writes = await writesOf(world, () => world.api.apply(manifest));

    const names = [SHOOT, SHOOT, NAT, `${NAT}-ip`, NODES, `${SHOOT}-workers`, "worker_route_table"];
    expect(writes.toSorted()).toEqual(names.map((name) => `PUT ${name}`));
    expect(plan.resources.map(({ name }) => name).sort()).toEqual(names);
    const ip = world.portal.find(`${NAT}-ip`);
    expect(ip.tags).toEqual({ "managed-by-gardener": "true", "gardener-shoot-name": SHOOT });
    expect(world.portal.find(NODES).properties).toMatchObject({
      addressPrefix: WORKERS.workers,
      natGateway: { id: natId(NAT) },
      serviceEndpoints: [{ service: "Microsoft.Storage" }],
    });
    const status = await statusIn(world);
    expect(status.providerStatus).toEqual({
      apiVersion: PROVIDER,
      kind: "InfrastructureStatus",
      resourceGroup: { name: SHOOT },
      networks: {
        vnet: { name: SHOOT },
        subnets: [{ name: NODES, purpose: "nodes", migrated: false, natGatewayId: natId(NAT) }],
        layout: "SingleSubnet",
        outboundAccessType: "NATGateway",
      },
      routeTables: [{ purpose: "nodes", name: "worker_route_table" }],
      securityGroups: [{ purpose: "nodes", name: `${SHOOT}-workers` }],
      zoned: true,
    });
    expect(status.state.managedItems).toHaveLength(names.length);
    expect(status.egressCIDRs).toEqual([`${ip.properties.ipAddress}/32`]);
    expect(status.lastOperation).toMatchObject({
      type: "Create",
      state: "Succeeded",
      progress: 100,
    });

    await remove(world);
    expect(world.portal.names()).toEqual(HUB);
    expect(await world.api.get(infra)).toBeUndefined();
  });

  it("writes neither to Azure nor to the object at a resync", async () => {
    const world = await built(ZONES);
    const before = await world.api.get(infra);
    expect(await writesOf(world, () => world.pass(HOUR))).toEqual([]);
    expect(await world.api.get(infra)).toEqual(before);
  });

  it("gives each zone its own subnet and gateway", async () => {
    const world = await built(ZONES);
    const { providerStatus, egressCIDRs } = await statusIn(world);
    expect(providerStatus.networks).toMatchObject({
      layout: "MultipleSubnet",
      subnets: ["1", "2"].map((zone) => ({
        name: `${NODES}-z${zone}`,
        zone,
        natGatewayId: natId(`${NAT}-z${zone}`),
      })),
    });
    expect(world.portal.find(`${NAT}-z2-ip`).zones).toEqual(["2"]);
    expect(new Set(egressCIDRs).size).toBe(2);
  });

  it("keeps the subnet when workers become zones, and through later edits", async () => {
    const world = await built({ ...WORKERS, natGateway: { enabled: true, zone: 1 } });
    const writes = await change(world, ZONES);
    expect(writes.toSorted()).toEqual(
      [SHOOT, `${NAT}-z2`, `${NAT}-z2-ip`, `${NODES}-z2`].map((name) => `PUT ${name}`),
    );
    expect(await change(world, ZONES)).toEqual([]);
    const [first] = (await statusIn(world)).providerStatus.networks.subnets;
    expect(first).toMatchObject({ name: NODES, zone: "1", migrated: true });
  });

  it("swaps its own address for a supplied one, which outlives it", async () => {
    const natGateway = { enabled: true, zone: 1 };
    const world = await built({ ...WORKERS, natGateway });
    await world.portal.put(networkId("hub", "publicIPAddresses/fixed"), {
      ...standard,
      zones: ["1"],
      properties: { publicIPAllocationMethod: "Static" },
    });
    const ipAddresses = [{ name: "fixed", resourceGroup: "hub", zone: 1 }];
    const writes = await change(world, { ...WORKERS, natGateway: { ...natGateway, ipAddresses } });

    expect(writes).toEqual([`PUT ${NAT}`, `DELETE ${NAT}-ip`]);
    const { ipAddress } = world.portal.find("fixed").properties;
    expect((await statusIn(world)).egressCIDRs).toEqual([`${ipAddress}/32`]);
    await remove(world);
    expect(world.portal.names()).toEqual(["fixed", ...HUB]);
  });

  it("makes a StandardV2 gateway with an address to match, and removes both when disabled", async () => {
    const world = await built({ ...WORKERS, natGateway: { enabled: true, sku: "StandardV2" } });
    expect(world.portal.find(`${NAT}-ip`).sku.name).toBe("StandardV2");
    expect(await change(world, WORKERS)).toEqual([
      `PUT ${NODES}`,
      `DELETE ${NAT}`,
      `DELETE ${NAT}-ip`,
    ]);
    const status = await statusIn(world);
    expect(status.egressCIDRs).toBeUndefined();
    expect(status.providerStatus.networks.outboundAccessType).toBe("LoadBalancer");
  });

  it("turns DDoS protection on and off", async () => {
    const id = networkId("hub", "ddosProtectionPlans/shield");
    const world = await built({ ...WORKERS, vnet: { ddosProtectionPlanID: id } });
    const vnet = () => world.portal.find(networkId(SHOOT, `virtualNetworks/${SHOOT}`)).properties;
    expect(vnet()).toMatchObject({ enableDdosProtection: true, ddosProtectionPlan: { id } });
    await change(world, WORKERS);
    expect([vnet().enableDdosProtection, vnet().ddosProtectionPlan]).toEqual([false, undefined]);
  });

  it("puts its subnet in an existing VNet, and takes only that out again", async () => {
    const world = await built(IN_HUB);
    expect((await statusIn(world)).providerStatus.networks.vnet).toEqual(IN_HUB.vnet);
    expect(world.portal.find(NODES).properties.routeTable.id).toMatch(/worker_route_table$/);
    await remove(world);
    expect(world.portal.names()).toEqual(HUB);
  });

  it("does not pass off someone else's subnet of the same name as its own", async () => {
    const world = await installation();
    await world.portal.put(networkId("hub", `virtualNetworks/hub-vnet/subnets/${NODES}`), {
      properties: { addressPrefix: "10.250.128.0/24" },
    });
    expect(await change(world, IN_HUB)).not.toContain(`PUT ${NODES}`);
    expect(await world.api.condition(infra)).toMatchObject({ status: "False", reason: "NotOwned" });
    await remove(world);
    expect(world.portal.names()).toEqual([...HUB, NODES]);
  });

  it.each(["hub", SHOOT])("leaves a gateway in group %s that someone attached", async (group) => {
    const world = await built();
    const id = networkId(group, "natGateways/theirs");
    await world.portal.put(id, standard);
    await world.portal.edit(NODES, (subnet) => (subnet.properties.natGateway = { id }));

    await change(world, { ...WORKERS, serviceEndpoints: ["Microsoft.Sql"] });
    expect(world.portal.find(NODES).properties).toMatchObject({
      natGateway: { id },
      serviceEndpoints: [{ service: "Microsoft.Sql" }],
    });
    await remove(world);
    expect(world.portal.names()).toEqual([...new Set([...HUB, group, "theirs"])]);
    expect(await world.api.get(infra)).toBeUndefined();
  });

  it("repairs drift as soon as Azure reports it", async () => {
    const world = await installation({ SLIPWAY_RESYNC_INTERVAL: "100000h" });
    await change(world, WORKERS);
    world.subscribeToEvents();
    await world.portal.edit(NODES, (subnet) => delete subnet.properties.routeTable);
    await world.settle();
    expect(world.portal.find(NODES).properties.routeTable.id).toMatch(/worker_route_table$/);
    expect((await world.api.events(infra)).map(({ reason }) => reason)).toContain("DriftRepaired");
  });

  it("waits for the machines' identity, and then reports its client id", async () => {
    const world = await installation();
    const identity = { name: "nodes", resourceGroup: "hub", acrAccess: true };
    await world.api.apply(infrastructure(WORKERS, { identity }));
    await world.pass(MINUTE);
    expect((await statusIn(world)).lastError.description).toContain(
      "identity nodes does not exist",
    );

    const id = `${groupId("hub")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes`;
    await world.portal.put(id, { location });
    await world.until(() => world.api.isReady(infra));
    const { providerStatus, lastError } = await statusIn(world);
    const clientID = world.portal.find(id).properties.clientId;
    expect(clientID).toMatch(/^[\da-f-]{36}$/);
    expect([providerStatus.identity, lastError]).toEqual([
      { id, clientID, acrAccess: true },
      undefined,
    ]);
  });

  it("holds its Secret until the network has gone", async () => {
    const world = await built();
    await writesOf(world, () => world.api.delete(credentials()));
    expect(await world.api.get(credentials())).toBeDefined();
    await remove(world);
    expect(world.portal.names()).toEqual(HUB);
    expect(await world.api.get(credentials())).toBeUndefined();
  });

  it("takes Gardener's own example, and names the keys that its Secret lacks", async (context) => {
    const files = [referenceData(context, "manifests", "clusters", "gardener-infrastructure.yaml")];
    const { entries } = await readManifests({ files, envFiles: [], environment: {} });
    const manifests = entries.map(({ value }) => value as Manifest);
    const [, secret, , example] = manifests;
    const world = new World();
    await writesOf(world, () => world.api.apply(...manifests));
    expect((await world.api.condition(example!))?.message).toContain(
      "lacks subscriptionID, tenantID, clientID, clientSecret",
    );

    await writesOf(world, () => world.api.patch(secret!, { stringData: credentials().stringData }));
    expect(await world.api.isReady(example!)).toBe(true);
  });
});
