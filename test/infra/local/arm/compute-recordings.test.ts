import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { referenceData } from "../../../support/reference-data.ts";
import { nic, subnet, TestAzure, vnet } from "./azure.ts";
import { vm } from "./machines.ts";
import { type Exchange, parentOf, Replay, type Script } from "./replay.ts";

const NOT_MODELLED = ["scale-set-crud", "scale-set-instances", "vm-run-command"];
/** These are cut short, so they are compared entry by entry. */
const LISTS = ["resource-skus", "usages"];

/** A canary region, a retired size and its image, for which the simulator's own stand in. */
const STAND_INS = {
  eastus2euap: "eastus2",
  Basic_A0: "Standard_D1_v2",
  "2012-R2-Datacenter": "2019-Datacenter",
  "9600.19847.2010090140": "17763.8276.260109",
};

function exchangesOf(folder: string, name: string): Exchange[] {
  const text = Object.entries(STAND_INS).reduce(
    (each, [recorded, ours]) => each.replaceAll(recorded, ours),
    readFileSync(join(folder, `${name}.json`), "utf8"),
  );
  return JSON.parse(text).exchanges;
}

const atOnce = () => undefined;
const groupOf = (id: string) => id.split("/", 5).join("/");
const linked = (value: unknown, key: string) =>
  new RegExp(`"${key}":\\[?\\{"id":"([^"]+)"`).exec(JSON.stringify(value))![1]!;

/** The request that a VM's reply answers. */
function requestFor({ responseBody }: Exchange) {
  const body = JSON.parse(JSON.stringify(responseBody));
  body.properties.osProfile.adminPassword = "not recorded";
  delete body.properties.storageProfile.osDisk.managedDisk.id;
  return body;
}

async function withVm(
  replay: Replay,
  id: string,
  nicId = `${groupOf(id)}/providers/Microsoft.Network/networkInterfaces/nic`,
) {
  await replay.ensure(id, replay.at(vm({ nicId })));
}

async function withSubnet(replay: Replay, id: string, prefix: string) {
  await replay.ensure(parentOf(id), replay.at(vnet("10.0.0.0/8")));
  await replay.ensure(id, subnet(prefix));
}

const SCRIPTS: Record<string, Script> = {
  "availability-set-crud": { before: { 2: (replay, id) => replay.ensure(groupOf(id)) } },
  "error-409-core-quota": {
    bodies: { 30: () => ({ ...vm(), location: "westus2" }) },
    before: {
      30: async (replay, id) => {
        await replay.ensure(groupOf(id));
        const subscription = id.split("/")[2]!;
        replay.azure.simulator.setQuota({
          subscription,
          location: "westus2",
          name: "cores",
          limit: 1,
        });
      },
    },
  },
  "error-vm-before-nic": {
    before: { 8: (replay, _, { requestBody }) => replay.start(linked(requestBody, "subnet")) },
  },
  "nic-joins-backend-pool": {
    before: {
      21: (replay, _, { responseBody }) =>
        replay.ensure(linked(responseBody, "publicIPAddress"), replay.at({})),
      22: async (replay, id, { responseBody }) => {
        const subnetId = linked(responseBody, "subnet");
        replay.azure.settle();
        const ipConfigurations = [{ name: "primary", properties: { subnet: { id: subnetId } } }];
        await replay.ensure(`${id}-first`, replay.at(nic(subnetId)));
        await replay.ensure(id, replay.at({ tags: {}, properties: { ipConfigurations } }));
        await withVm(replay, linked(responseBody, "virtualMachine"), id);
      },
    },
  },
  "role-assignment-crud": {
    before: { 4: atOnce, 5: ({ azure }) => azure.wait(5), 10: ({ azure }) => azure.wait(37) },
  },
  "vm-etag-412-list": {
    before: {
      4: (replay, _, { requestBody }) =>
        withSubnet(replay, /"id":"([^"]+)"/.exec(JSON.stringify(requestBody))![1]!, "10.1.0.0/24"),
    },
  },
  "vm-extension-crud": { before: { 24: (replay, id) => withVm(replay, parentOf(id)) } },
  "vm-force-delete": {
    before: {
      16: async (replay, id, exchange) => {
        await replay.ensure(linked(exchange.responseBody, "networkInterfaces"));
        await replay.ensure(id, requestFor(exchange));
      },
    },
  },
  "vm-spot-eviction": {
    bodies: {
      5: (exchange) => {
        const body = requestFor(exchange);
        // Azure named the disk itself, and later steps read it by that name.
        body.properties.storageProfile.osDisk.name =
          "javavm_OsDisk_1_fee9914921c84cd4a0a74d0e03d4b7ec";
        return body;
      },
    },
  },
};

/** The recording zeroes every id, so the assignment is given the principal of the identity before it. */
async function withRealPrincipal(exchanges: Exchange[]) {
  const replay = new Replay(exchanges.slice(0, 1), {});
  await replay.run();
  const { principalId } = (await replay.azure.read(new URL(exchanges[0]!.url).pathname)).properties;
  return JSON.parse(
    JSON.stringify(exchanges).replaceAll(/(?<="principalId":")[^"]+/g, principalId),
  );
}

