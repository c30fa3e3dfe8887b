import { describe, expect, it } from "vitest";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import {
  azureCluster,
  cluster,
  identity,
  networkId,
  ownerTag,
} from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

const ROLE = "sigs.k8s.io_cluster-api-provider-azure_role";
const demo = azureCluster();

async function built(...manifests: Parameters<World["api"]["apply"]>) {
  const world = new World();
  await world.api.apply(identity(), ...manifests);
  await world.settle();
  return world;
}

describe("a new AzureCluster", () => {
  it("gets CAPZ's default network in eleven writes", async () => {
    const world = await built(demo);

    expect(await world.api.isReady(demo)).toBe(true);
    expect(world.writesSince().sort()).toEqual(
      [
        "demo",
        "demo-controlplane-nsg",
        "demo-controlplane-subnet",
        "demo-node-natgw",
        "demo-node-nsg",
        "demo-node-routetable",
        "demo-node-subnet",
        "demo-public-lb",
        "demo-vnet",
        "pip-demo-apiserver",
        "pip-demo-node-natgw",
      ].map((name) => `PUT ${name}`),
    );
    expect(world.requestsSince().filter(({ status }) => status > 404)).toEqual([]);
  });

  it("tags each resource as CAPZ does", async () => {
    const { portal } = await built(azureCluster("demo", { additionalTags: { team: "net" } }));
    const common = { ...ownerTag("demo"), team: "net" };

    expect(portal.find("demo").tags).toEqual({ ...common, Name: "demo", [ROLE]: "common" });
    expect(portal.find("demo-vnet").tags).toEqual({
      ...common,
      Name: "demo-vnet",
      [ROLE]: "common",
    });
    expect(portal.find("demo-node-nsg").tags).toEqual({ ...common, Name: "demo-node-nsg" });
    expect(portal.find("demo-public-lb").tags).toEqual({ ...common, [ROLE]: "apiserver" });
  });

  it("wires the subnets, rules and load balancer together", async () => {
    const { portal } = await built(demo);

    expect(portal.find("demo-node-subnet").properties).toMatchObject({
      addressPrefix: "10.1.0.0/16",
      networkSecurityGroup: { id: networkId("demo", "networkSecurityGroups/demo-node-nsg") },
      routeTable: { id: networkId("demo", "routeTables/demo-node-routetable") },
      natGateway: { id: networkId("demo", "natGateways/demo-node-natgw") },
    });
    expect(portal.find("demo-controlplane-nsg").properties.securityRules).toMatchObject([
      { name: "allow_ssh", properties: { priority: 2200, destinationPortRange: "22" } },
      { name: "allow_apiserver", properties: { priority: 2201, destinationPortRange: "6443" } },
    ]);
    expect(portal.find("demo-public-lb").properties).toMatchObject({
      frontendIPConfigurations: [{ name: "demo-public-lb-frontEnd" }],
      backendAddressPools: [{ name: "demo-public-lb-backendPool" }],
      probes: [{ name: "HTTPSProbe", properties: { port: 6443, requestPath: "/readyz" } }],
      loadBalancingRules: [{ name: "LBRuleHTTPS", properties: { disableOutboundSnat: true } }],
      outboundRules: [{ name: "OutboundNATAllProtocols", properties: { protocol: "All" } }],
    });
    expect(portal.find("pip-demo-apiserver").zones.sort()).toEqual(["1", "2", "3"]);
  });

  it("starts all that is independent in its first run, and stores the operations", async () => {
    const world = new World();
    await world.api.apply(identity(), demo);
    await world.pass(SECOND / 2);

    const { status } = await world.api.get(demo);
    expect(status.ready).toBe(false);
    expect(status.longRunningOperationStates.map((state) => state.serviceName).sort()).toEqual([
      "publicips",
      "publicips",
      "routetables",
      "securitygroups",
      "securitygroups",
      "virtualnetworks",
    ]);
    expect(await world.api.condition(demo)).toMatchObject({ status: "False", reason: "Creating" });
  });

  it("visits only the phases with something due when it follows up", async () => {
    const runs = await (await built(demo)).api.runs(demo);

    expect(runs.at(-1)?.phases).toHaveLength(8);
    expect(runs[0]).toMatchObject({ trigger: "FollowUp", phases: [{ name: "subnets" }] });
  });

  it("reports each phase, and patches the spec without a new generation", async () => {
    const world = await built(demo);
    const { metadata, spec, status } = await world.api.get(demo);

    expect(metadata.generation).toBe(1);
    expect(spec.controlPlaneEndpoint).toEqual({
      host: "demo-7649710.westeurope.cloudapp.azure.com",
      port: 6443,
    });
    expect(spec.networkSpec.vnet.id).toBe(networkId("demo", "virtualNetworks/demo-vnet"));
    expect(Object.keys(status.failureDomains)).toEqual(["1", "2", "3"]);
    expect(status.longRunningOperationStates).toBeUndefined();
    expect(status.conditions).toHaveLength(9);
    for (const condition of status.conditions) {
      expect(condition).toMatchObject({ status: "True", observedGeneration: 1 });
    }
  });

  it("is not changed by applying the same file again", async () => {
    const world = await built(demo);
    const before = await world.api.get(demo);
    await world.api.apply(demo);
    await world.api.reconcile(demo);
    await world.settle();

    expect(await world.api.get(demo)).toEqual(before);
  });

  it("waits for its Cluster, and then takes its name and port", async () => {
    const infrastructure = azureCluster("infra", {}, { annotations: {} });
    const world = await built(infrastructure);
    expect(await world.api.condition(infrastructure)).toMatchObject({
      reason: "WaitingForCluster",
    });
    expect(world.requestsSince()).toEqual([]);

    await world.api.apply(cluster("prod", { clusterNetwork: { apiServerPort: 443 } }, "infra"));
    await world.settle();

    const { spec } = await world.api.get(infrastructure);
    expect(spec.controlPlaneEndpoint).toEqual({ host: expect.stringMatching(/^prod-/), port: 443 });
    expect(world.portal.find("infra-vnet").tags).toMatchObject(ownerTag("prod"));
  });

  it("moves a default rule out of the way of the user's, or drops it for theirs", async () => {
    const rule = { protocol: "Tcp", source: "10.0.0.0/8", priority: 2201 };
    const securityRules = [{ ...rule, name: "office-ssh", destinationPorts: "22" }];
    const subnets = [{ role: "control-plane", securityGroup: { securityRules } }];
    const { portal } = await built(azureCluster("demo", { networkSpec: { subnets } }));

    expect(portal.find("demo-controlplane-nsg").properties.securityRules).toMatchObject([
      { name: "office-ssh", properties: { priority: 2201 } },
      { name: "allow_apiserver", properties: { priority: 2202 } },
    ]);
  });

  it("names a region that the subscription does not have, and lets it be corrected", async () => {
    const world = await built(azureCluster("demo", { location: "westeuropa" }));

    expect(await world.api.condition(demo)).toMatchObject({
      reason: "LocationNotFound",
      message: expect.stringContaining("westeuropa"),
    });
    expect(world.writesSince()).toEqual([]);

    await world.api.apply(demo);
    await world.settle();
    expect(await world.api.isReady(demo)).toBe(true);
  });
});
