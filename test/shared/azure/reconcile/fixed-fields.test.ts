import { describe, expect, it } from "vitest";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { azureCluster, cluster, networkId } from "../../../support/manifests.ts";
import type { Effect } from "../../../support/worker.ts";
import { World } from "../../../support/world.ts";
import { infra, infrastructure, installation, IN_HUB, SHOOT } from "../../jobs/gardener/shoots.ts";
import { patchSpec, readCase } from "./cases.ts";
import { addGroup, applied, built, deleted, demo, location } from "./scenes.ts";

const withSpec = <T extends object>(object: T, spec: object) => mergePatch(object, { spec }) as T;
const network = (networkSpec: object) => ({ networkSpec });
const api = (apiServerLB: object) => network({ apiServerLB });
const nodes = (fields: object) => network({ subnets: [{ name: "a", role: "node", ...fields }] });
const isWriteOf = (name: string) => (effect: Effect) =>
  effect.target === "arm" && effect.writes && effect.label.split("?")[0]!.endsWith(`/${name}`);

/** Holds the first such call back while `edit` is made, and lets the world come to rest. */
async function editedBefore<T>(
  world: World,
  isDue: (effect: Effect) => boolean,
  edit: () => Promise<T>,
) {
  let answer: Promise<T> | undefined;
  world.intercept = async (effect, proceed) => {
    if (!answer && isDue(effect)) await (answer = Promise.resolve().then(edit));
    return proceed();
  };
  await world.until(() => answer !== undefined);
  await world.settle();
  return answer!;
}

const regionsIn = ({ azure }: World) => [
  ...new Set(azure.resources().flatMap((each) => each.location ?? [])),
];

describe("an edit during the first run that reaches Azure", () => {
  const waiting = azureCluster("demo", nodes({}), { annotations: {} });
  async function starting() {
    const world = await built(waiting);
    await world.api.apply(cluster());
    return world;
  }

  it.each<[string, string, object]>([
    ["location", "demo", { location: "eastus" }],
    ["resourceGroup", "demo", { resourceGroup: "other" }],
    ["vnet.name", "demo-vnet", network({ vnet: { name: "other" } })],
    ["subnets[0].cidrBlocks", "a", nodes({ cidrBlocks: ["10.9.0.0/16"] })],
    ["availabilityZones", "pip-demo-apiserver", api({ availabilityZones: ["1"] })],
    ["apiServerLB.type", "demo-public-lb", api({ type: "Internal" })],
  ])("is refused for %s from the first write of %s", async (field, resource, spec) => {
    const world = await starting();

    const answer = await editedBefore(world, isWriteOf(resource), () =>
      patchSpec(world, waiting, spec),
    );

    expect(answer).toMatchObject({ status: 422, message: expect.stringContaining(field) });
    expect(await world.api.isReady(waiting)).toBe(true);
  });

  it("is either refused or all that is built, whichever call it comes before", async () => {
    const statuses = new Set<number>();
    // From the first read of Azure up to the first write, after which every edit is refused.
    for (let position = 0; !statuses.has(422); position += 1) {
      const world = await starting();
      let calls = 0;
      const isDue = ({ target }: Effect) => (calls > 0 || target === "arm") && calls++ === position;

      const { status } = await editedBefore(world, isDue, () =>
        patchSpec(world, waiting, { location: "eastus" }),
      );

      statuses.add(status);
      expect(regionsIn(world)).toEqual([status === 200 ? "eastus" : location]);
      expect(await world.api.isReady(waiting)).toBe(true);
      expect(world.logs.join()).not.toContain("interrupted");
    }
    expect([...statuses]).toEqual([200, 422]);
  });

  it("is refused for an Infrastructure's region", async () => {
    const world = await installation();
    await world.api.apply(infra);

    const answer = await editedBefore(world, isWriteOf(SHOOT), () =>
      patchSpec(world, infra, { region: "eastus" }),
    );

    expect(answer.status).toBe(422);
  });

  it.each(["demo", "demo-vnet", "pip-demo-apiserver"])(
    "that hands the network to another Cluster as %s is made leaves nothing behind",
    async (resource) => {
      const world = await starting();
      const heir = cluster("heir", {}, "demo");

      await editedBefore(world, isWriteOf(resource), async () => {
        await world.api.patch(cluster(), { spec: { infrastructureRef: null } });
        await world.api.apply(heir);
      });

      expect(await world.api.isReady(waiting)).toBe(true);
      const { resources } = (await world.api.get(waiting)).status.network;
      expect(resources.filter(({ ownership }) => ownership !== "Owned")).toEqual([]);
      await deleted(world, heir);
      expect(world.portal.names()).toEqual([]);
    },
  );

  it("of the Cluster's API port ends with the endpoint on a port that is served", async () => {
    const world = await starting();

    await editedBefore(world, isWriteOf("demo-public-lb"), () =>
      patchSpec(world, cluster(), { clusterNetwork: { apiServerPort: 8443 } }),
    );

    const { port } = (await world.api.get(waiting)).spec.controlPlaneEndpoint;
    expect(world.portal.find("demo-public-lb").properties.loadBalancingRules).toMatchObject([
      { properties: { frontendPort: port, backendPort: 8443 } },
    ]);
    expect(await world.api.isReady(waiting)).toBe(true);
  });
});