/** Each of these is explained in docs/simulator.md. */
const KNOWN_DIFFERENCES: Record<string, string[]> = {
  "disk-crud": [
    '- body.properties.tier: "P20"',
    '- body.error.code: "NotFound"',
    '+ body.error.code: "ResourceNotFound"',
  ],
  "error-vm-before-nic": [
    '- body.tags.platformsettings.host_environment.service.platform_optedin_for_rootcerts: "true"',
    '- body.identity.type: "SystemAssigned"',
    "- body.identity.principalId: string",
    "- body.identity.tenantId: string",
    '+ body.properties.osProfile.linuxConfiguration.patchSettings.assessmentMode: "ImageDefault"',
  ],
  "nic-crud": ["status 200 is 202"],
  "nic-joins-backend-pool": [
    '- body.properties.provisioningState: "Succeeded"',
    '- body.properties.frontendIPConfigurations[].properties.provisioningState: "Succeeded"',
    '- body.properties.backendAddressPools[].properties.provisioningState: "Succeeded"',
    '- body.properties.loadBalancingRules[].properties.provisioningState: "Succeeded"',
    "+ retry-after 3",
    '+ body.sku.tier: "Regional"',
    '+ body.properties.provisioningState: "Updating"',
    '+ body.properties.frontendIPConfigurations[].properties.provisioningState: "Updating"',
    '+ body.properties.backendAddressPools[].properties.provisioningState: "Updating"',
    '+ body.properties.loadBalancingRules[].properties.provisioningState: "Updating"',
    "+ body.properties.loadBalancingRules[].properties.disableOutboundSnat: false",
    "+ body.properties.outboundRules: list",
  ],
  "role-assignment-crud": ["+ body.properties.createdBy: string"],
  "vm-etag-412-list": ["+ retry-after 10", "+ header azure-asyncoperation", "+ retry-after 2"],
  "vm-force-delete": [
    "+ body.properties.osProfile.windowsConfiguration.enableVMAgentPlatformUpdates: true",
    "+ retry-after 10",
    "+ retry-after 30",
    "- body.properties.macAddress: string",
    "+ body.properties.dnsSettings.internalDomainNameSuffix: string",
  ],
  "vm-spot-eviction": [
    "+ retry-after 10",
    "+ retry-after 35",
    '- body.properties.hyperVGeneration: "V1"',
    "- body.properties.creationData.imageReference.id: string",
    "- body.properties.diskSizeBytes: 32213303296",
    '+ body.properties.publicNetworkAccess: "Enabled"',
    "+ body.properties.diskSizeBytes: 32212254720",
  ],
};

test("Compute's recordings replay with Azure's status, error code and reply shape", async (context) => {
  const folder = referenceData(context, "arm-recordings/compute");
  const names = readdirSync(folder)
    .map((file) => basename(file, ".json"))
    .filter((name) => ![...NOT_MODELLED, ...LISTS].includes(name));
  const differences: Record<string, string[]> = {};
  for (const name of names) {
    const recorded = exchangesOf(folder, name);
    const exchanges =
      name === "role-assignment-crud" ? await withRealPrincipal(recorded) : recorded;
    const found = await new Replay(exchanges, SCRIPTS[name] ?? {}).run();
    if (found.length > 0)
      differences[name] = [...new Set(found.map((line) => line.replace(/^\d+ /, "")))];
  }

  expect(names).not.toHaveLength(0);
  expect(differences).toEqual(KNOWN_DIFFERENCES);
});

async function recordedAndSimulated(folder: string, name: string) {
  const [{ url, responseBody }] = exchangesOf(folder, name) as [Exchange];
  const { pathname, search } = new URL(url);
  const { json } = await new TestAzure().send("GET", pathname + search);
  return [JSON.parse(JSON.stringify(responseBody)).value, json.value];
}

test("usages have Azure's names and shape", async (context) => {
  const [recorded, simulated] = await recordedAndSimulated(
    referenceData(context, "arm-recordings/compute"),
    "usages",
  );
  const expected = recorded
    .filter(({ name }) => name.value !== "virtualMachineScaleSets")
    .map((usage) => ({ ...usage, limit: expect.any(Number) }));

  expect(simulated).toEqual(expect.arrayContaining(expected));
});

test("sizes have Azure's family, restrictions and capabilities", async (context) => {
  const [recorded, simulated] = await recordedAndSimulated(
    referenceData(context, "arm-recordings/compute"),
    "resource-skus",
  );
  const compared =
    /^(vCPUs|MemoryGB|Max(DataDiskCount|NetworkInterfaces|imumPlatform\w+)|LowPriorityCapable|PremiumIO|EphemeralOSDiskSupported|AcceleratedNetworkingEnabled)$/;
  const summary = ({
    resourceType,
    name,
    tier,
    size,
    family,
    locations,
    restrictions,
    capabilities,
  }) => ({
    resourceType,
    name,
    tier,
    size,
    family,
    locations,
    restrictions,
    capabilities: Object.fromEntries(
      capabilities
        .filter((each) => compared.test(each.name))
        .map((each) => [each.name, each.value]),
    ),
  });

  for (const sku of recorded) {
    const ours = simulated.find(({ name }) => name === sku.name);
    expect.soft(ours && summary(ours)).toEqual(summary(sku));
  }
});
