import { describe, expect, test } from "vitest";
import { GROUP, IP, LB, loadBalancer, location, nic, NIC, publicIp } from "./azure.ts";
import { azureWithSubnet, SUBNET, SUBSCRIPTION, type TestAzure } from "./azure.ts";
import { alignedSet, azureWithNic, azureWithVm, communityImage, COMPUTE } from "./machines.ts";
import { CUSTOM_DATA, emptyDisk, ephemeral, IDENTITY, OS_DISK, SET, vm, VM } from "./machines.ts";

const names = (azure: TestAzure) => azure.simulator.resources().map(({ name }) => name);
const statuses = async (azure: TestAzure) =>
  (await azure.read(`${VM}/instanceView`)).statuses.map(({ code }) => code);

function heard(azure: TestAzure) {
  const types: string[] = [];
  azure.simulator.onVirtualMachine(({ type }) => types.push(type));
  return types;
}

async function finish(azure: TestAzure, method: string, path: string) {
  const { outcome } = await azure.send(method, path);
  azure.settle();
  return outcome;
}

describe("a new VM", () => {
  test("starts after 38 seconds, with its customData, which no read shows", async () => {
    const azure = await azureWithNic();
    const events: unknown[] = [];
    azure.simulator.onVirtualMachine((event) => events.push(event));

    const reply = await azure.send("PUT", VM, vm({ zones: ["2"], tags: { role: "node" } }));
    azure.wait(37);
    expect(events).toEqual([]);
    expect(await statuses(azure)).toEqual(["ProvisioningState/creating", "PowerState/starting"]);
    azure.wait(1);

    expect((await azure.poll(reply)).json.status).toBe("Succeeded");
    const guest = {
      id: VM,
      zone: "2",
      tags: { role: "node" },
      customData: CUSTOM_DATA,
      privateAddress: "10.0.0.4",
      running: true,
    };
    expect(events).toMatchObject([{ type: "started", ...guest }]);
    expect(azure.simulator.virtualMachines()).toMatchObject([guest]);
    expect(reply.body + JSON.stringify(azure.simulator.resources())).not.toContain("customData");
  });

  const spot = { priority: "Spot" };
  const dataDisk = { lun: 0, createOption: "Empty", diskSizeGB: 8 };
  const flatcar = {
    publisher: "kinvolk",
    offer: "flatcar-container-linux-free",
    sku: "stable-gen2",
    version: "latest",
  };
  const plan = { publisher: flatcar.publisher, product: flatcar.offer, name: flatcar.sku };
  const inSet = { availabilitySet: { id: SET } };
  const bytes = (count: number) => ({ customData: Buffer.alloc(count).toString("base64") });

  test.each([
    ["a missing NIC", { nicId: `${NIC}2` }, "404 NotFound"],
    ["an unknown size", { vmSize: "Standard_Z9" }, "400 InvalidParameter"],
    ["a restricted size", { vmSize: "Standard_D2_v2_Promo" }, "409 SkuNotAvailable"],
    [
      "a size that its zone lacks",
      { vmSize: "Standard_NC6s_v3", zones: ["2"] },
      "409 SkuNotAvailable",
    ],
    ["a size that its zone has", { vmSize: "Standard_NC6s_v3", zones: ["3"] }, "201"],
    ["an Arm size and an x64 image", { vmSize: "Standard_D2ps_v5" }, "400 BadRequest"],
    ["an availability set", { properties: inSet }, "201"],
    ["a zone and an availability set", { zones: ["1"], properties: inSet }, "400 BadRequest"],
    [
      "spot in an availability set",
      { properties: { ...spot, ...inSet } },
      "409 OperationNotAllowed",
    ],
    [
      "spot on a burstable size",
      { vmSize: "Standard_B2s", properties: spot },
      "400 InvalidParameter",
    ],
    ["a torn SSH key", { keyData: "ssh-rsa AAAAB3NzaC1yc2E=" }, "400 InvalidParameter"],
    ["no way to sign in", { osProfile: { linuxConfiguration: {} } }, "400 InvalidParameter"],
    ["the most customData", { osProfile: bytes(65_535) }, "201"],
    ["too much customData", { osProfile: bytes(65_536) }, "400 InvalidParameter"],
    [
      "customData as plain text",
      { osProfile: { customData: CUSTOM_DATA } },
      "400 InvalidParameter",
    ],
    ["a misspelt property", { osProfile: { customDate: "" } }, "400 BadRequest"],
    [
      "a withdrawn image",
      { storage: { imageReference: communityImage("1.25.0") } },
      "404 GalleryImageNotFound",
    ],
    [
      "a missing managed image",
      { storage: { imageReference: { id: `${COMPUTE}/images/a` } } },
      "404 NotFound",
    ],
    [
      "a missing marketplace image",
      { storage: { imageReference: { ...flatcar, sku: "a" } } },
      "404 PlatformImageNotFound",
    ],
    [
      "an image without its plan",
      { storage: { imageReference: flatcar } },
      "400 VMMarketplaceInvalidInput",
    ],
    ["an image with its plan", { storage: { imageReference: flatcar }, plan }, "201"],
    [
      "a missing identity",
      { identity: { type: "UserAssigned", userAssignedIdentities: { [IDENTITY]: {} } } },
      "400 FailedIdentityOperation",
    ],
    ["a disk smaller than its image", { osDisk: { diskSizeGB: 20 } }, "409 OperationNotAllowed"],
    [
      "an ephemeral disk beyond its cache",
      { osDisk: { ...ephemeral, diskSizeGB: 128 } },
      "400 NotSupported",
    ],
    [
      "an ephemeral disk on a size with no local disk",
      { osDisk: ephemeral, vmSize: "Standard_D2s_v5" },
      "400 NotSupported",
    ],
    [
      "an ephemeral disk, and eviction by deallocating",
      { osDisk: ephemeral, properties: spot },
      "400 NotSupported",
    ],
    [
      "a missing encryption set",
      { osDisk: { managedDisk: { diskEncryptionSet: { id: `${COMPUTE}/diskEncryptionSets/a` } } } },
      "404 NotFound",
    ],
    [
      "a premium disk on a standard size",
      { vmSize: "Standard_D2_v3", osDisk: { managedDisk: { storageAccountType: "Premium_LRS" } } },
      "409 OperationNotAllowed",
    ],
    [
      "two disks at one lun",
      { storage: { dataDisks: [dataDisk, dataDisk] } },
      "400 InvalidParameter",
    ],
  ])("with %s", async (_, changes, outcome) => {
    const azure = await azureWithNic();
    await azure.create(SET, alignedSet);

    expect(await azure.outcome("PUT", VM, vm(changes))).toBe(outcome);
    expect(names(azure).includes("vm_OSDisk")).toBe(outcome === "201");
  });

  test("cannot have an accelerated NIC on a size without that", async () => {
    const azure = await azureWithSubnet();
    await azure.create(NIC, {
      location,
      properties: { ...nic().properties, enableAcceleratedNetworking: true },
    });

    expect(await azure.outcome("PUT", VM, vm({ vmSize: "Standard_B2s" }))).toBe(
      "400 VMSizeIsNotPermittedToEnableAcceleratedNetworking",
    );
  });

  test("boots from a user's gallery only where the version is replicated", async () => {
    const azure = await azureWithNic();
    const image = `${COMPUTE}/galleries/ours/images/node`;
    const body = vm({ storage: { imageReference: { id: `${image}/versions/1.0.0` } } });
    for (const id of [`${COMPUTE}/galleries/ours`, image, `${image}/versions/1.0.0`]) {
      await azure.create(id, { location: "eastus" });
    }
    expect(await azure.outcome("PUT", VM, body)).toBe("404 GalleryImageNotFound");

    const properties = { publishingProfile: { targetRegions: [{ name: "West Europe" }] } };
    await azure.create(`${image}/versions/1.0.0`, { location: "eastus", properties });
    expect(await azure.outcome("PUT", VM, body)).toBe("201");
  });

  test("that finds no host is Failed, can be deleted, and holds its NIC for three minutes", async () => {
    const azure = await azureWithNic();
    const events = heard(azure);
    azure.simulator.addFault({ kind: "failAllocation" });

    const reply = await azure.send("PUT", VM, vm({ zones: ["1"] }));
    azure.wait(38);
    expect((await azure.poll(reply)).json).toMatchObject({
      status: "Failed",
      error: { code: "ZonalAllocationFailed" },
    });
    expect(await statuses(azure)).toEqual(["ProvisioningState/failed/ZonalAllocationFailed"]);
    await azure.send("DELETE", VM);
    azure.wait(179);
    expect(await azure.outcome("DELETE", NIC)).toBe("400 NicReservedForAnotherVm");
    azure.wait(1);
    expect(await azure.outcome("DELETE", NIC)).toBe("202");
    expect(events).toEqual(["deleted"]);
  });

  test("that found no host starts when it is sent again", async () => {
    const azure = await azureWithNic();
    azure.simulator.addFault({ kind: "failAllocation" });
    await azure.create(VM, vm());
    await azure.create(VM, vm());

    expect(await statuses(azure)).toEqual(["ProvisioningState/succeeded", "PowerState/running"]);
  });

  test("never starts if it is deleted first", async () => {
    const azure = await azureWithNic();
    const events = heard(azure);
    const reply = await azure.send("PUT", VM, vm());
    await finish(azure, "DELETE", VM);

    expect((await azure.poll(reply)).json.error.code).toBe("OperationPreempted");
    expect(events).toEqual(["deleted"]);
  });
});