describe("a mistake", () => {
  async function corrected(world: World, wrong: typeof demo | typeof infra, spec: object) {
    await applied(world, wrong);
    expect(await world.api.isReady(wrong)).toBe(false);
    await applied(world, withSpec(wrong, spec));
    return world.api.condition(wrong);
  }
  const READY = { status: "True" };

  describe("in someone else's VNet", () => {
    const { credentials, network: tern } = readCase("refused-address-cannot-be-corrected");
    const address = api({ frontendIPs: [{ privateIP: "172.20.1.10" }] });
    async function corp() {
      const world = new World();
      await addGroup(world, "corp");
      const subnets = [{ name: "all", properties: { addressPrefix: "172.20.1.0/24" } }];
      await world.portal.put(networkId("corp", "virtualNetworks/corp"), {
        location: "northeurope",
        properties: { addressSpace: { addressPrefixes: ["172.20.0.0/16"] }, subnets },
      });
      await applied(world, ...credentials);
      return world;
    }

    it("can be corrected until the load balancer exists, and not after", async () => {
      const world = await corp();

      expect(await corrected(world, tern, address)).toMatchObject(READY);

      const moved = api({ frontendIPs: [{ privateIP: "172.20.1.11" }] });
      expect(await patchSpec(world, tern, moved)).toMatchObject({ status: 422 });
    });

    it.each([
      ["an address", {}],
      [
        "a subnet's range",
        { subnets: [{ name: "all", role: "cluster", cidrBlocks: ["172.20.1.0/24"] }] },
      ],
      ["the VNet's range", { vnet: { cidrBlocks: ["172.20.0.0/16"] } }],
    ])("is not found in %s for lying outside a default range", async (_, fields) => {
      const world = await corp();

      await applied(world, withSpec(withSpec(tern, address), network(fields)));

      expect(await world.api.isReady(tern)).toBe(true);
    });
  });

  const dns = (label: string) =>
    api({ frontendIPs: [{ publicIP: { dnsName: `${label}.westeurope.cloudapp.azure.com` } }] });
  const bastion = (azureBastion: object) => ({ bastionSpec: { azureBastion } });
  const internal = (fields: object) => network({ apiServerLB: { type: "Internal" }, ...fields });

  it.each<[string, object, object]>([
    ["demo", {}, { location: "eastus", resourceGroup: "other" }],
    ["demo-vnet", {}, network({ vnet: { name: "other" } })],
    ["subnets/a", nodes({}), nodes({ cidrBlocks: ["10.9.0.0/16"] })],
    ["nsg", nodes({ securityGroup: { name: "nsg" } }), nodes({ securityGroup: { name: "b" } })],
    [
      "natGateways/nat",
      nodes({ natGateway: { name: "nat" } }),
      nodes({ natGateway: { name: "b" } }),
    ],
    ["pip-demo-apiserver", dns("taken"), dns("free")],
    ["pip-demo-apiserver", {}, api({ type: "Internal" })],
    [
      "a.example",
      internal({ privateDNSZoneName: "a.example" }),
      internal({ privateDNSZoneName: "b.example" }),
    ],
    ["demo-azure-bastion", bastion({}), bastion({ subnet: { cidrBlocks: ["10.255.255.0/26"] } })],
  ])("can be corrected once Azure has refused %s (%#)", async (name, wrong, right) => {
    const world = await World.withIdentity();
    world.azure.addFault({ kind: "error", status: 400, method: "PUT", path: `/${name}` });

    expect(await corrected(world, azureCluster("demo", wrong), right)).toMatchObject(READY);
  });

  it("can be corrected once the creation of the load balancer has failed", async () => {
    const world = await World.withIdentity();
    world.azure.addFault({
      kind: "failOperation",
      code: "PrivateIPAddressInUse",
      path: "/demo-internal-lb",
    });
    const right = api({ frontendIPs: [{ privateIP: "10.0.0.101" }] });

    await world.api.apply(azureCluster("demo", internal({})));
    await world.until(async () => (await world.api.condition(demo))?.reason === "Retrying");

    expect(await patchSpec(world, demo, right)).toMatchObject({ status: 200 });

    await world.settle();
    expect(world.portal.find("apiserver").properties.aRecords).toEqual([
      { ipv4Address: "10.0.0.101" },
    ]);
  });

  it("in an adopted subnet's default range can be set to the range that it has", async () => {
    const real = nodes({ cidrBlocks: ["10.9.0.0/16"] });
    const world = await built(azureCluster("demo", real));
    await world.api.annotate(demo, { "slipway.dev/deletion-policy": "orphan" });
    await world.api.delete(demo);
    await world.settle();
    await applied(world, azureCluster("demo", nodes({})));

    expect(await applied(world, azureCluster("demo", real))).toEqual([]);
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();
  });

  it.each<[string, object, object]>([
    ["VNet", { ...IN_HUB, vnet: { name: "hib-vnet", resourceGroup: "hub" } }, IN_HUB],
    ["range", { ...IN_HUB, workers: "10.9.0.0/19" }, IN_HUB],
  ])("in an Infrastructure's %s can be corrected", async (_, wrong, networks) => {
    const right = { providerConfig: { networks } };

    expect(await corrected(await installation(), infrastructure(wrong), right)).toMatchObject(
      READY,
    );
  });

  it("in an Infrastructure's region can be corrected", async () => {
    const wrong = infrastructure(undefined, {}, { region: "westeurop" });

    expect(await corrected(await installation(), wrong, { region: location })).toMatchObject(READY);
  });
});

