import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { readAzureMachineSpec } from "../../../../../shared/jobs/machines/azure-machine/input.ts";
import { placeMachine } from "../../../../../shared/jobs/machines/azure-machine/placement.ts";
import { planMachine } from "../../../../../shared/jobs/machines/azure-machine/plan.ts";
import { azureMachineRefusals } from "../../../../../shared/jobs/machines/azure-machine/refusals.ts";
import { azureMachineSpec } from "../../../../../shared/model/cluster-api/azure-machine.ts";
import { formatPath, parsePath } from "../../../../../shared/model/problem.ts";
import { referenceData } from "../../../../support/reference-data.ts";

const GROUP = "/subscriptions/s/resourceGroups/g";
const GUIDS = ["00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"];
const compute = (path: string) => `${GROUP}/providers/Microsoft.Compute/${path}`;
const lb = (name: string, type = "Public") => ({
  name,
  type,
  frontendIPs: [{ name: "front" }],
  backendPool: { name: "pool" },
});

const network = {
  subscriptionID: "s",
  location: "westeurope",
  resourceGroup: "g",
  azureEnvironment: "AzurePublicCloud",
  networkSpec: {
    vnet: { name: "vnet", resourceGroup: "g" },
    subnets: [
      { name: "cp", role: "control-plane", cidrBlocks: ["10.0.0.0/16"] },
      { name: "node", role: "node", cidrBlocks: ["10.1.0.0/16"] },
    ],
    apiServerLB: lb("api"),
    nodeOutboundLB: lb("out"),
  },
};

function planOf(fields: object, { labels = {}, networkSpec = {} } = {}) {
  const metadata = { name: "m", namespace: "default", labels };
  const object = {
    apiVersion: "infrastructure.cluster.x-k8s.io/v1beta1",
    kind: "AzureMachine",
    metadata,
    spec: { vmSize: "A", ...fields },
  };
  const common = {
    spec: readAzureMachineSpec(object),
    clusterName: "demo",
    network: { ...network, networkSpec: { ...network.networkSpec, ...networkSpec } },
  };
  const placement = placeMachine({
    ...common,
    machine: { metadata, spec: { version: "v1.33.4" } },
    zones: ["1", "2"],
  });
  return planMachine({ ...common, name: "m", uid: "uid", placement }).resources;
}

/** Sets a path, in which `[0]` stands for a list's entry. */
function withField(base: object, path: string, value: unknown) {
  const copy = structuredClone(base);
  const steps = parsePath(path);
  let parent = copy;
  for (const [index, step] of steps.slice(0, -1).entries()) {
    parent = parent[step] ??= typeof steps[index + 1] === "number" ? [] : {};
  }
  parent[steps.at(-1)!] = value;
  return copy;
}

function leavesOf(schema, path = ""): string[] {
  if (schema.items?.properties) return leavesOf(schema.items, `${path}[0]`);
  if (!schema.properties) return [path];
  return Object.entries(schema.properties).flatMap(([name, each]) =>
    leavesOf(each, path ? `${path}.${name}` : name),
  );
}

const plan = { publisher: "p", offer: "o", sku: "s" };
const gallery = {
  gallery: "g",
  name: "n",
  version: "1.0.0",
  subscriptionID: "s",
  resourceGroup: "g",
};
const set = compute("diskEncryptionSets/key");
const confidential = {
  securityProfile: {
    securityType: "ConfidentialVM",
    uefiSettings: { vTpmEnabled: true, secureBootEnabled: true },
  },
  osDisk: { managedDisk: { securityProfile: { securityEncryptionType: "DiskWithVMGuestState" } } },
};
const other = (prefix: string, names: object) =>
  Object.fromEntries(Object.keys(names).map((name) => [`${prefix}.${name}`, "other"]));