describe("a running VM", () => {
  test("keeps its NIC, disk and availability set from being deleted or shared", async () => {
    const azure = await azureWithNic();
    await azure.create(SET, alignedSet);
    await azure.create(VM, vm({ properties: { availabilitySet: { id: SET } } }));

    expect(await azure.outcome("DELETE", NIC)).toBe("400 NicInUse");
    expect(await azure.outcome("DELETE", OS_DISK)).toBe("409 OperationNotAllowed");
    expect(await azure.outcome("DELETE", SET)).toBe("409 OperationNotAllowed");
    expect(await azure.outcome("PUT", `${VM}2`, vm({ osDisk: { name: "b" } }))).toBe(
      "400 NicInUse",
    );
    expect((await azure.read(NIC)).properties.virtualMachine).toEqual({ id: VM });
    expect(await azure.read(OS_DISK)).toMatchObject({
      managedBy: VM,
      properties: { diskState: "Attached" },
    });
  });

  test("takes new tags, or itself as it was read, without a restart, but no other customData", async () => {
    const azure = await azureWithVm();
    const events = heard(azure);
    const { etag } = await azure.read(VM);

    expect(await azure.outcome("PATCH", VM, { tags: { a: "b" } }, { "if-match": etag })).toBe(
      "200",
    );
    azure.settle();
    expect(await azure.outcome("PATCH", VM, { tags: {} }, { "if-match": etag })).toBe(
      "412 PreconditionFailed",
    );
    await azure.create(VM, await azure.read(VM));
    expect(await azure.outcome("PUT", VM, vm({ osProfile: { customData: "YQ==" } }))).toBe(
      "409 PropertyChangeNotAllowed",
    );
    expect(azure.simulator.virtualMachines()).toMatchObject([
      { tags: { a: "b" }, customData: CUSTOM_DATA },
    ]);
    expect(events).toEqual([]);
  });

  test("is powered off, deallocated, started and restarted", async () => {
    const azure = await azureWithVm();
    const events = heard(azure);
    const powers: string[] = [];
    for (const action of ["powerOff", "deallocate", "start", "restart"]) {
      await finish(azure, "POST", `${VM}/${action}`);
      powers.push((await statuses(azure))[1].replace("PowerState/", ""));
    }

    expect(powers).toEqual(["stopped", "deallocated", "running", "running"]);
    expect(events).toEqual(["stopped", "started", "stopped", "started"]);
  });

  test.each([
    ["Deallocate", "stopped"],
    ["Delete", "deleted"],
  ])("on spot with the policy %s is %s by an eviction", async (evictionPolicy, event) => {
    const azure = await azureWithVm(vm({ properties: { priority: "Spot", evictionPolicy } }));
    const events = heard(azure);

    expect(await finish(azure, "POST", `${VM}/simulateEviction`)).toBe("204");
    expect(events).toEqual([event]);
  });

  test("shows its tags in one list and its power in another", async () => {
    const azure = await azureWithVm(vm({ tags: { a: "b" } }));
    const list = (scope: string, query = "") =>
      azure.send(
        "GET",
        `${scope}/providers/Microsoft.Compute/virtualMachines?api-version=2024-07-01${query}`,
      );

    const [plain] = (await list(GROUP)).json.value;
    const [status] = (await list(SUBSCRIPTION, "&statusOnly=true")).json.value;
    expect([plain.tags, plain.properties.instanceView]).toEqual([{ a: "b" }, undefined]);
    expect([status.tags, status.properties.instanceView.statuses[1].code]).toEqual([
      undefined,
      "PowerState/running",
    ]);
    expect((await list(GROUP, "&$expand=instanceView")).outcome).toBe("400 BadRequest");
  });

  test("is read 36 times at once, and 12 more a minute later", async () => {
    const azure = await azureWithVm();
    const allowed = async () => {
      let count = 0;
      while ((await azure.send("GET", VM)).status === 200) count++;
      return count;
    };
    azure.settle();

    expect(await allowed()).toBe(36);
    const refusal = await azure.send("GET", VM);
    expect(refusal.outcome).toBe("429 OperationNotAllowed");
    expect(refusal.headers["x-ms-ratelimit-remaining-resource"]).toContain("LowCostGetResource;0");
    azure.wait(Number(refusal.headers["retry-after"]));
    expect(await allowed()).toBe(12);
  });

  test("has extensions only while it runs, and never shows their protected settings", async () => {
    const azure = await azureWithVm();
    const properties = {
      publisher: "a",
      type: "b",
      typeHandlerVersion: "1.0",
      protectedSettings: { key: "hidden" },
    };

    await azure.create(`${VM}/extensions/one`, { location, properties });
    const { resources } = await azure.read(VM);
    expect(resources).toMatchObject([
      { name: "one", properties: { provisioningState: "Succeeded" } },
    ]);
    expect(JSON.stringify(resources)).not.toContain("hidden");
    await finish(azure, "POST", `${VM}/powerOff`);
    expect(await azure.outcome("DELETE", `${VM}/extensions/one`)).toBe("409 OperationNotAllowed");
  });

  test("is behind the names, addresses and ports of its load balancer", async () => {
    const azure = await azureWithSubnet();
    const address = await azure.create(IP, publicIp({ dnsSettings: { domainNameLabel: "api" } }));
    const { ipAddress, dnsSettings } = address.properties;
    const frontendIPConfiguration = { id: `${LB}/frontendIPConfigurations/front` };
    const pool = { id: `${LB}/backendAddressPools/pool` };
    const rule = { id: `${LB}/inboundNatRules/ssh` };
    const balancer = loadBalancer(
      { publicIPAddress: { id: IP } },
      {
        backendAddressPools: [{ name: "pool" }],
        loadBalancingRules: [
          {
            name: "api",
            properties: {
              frontendIPConfiguration,
              backendAddressPool: pool,
              frontendPort: 6443,
              backendPort: 6443,
            },
          },
        ],
      },
    );
    await azure.create(LB, balancer);
    await azure.create(rule.id, {
      properties: { frontendIPConfiguration, frontendPort: 2201, backendPort: 22 },
    });
    await azure.create(
      NIC,
      nic(SUBNET, { loadBalancerBackendAddressPools: [pool], loadBalancerInboundNatRules: [rule] }),
    );
    const { simulator } = azure;
    expect(simulator.backendsOf(dnsSettings.fqdn, 6443)).toEqual([]);
    await azure.create(VM, vm());

    expect(simulator.backendsOf(dnsSettings.fqdn, 6443)).toEqual([VM]);
    expect(simulator.backendsOf(ipAddress, 2201)).toEqual([VM]);
    expect(simulator.backendsOf(ipAddress, 443)).toEqual([]);
    expect(simulator.backendsOf("elsewhere.test", 6443)).toBeUndefined();
    expect(await azure.outcome("PUT", LB, balancer)).toBe("400 InboundNatRuleInUse");
    expect(await azure.outcome("DELETE", rule.id)).toBe("400 InboundNatRuleInUse");
  });
});

