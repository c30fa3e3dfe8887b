import fc from "fast-check";
import { expect, it } from "vitest";
import { isWrite } from "../../shared/model/preview.ts";
import { azureCluster, groupId, networkId } from "../support/manifests.ts";
import { World } from "../support/world.ts";

const { SLIPWAY_PLANS = "40", SLIPWAY_SEED = "1" } = process.env;
const STORAGE = `${groupId("hub")}/providers/Microsoft.Storage/storageAccounts/data`;
const VERBS = { create: "write", change: "write", delete: "delete", leave: "" };

/** What cannot change once the cluster exists. */
const foundation = fc.record({
  home: fc.constantFrom("own", "own", "hub"),
  internal: fc.boolean(),
  dualStack: fc.boolean(),
  location: fc.constantFrom("westeurope", "westus"),
});

const edit = fc.record({
  tags: fc.dictionary(fc.constantFrom("a", "b"), fc.constantFrom("1", "2")),
  ports: fc.subarray([80, 443]),
  pools: fc.subarray([2, 3]),
  services: fc.subarray(["Microsoft.Storage", "Microsoft.Sql"]),
  extraRange: fc.boolean(),
  apiPorts: fc.subarray([9345]),
  outboundAddresses: fc.constantFrom(undefined, 1, 2),
  peering: fc.constantFrom(undefined, false, true),
  privateEndpoint: fc.boolean(),
  wantsBastion: fc.constantFrom(false, false, true),
  /** Done by hand before the plan, where the resource exists. */
  drift: fc.constantFrom(undefined, "demo-public-lb", "demo-internal-lb", "nat", "demo-node-nsg"),
});

type Value<A> = A extends fc.Arbitrary<infer T> ? T : never;

function manifestOf(base: Value<typeof foundation>, wish: Value<typeof edit>, bastion: boolean) {
  const v6 = (range: string) => (base.dualStack && base.home === "own" ? [range] : []);
  const rule = (port: number) => ({
    name: `port-${port}`,
    protocol: "Tcp",
    priority: 1000 + port,
    source: "*",
    destinationPorts: String(port),
  });
  const connection = { name: "blob", privateLinkServiceID: STORAGE, groupIDs: ["blob"] };
  const nodes = {
    name: "nodes",
    role: "node",
    cidrBlocks: ["10.1.0.0/16", ...v6("fd00:0:0:1::/64")],
    natGateway: { name: "nat" },
    securityGroup: { securityRules: wish.ports.map(rule) },
    serviceEndpoints: wish.services.map((service) => ({ service, locations: [base.location] })),
    privateEndpoints: wish.privateEndpoint
      ? [{ name: "data", privateLinkServiceConnections: [connection] }]
      : [],
  };
  const pools = wish.pools.map((n) => ({
    name: `pool-${n}`,
    role: "node",
    cidrBlocks: [`10.${n}.0.0/16`],
  }));
  const peering = {
    resourceGroup: "hub",
    remoteVnetName: "far-vnet",
    forwardPeeringProperties: { allowForwardedTraffic: wish.peering },
  };
  const vnet = {
    ...(base.home === "hub" && { name: "hub-vnet", resourceGroup: "hub" }),
    cidrBlocks: ["10.0.0.0/8", ...v6("fd00::/48"), ...(wish.extraRange ? ["172.16.0.0/16"] : [])],
    peerings: wish.peering === undefined ? [] : [peering],
  };
  return azureCluster("demo", {
    location: base.location,
    additionalTags: wish.tags,
    bastionSpec: bastion ? { azureBastion: {} } : undefined,
    networkSpec: {
      vnet,
      subnets: [{ name: "masters", role: "control-plane" }, nodes, ...pools],
      apiServerLB: { type: base.internal ? "Internal" : "Public" },
      nodeOutboundLB: wish.outboundAddresses && { frontendIPsCount: wish.outboundAddresses },
      additionalAPIServerLBPorts: wish.apiPorts.map((port) => ({ name: `port-${port}`, port })),
    },
  });
}

async function neighbourhood(location: string) {
  const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "100000h" });
  const vnet = (name: string, range: string, subnets: object[]) =>
    world.portal.put(networkId("hub", `virtualNetworks/${name}`), {
      location,
      properties: { addressSpace: { addressPrefixes: [range] }, subnets },
    });
  await world.portal.put(groupId("hub"), { location });
  await world.portal.put(STORAGE, { location });
  await vnet("far-vnet", "192.168.0.0/16", []);
  await vnet("hub-vnet", "10.0.0.0/8", [
    { name: "masters", properties: { addressPrefix: "10.0.0.0/16" } },
  ]);
  return world;
}

it(
  "names exactly the resources that apply then writes, and is empty afterwards",
  { timeout: 600_000 },
  () => {
    const edits = fc.array(edit, { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(foundation, edits, async (base, wishes) => {
      const world = await neighbourhood(base.location);
      let bastion = false;
      for (const wish of wishes) {
        bastion ||= wish.wantsBastion;
        const manifest = manifestOf(base, wish, bastion);
        if (wish.drift && world.portal.find(wish.drift)) {
          await world.portal.edit(wish.drift, (body) => (body.tags = {}));
        }
        const mark = world.requestsSince().length;

        const plan = await world.api.plan(manifest);
        expect(world.writesSince(mark)).toEqual([]);
        await world.api.apply(manifest);
        await world.api.reconcile(manifest);
        await world.settle();

        const named = plan.resources
          .filter(isWrite)
          .map(({ action, id }) => `${VERBS[action]} ${id}`);
        const written = world
          .requestsSince(mark)
          .filter(({ method }) => method !== "GET")
          .map(({ method, path }) => `${method === "DELETE" ? "delete" : "write"} ${path}`);
        expect(await world.api.condition(manifest)).toMatchObject({ reason: "Succeeded" });
        expect(new Set(written)).toEqual(new Set(named));
        expect((await world.api.plan(manifest)).resources.filter(isWrite)).toEqual([]);
      }
    });
    const options = {
      numRuns: Number(SLIPWAY_PLANS),
      seed: Number(SLIPWAY_SEED),
      endOnFailure: true,
    };
    return fc.assert(property, options);
  },
);