/** Each is a spec, and a value for each of some fields that changes that spec's plan. */
const ACTED_ON: [object, Record<string, unknown>][] = [
  [
    {},
    {
      vmSize: "B",
      providerID: `azure://${compute("virtualMachines/m")}`,
      failureDomain: "2",
      sshPublicKey: btoa("ssh-ed25519 AAAA"),
      additionalTags: { a: "b" },
      "image.id": compute("images/mine"),
      "osDisk.cachingType": "ReadWrite",
      "osDisk.diskSizeGB": 99,
      "osDisk.managedDisk.storageAccountType": "Premium_LRS",
      "osDisk.managedDisk.diskEncryptionSet.id": set,
      "osDisk.diffDiskSettings.option": "Local",
      "additionalCapabilities.ultraSSDEnabled": true,
      "networkInterfaces[0].subnetName": "cp",
      "networkInterfaces[0].privateIPConfigs": 2,
      "networkInterfaces[0].acceleratedNetworking": true,
      subnetName: "cp",
      acceleratedNetworking: true,
      allocatePublicIP: true,
      enableIPForwarding: true,
      dnsServers: ["10.0.0.10"],
      identity: "SystemAssigned",
      "securityProfile.encryptionAtHost": true,
      "securityProfile.securityType": "TrustedLaunch",
      capacityReservationGroupID: compute("capacityReservationGroups/mine"),
      virtualMachineScaleSetID: compute("virtualMachineScaleSets/mine"),
      "diagnostics.boot.storageAccountType": "Disabled",
      disableExtensionOperations: true,
      disableVMBootstrapExtension: false,
    },
  ],
  [
    { image: { marketplace: { ...plan, version: "1" } } },
    {
      ...other("image.marketplace", { ...plan, version: "" }),
      "image.marketplace.thirdPartyImage": true,
    },
  ],
  [
    { image: { computeGallery: { ...gallery, plan } } },
    { ...other("image.computeGallery", gallery), ...other("image.computeGallery.plan", plan) },
  ],
  [
    { image: { sharedGallery: { ...gallery, ...plan } } },
    other("image.sharedGallery", { ...gallery, ...plan }),
  ],
  [
    { osDisk: { diffDiskSettings: { option: "Local" } } },
    { "osDisk.diffDiskSettings.placement": "ResourceDisk" },
  ],
  [
    confidential,
    {
      "osDisk.managedDisk.securityProfile.securityEncryptionType": "VMGuestStateOnly",
      "osDisk.managedDisk.securityProfile.diskEncryptionSet.id": set,
    },
  ],
  [
    { securityProfile: { securityType: "TrustedLaunch" } },
    {
      "securityProfile.uefiSettings.secureBootEnabled": true,
      "securityProfile.uefiSettings.vTpmEnabled": true,
    },
  ],
  [
    { dataDisks: [{ nameSuffix: "a", diskSizeGB: 8 }] },
    {
      "dataDisks[0].nameSuffix": "b",
      "dataDisks[0].diskSizeGB": 9,
      "dataDisks[0].lun": 3,
      "dataDisks[0].cachingType": "None",
      "dataDisks[0].managedDisk.storageAccountType": "UltraSSD_LRS",
      "dataDisks[0].managedDisk.diskEncryptionSet.id": set,
    },
  ],
  [
    {
      identity: "UserAssigned",
      userAssignedIdentities: [
        { providerID: `${GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/a` },
      ],
    },
    {
      "userAssignedIdentities[0].providerID": `azure://${GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/b`,
    },
  ],
  [
    { identity: "SystemAssigned" },
    {
      roleAssignmentName: GUIDS[0],
      "systemAssignedIdentityRole.name": GUIDS[0],
      "systemAssignedIdentityRole.scope": "/subscriptions/s/",
      "systemAssignedIdentityRole.definitionID": `/providers/Microsoft.Authorization/roleDefinitions/${GUIDS[1]}`,
    },
  ],
  [
    { spotVMOptions: {} },
    { "spotVMOptions.evictionPolicy": "Delete", "spotVMOptions.maxPrice": "0.5" },
  ],
  [
    {
      diagnostics: {
        boot: {
          storageAccountType: "UserManaged",
          userManaged: { storageAccountURI: "https://a.test" },
        },
      },
    },
    { "diagnostics.boot.userManaged.storageAccountURI": "https://b.test" },
  ],
  [
    { vmExtensions: [{ name: "e", publisher: "p", version: "1.0" }] },
    {
      ...other("vmExtensions[0]", { name: "", publisher: "", version: "" }),
      "vmExtensions[0].settings": { a: "b" },
      "vmExtensions[0].protectedSettings": { a: "b" },
    },
  ],
];

const DISK = { dataDisks: [{ nameSuffix: "a", diskSizeGB: 8 }] };

/** A spec, a field and its value, and the path that the refusal names if that is another. */
const REFUSED: [object, string, unknown, string?][] = [
  [{}, "osDisk.osType", "Windows"],
  [
    DISK,
    "dataDisks[0].managedDisk.securityProfile.securityEncryptionType",
    "VMGuestStateOnly",
    "dataDisks[0].managedDisk.securityProfile",
  ],
  [
    DISK,
    "dataDisks[0].managedDisk.securityProfile.diskEncryptionSet.id",
    set,
    "dataDisks[0].managedDisk.securityProfile",
  ],
];