describe("a deleted VM", () => {
  test("leaves its disk, which a namesake then collides with", async () => {
    const azure = await azureWithVm();
    await finish(azure, "DELETE", VM);

    expect((await azure.read(OS_DISK)).properties.diskState).toBe("Unattached");
    expect(await azure.outcome("PUT", VM, vm())).toBe("409 ConflictingUserInput");
    await finish(azure, "DELETE", OS_DISK);
    expect(await azure.outcome("PUT", VM, vm())).toBe("201");
  });

  test("takes only the disks that are marked Delete, and announces each", async () => {
    const azure = await azureWithNic();
    const volume = await azure.create(`${COMPUTE}/disks/volume`, emptyDisk);
    const dataDisks = [{ lun: 0, createOption: "Attach", managedDisk: { id: volume.id } }];
    await azure.create(VM, vm({ osDisk: { deleteOption: "Delete" }, storage: { dataDisks } }));
    const subjects: string[] = [];
    azure.simulator.onResourceEvent(({ subject }) => subjects.push(subject));
    await finish(azure, "DELETE", VM);

    expect(names(azure)).toEqual(["demo", "vnet", "nodes", "nic", "volume"]);
    expect(subjects).toEqual([OS_DISK, VM]);
  });

  test("takes a NIC that is marked Delete, even one that is being updated", async () => {
    const networkInterfaces = [{ id: NIC, properties: { deleteOption: "Delete" } }];
    const azure = await azureWithVm(vm({ properties: { networkProfile: { networkInterfaces } } }));
    const update = await azure.send(
      "PUT",
      NIC,
      nic(SUBNET, { privateIPAllocationMethod: "Static", privateIPAddress: "10.0.0.9" }),
    );
    await finish(azure, "DELETE", VM);

    expect(names(azure)).not.toContain("nic");
    expect((await azure.poll(update)).json.status).toBe("Canceled");
  });

  test("can have gone with its group", async () => {
    const azure = await azureWithVm();
    const events = heard(azure);
    await finish(azure, "DELETE", GROUP);

    expect(names(azure)).toEqual([]);
    expect(events).toEqual(["deleted"]);
  });
});