describe("an optional part", () => {
  it("goes with what was made for it, and can come back: the bastion", async () => {
    const { credentials, network: tern } = readCase("bastion-cannot-be-removed");
    const world = new World();
    await applied(world, ...credentials, tern);
    const before = world.portal.names();

    const writes = await applied(world, withSpec(tern, { bastionSpec: null }));

    expect(writes.toSorted()).toEqual([
      "DELETE AzureBastionSubnet",
      "DELETE tern-azure-bastion",
      "DELETE tern-azure-bastion-pip",
    ]);
    await applied(world, tern);
    expect(world.portal.names()).toEqual(before);
    expect(await world.api.isReady(tern)).toBe(true);
  });

  it("can be added, grown and removed: the control plane's outbound load balancer", async () => {
    const withOutbound = (controlPlaneOutboundLB?: object) =>
      azureCluster("demo", network({ apiServerLB: { type: "Internal" }, controlPlaneOutboundLB }));
    const world = await built(withOutbound());
    const before = world.portal.names();

    await applied(world, withOutbound({}));
    expect(await applied(world, withOutbound({ frontendIPsCount: 2 }))).toEqual([
      "PUT pip-demo-controlplane-outbound-2",
      "PUT demo-outbound-lb",
    ]);
    await applied(world, withOutbound());

    expect(world.portal.names()).toEqual(before);
  });
});

it("refuses a first node subnet that would take the place of the default one", async () => {
  const world = await built(demo);

  expect(await patchSpec(world, demo, nodes({}))).toMatchObject({
    status: 422,
    message: expect.stringContaining('would delete "demo-node-subnet"'),
  });
  const both = ["a", "demo-node-subnet"].map((name) => ({ name, role: "node" }));
  const writes = await applied(world, azureCluster("demo", network({ subnets: both })));
  expect(writes.filter((write) => !write.startsWith("PUT"))).toEqual([]);
});