describe("each field of an AzureMachine", () => {
  const trials = ACTED_ON.flatMap(([base, fields]) =>
    Object.entries(fields).map(([path, value]) => ({ base, path, value })),
  );
  const tried = [...trials.map(({ path }) => path), ...REFUSED.map(([, path]) => path)].toSorted();

  it("has a trial", () => {
    expect(tried).toEqual(leavesOf(z.toJSONSchema(azureMachineSpec)).toSorted());
  });

  it("of CAPZ's CRD has a trial", (context) => {
    const crd = parse(
      readFileSync(
        referenceData(context, "crds", "infrastructure.cluster.x-k8s.io_azuremachines.yaml"),
        "utf8",
      ),
    );
    const { schema } = crd.spec.versions.find(({ name }) => name === "v1beta1");
    expect(tried).toEqual(leavesOf(schema.openAPIV3Schema.properties.spec).toSorted());
  });

  it.each(trials)("$path changes the plan", ({ base, path, value }) => {
    expect(JSON.stringify(planOf(withField(base, path, value)))).not.toEqual(
      JSON.stringify(planOf(base)),
    );
  });

  it.each([
    ...REFUSED,
    [{}, "sshPublicKey", "ssh-rsa AAAA"],
    [{}, "image.id", `${GROUP}/providers/Microsoft.Compute/images/..`],
    [{}, "userAssignedIdentities", [{ providerID: "x" }]],
    [DISK, "dataDisks[1]", DISK.dataDisks[0], "dataDisks[1].nameSuffix"],
    [
      { identity: "SystemAssigned" },
      "systemAssignedIdentityRole.scope",
      `${GROUP}/providers/../../other`,
    ],
    [
      { osDisk: { diffDiskSettings: { option: "Local" } } },
      "spotVMOptions.evictionPolicy",
      "Deallocate",
    ],
    [{ networkInterfaces: [{}] }, "subnetName", "node"],
    [{}, "osDisk.size", 8],
  ] as typeof REFUSED)("is refused by name: %j with %s = %j", (base, path, value, named = path) => {
    expect(() => planOf(withField(base, path, value))).toThrow(`spec.${named}: `);
  });

  it("that names one machine is refused in a template, which is warned of the client secret", () => {
    const spec = { vmSize: "A", providerID: "azure:///x" };
    const { problems, warnings } = azureMachineRefusals(spec, { isTemplate: true });
    expect([problems, warnings].map((found) => found.map(({ path }) => formatPath(path)))).toEqual([
      ["providerID"],
      ["identity"],
    ]);
  });
});

describe("a primary NIC's pools", () => {
  const labels = { "cluster.x-k8s.io/control-plane": "" };
  const twoFrontends = {
    ...lb("api"),
    frontendIPs: [{ name: "front" }, { name: "inner", privateIP: "10.0.0.100" }],
  };
  const withGateway = [
    { name: "node", role: "node", cidrBlocks: [], natGateway: { name: "gateway" } },
  ];

  it.each([
    ["a public control plane", {}, { labels }, ["api/pool"]],
    [
      "one with a private frontend too",
      {},
      { labels, networkSpec: { apiServerLB: twoFrontends } },
      ["api/pool", "api-internal/pool-internal"],
    ],
    [
      "a private control plane",
      {},
      {
        labels,
        networkSpec: { apiServerLB: lb("api", "Internal"), controlPlaneOutboundLB: lb("egress") },
      },
      ["api/pool", "egress/pool"],
    ],
    ["a worker", {}, {}, ["out/pool"]],
    ["a worker behind a NAT gateway", {}, { networkSpec: { subnets: withGateway } }, []],
    ["a worker with a public IP", { allocatePublicIP: true }, {}, []],
  ])("for %s", (_, spec, options, pools) => {
    const [{ properties }] = planOf(spec, options).find(({ id }) => id.endsWith("m-nic"))!.desired
      .properties.ipConfigurations;
    const joined = properties.loadBalancerBackendAddressPools.map(({ id }) =>
      id.replace(/.*loadBalancers\/(.*)\/backendAddressPools/, "$1"),
    );
    expect(joined).toEqual(pools);
  });
});
