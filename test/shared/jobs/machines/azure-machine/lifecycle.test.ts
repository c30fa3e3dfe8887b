import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../../../shared/runtime/clock.ts";
import { VM_IDENTITY } from "../../../../support/machines.ts";
import { groupId } from "../../../../support/manifests.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { CONTROL_PLANE, CUSTOM_DATA, OWNER_TAG, readyNetwork } from "./fixture.ts";

const ETCD_DISK = { dataDisks: [{ nameSuffix: "etcddisk", diskSizeGB: 256, lun: 0 }] };
const WITH_IDENTITY = {
  identity: "UserAssigned",
  userAssignedIdentities: [{ providerID: `azure://${VM_IDENTITY}` }],
};
const UBUNTU = {
  image: {
    marketplace: {
      publisher: "Canonical",
      offer: "ubuntu-24_04-lts",
      sku: "server",
      version: "latest",
    },
  },
};
const inZone = (failureDomain: string) => ({ labels: CONTROL_PLANE, machine: { failureDomain } });
const namesIn = (list: { id: string }[] = []) => list.map(({ id }) => id.split("/").at(-1));

describe("an AzureMachine", () => {
  it("becomes a VM with CAPZ's names and tags, and leaves nothing when deleted", async () => {
    const { world, before, running, remove } = await readyNetwork({ resourceGroup: "Demo-RG" });
    const mark = world.azure.requests().length;
    const cp = await running("cp", { ...ETCD_DISK, ...WITH_IDENTITY }, inZone("2"));

    expect(world.writesSince(mark)).toEqual(["PUT cp", "PUT cp-nic", "PUT cp"]);
    expect(world.azure.virtualMachines()).toMatchObject([
      {
        name: "cp",
        zone: "2",
        size: "Standard_D2s_v3",
        customData: CUSTOM_DATA,
        identities: [VM_IDENTITY],
        tags: {
          [OWNER_TAG]: "owned",
          "sigs.k8s.io_cluster-api-provider-azure_role": "control-plane",
          "kubernetes.io_cluster_demo": "owned",
          Name: "cp",
        },
      },
    ]);
    expect(world.portal.names()).toEqual(expect.arrayContaining(["cp_OSDisk", "cp_etcddisk"]));
    const [{ properties: nic }] = world.portal.find("cp-nic").properties.ipConfigurations;
    expect(namesIn(nic.loadBalancerBackendAddressPools)).toEqual(["demo-public-lb-backendPool"]);
    expect(namesIn(nic.loadBalancerInboundNatRules)).toEqual(["cp"]);
    const { spec, status } = await world.api.get(cp);
    expect(spec.providerID).toBe(
      `azure://${groupId("demo-rg")}/providers/Microsoft.Compute/virtualMachines/cp`,
    );
    expect(status).toMatchObject({ ready: true, vmState: "Succeeded" });
    expect(status.addresses).toContainEqual({ type: "InternalIP", address: nic.privateIPAddress });

    await remove(cp);
    expect(world.portal.names()).toEqual(before);
    expect(world.portal.find("demo-public-lb").properties.inboundNatRules).toEqual([]);
  });

  it("keeps customData out of its status, events, runs, logs and rows", async () => {
    const { world, running } = await readyNetwork();
    const vm = await running("w");
    const run = await world.api.runs(vm);
    const seen = JSON.stringify([
      await world.api.get(vm),
      await world.api.events(vm),
      run,
      world.logs,
    ]);
    expect(seen).not.toContain("must-stay-secret");
    expect(seen).not.toContain(btoa(CUSTOM_DATA).slice(0, 24));
  });

  it("reads nothing once it has converged", async () => {
    const { world, running } = await readyNetwork();
    const vm = await running("w");
    await world.settle();
    const [last] = await world.api.runs(vm);
    await world.pass(2 * HOUR);
    expect((await world.api.runs(vm))[0]).toEqual(last);
  });

  it("takes a port of its own, and keeps its rule and pool when the load balancer is edited", async () => {
    const { world, infrastructure, add, ready } = await readyNetwork();
    const machines = [
      await add("a", {}, inZone("1")),
      await add("b", {}, inZone("2")),
      await add("c", {}, inZone("3")),
    ];
    for (const each of machines) await ready(each);
    const additionalAPIServerLBPorts = [{ name: "extra", port: 9345 }];
    await world.api.patch(infrastructure, {
      spec: { networkSpec: { additionalAPIServerLBPorts } },
    });
    await world.until(() => world.api.isReady(infrastructure));

    const { inboundNatRules, backendAddressPools, loadBalancingRules } =
      world.portal.find("demo-public-lb").properties;
    expect(loadBalancingRules).toHaveLength(2);
    expect(new Set(inboundNatRules.map(({ properties }) => properties.frontendPort))).toEqual(
      new Set([22, 2201, 2202]),
    );
    expect(backendAddressPools[0].properties.backendIPConfigurations).toHaveLength(3);
    const mark = world.azure.requests().length;
    for (const each of [...machines, infrastructure]) await world.api.reconcile(each);
    await world.settle();
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("shares an availability set where there are no zones, which goes with the last machine", async () => {
    const { world, before, add, ready, remove } = await readyNetwork({
      location: "northcentralus",
    });
    const labels = { "cluster.x-k8s.io/deployment-name": "md-0" };
    const [a, b, c] = [
      await add("a", { ...UBUNTU, additionalTags: { team: "a" } }, { labels }),
      await add("b", UBUNTU, { labels }),
      await add("c", UBUNTU, { labels }),
    ];
    for (const each of [a, b, c]) await ready(each);
    expect(world.portal.find("demo_md-0-as").properties.virtualMachines).toHaveLength(3);
    await remove(a);
    expect(world.portal.find("demo_md-0-as").properties.virtualMachines).toHaveLength(2);
    await remove(b, c);
    expect(world.portal.names()).toEqual(before);
  });

  it("gets a public IP, a role on the cluster's group and extensions, all of which go with it", async () => {
    const { world, before, running, remove } = await readyNetwork();
    const extension = {
      name: "CustomScript",
      publisher: "Microsoft.Azure.Extensions",
      version: "2.1",
      protectedSettings: { commandToExecute: "true" },
    };
    const vm = await running("w", {
      allocatePublicIP: true,
      identity: "SystemAssigned",
      vmExtensions: [extension],
    });
    const { metadata, status } = await world.api.get(vm);
    expect(status.addresses).toContainEqual({
      type: "ExternalIP",
      address: world.portal.find("pip-w").properties.ipAddress,
    });
    expect(world.portal.find(metadata.uid).properties).toMatchObject({
      scope: groupId("demo"),
      principalId: world.portal.find("w").identity.principalId,
    });
    expect(world.portal.find("CustomScript").properties.provisioningState).toBe("Succeeded");
    await remove(vm);
    expect(world.portal.names()).toEqual(before);
  });

  it.each([
    [
      "a Spot VM with an ephemeral disk",
      {
        spotVMOptions: { maxPrice: "0.5" },
        osDisk: { diskSizeGB: 30, diffDiskSettings: { option: "Local" } },
      },
    ],
    [
      "two NICs",
      {
        networkInterfaces: [{ privateIPConfigs: 3 }, { subnetName: "demo-controlplane-subnet" }],
        dnsServers: ["10.0.0.10"],
      },
    ],
    ["a Marketplace image", UBUNTU],
    [
      "trusted launch",
      { securityProfile: { securityType: "TrustedLaunch", uefiSettings: { vTpmEnabled: true } } },
    ],
  ])("can be %s", async (_, spec) => {
    const { world, before, running, remove } = await readyNetwork();
    const vm = await running("w", spec);
    const mark = world.azure.requests().length;
    await world.api.reconcile(vm);
    await world.settle();
    expect(world.writesSince(mark)).toEqual([]);
    await remove(vm);
    expect(world.portal.names()).toEqual(before);
  });

  it("has an address of each family in a dual-stack subnet", async () => {
    const subnets = [
      {
        name: "cp",
        role: "control-plane",
        cidrBlocks: ["10.0.0.0/16", "2001:1234:5678:9abc::/64"],
      },
      { name: "node", role: "node", cidrBlocks: ["10.1.0.0/16", "2001:1234:5678:9abd::/64"] },
    ];
    const vnet = { cidrBlocks: ["10.0.0.0/8", "2001:1234:5678:9a00::/56"] };
    const { world, running } = await readyNetwork({ networkSpec: { vnet, subnets } });
    const { status } = await world.api.get(await running("w", { enableIPForwarding: true }));
    expect(status.addresses.map(({ address }) => address)).toEqual([
      "w",
      expect.stringMatching(/^10\.1\./),
      expect.stringMatching(/^2001:1234:5678:9abd:/),
    ]);
    const [{ properties }] = world.portal.find("w-nic").properties.ipConfigurations;
    expect(namesIn(properties.loadBalancerBackendAddressPools)).toEqual([
      "demo-outboundBackendPool",
    ]);
  });

  it("changes its VM's tags and refuses any other edit", async () => {
    const { world, running, ready } = await readyNetwork();
    const vm = await running("w");
    const refused = await world.api.request("PATCH", pathOf(vm), {
      spec: { vmSize: "Standard_D4s_v3" },
    });
    expect(refused.body.message).toContain("spec.vmSize: cannot change once the VM exists");
    const mark = world.azure.requests().length;
    await world.api.patch(vm, { spec: { additionalTags: { team: "a" } } });
    await world.settle();
    await ready(vm);
    expect(world.writesSince(mark)).toEqual(["PUT w-nic", "PATCH w"]);
    expect(world.portal.find("w").tags).toMatchObject({ team: "a", [OWNER_TAG]: "owned" });
  });

  it("rejoins a pool that it was taken out of, once Azure's event wakes it", async () => {
    const { world, running } = await readyNetwork();
    world.subscribeToEvents();
    await running("cp", {}, inZone("1"));
    await world.settle();
    const poolsOf = (nic) => nic.properties.ipConfigurations[0].properties;
    await world.portal.edit("cp-nic", (nic) => (poolsOf(nic).loadBalancerBackendAddressPools = []));
    await world.until(
      () => poolsOf(world.portal.find("cp-nic")).loadBalancerBackendAddressPools?.length === 1,
      5 * MINUTE,
    );
    expect(namesIn(poolsOf(world.portal.find("cp-nic")).loadBalancerInboundNatRules)).toEqual([
      "cp",
    ]);
  });

  it("leaves a volume that the CSI driver attached", async () => {
    const { world, before, running, remove, compute } = await readyNetwork();
    const vm = await running("w");
    const id = `${groupId("demo")}/providers/Microsoft.Compute/disks/pvc-1`;
    const { location } = world.portal.find("w");
    await compute(
      "PUT",
      id,
      { location, properties: { creationData: { createOption: "Empty" }, diskSizeGB: 8 } },
      "2024-03-02",
    );
    await world.pass(MINUTE);
    const dataDisks = [{ lun: 5, createOption: "Attach", managedDisk: { id } }];
    const { id: vmId, properties } = world.portal.find("w");
    await compute("PATCH", vmId, {
      properties: { storageProfile: { ...properties.storageProfile, dataDisks } },
    });
    await world.api.reconcile(vm);
    await world.pass(1000);
    expect(await world.api.isReady(vm)).toBe(true);
    await world.settle();
    expect(world.portal.find("pvc-1").managedBy).toMatch(/virtualMachines\/w$/);
    await remove(vm);
    expect(world.portal.names()).toEqual([...before, "pvc-1"].toSorted());
  });

  it("keeps everything when it is orphaned, even with machines off", async () => {
    const { world, running, remove } = await readyNetwork();
    const cp = await running("cp", ETCD_DISK, inZone("1"));
    world.restartWith({});
    const mark = world.azure.requests().length;
    await world.api.annotate(cp, { "slipway.dev/deletion-policy": "orphan" });
    await remove(cp);
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("names what its deletion would remove", async () => {
    const { world, running } = await readyNetwork();
    const cp = await running("cp", ETCD_DISK, inZone("1"));
    const mark = world.azure.requests().length;
    const { body } = await world.api.request("POST", "/plan/deletion", { items: [cp] });
    for (const name of [
      "cp-nic",
      "cp_OSDisk",
      "cp_etcddisk",
      "inboundNatRules/cp",
      "virtualMachines/cp",
    ]) {
      expect(JSON.stringify(body)).toContain(name);
    }
    expect(world.writesSince(mark)).toEqual([]);
  });
});
