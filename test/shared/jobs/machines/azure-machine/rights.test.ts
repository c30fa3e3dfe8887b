import { describe, expect, it } from "vitest";
import { VM_IDENTITY } from "../../../../support/machines.ts";
import { cluster, groupId, identity, secret } from "../../../../support/manifests.ts";
import { World } from "../../../../support/world.ts";
import { azureMachine, readyNetwork, template } from "./fixture.ts";

const TOKEN = "a-made-up-token-for-the-admin-of-one-namespace";
const WITH_TEAM = {
  SLIPWAY_STATIC_TOKENS: JSON.stringify([{ name: "team", token: TOKEN, roles: ["admin:default"] }]),
};
const APPROVED = "slipway.dev/identity-approved";
const SUBSCRIPTION = groupId("demo").replace(/\/resourceGroups.*/, "");
const USER_ASSIGNED = {
  identity: "UserAssigned",
  userAssignedIdentities: [{ providerID: `azure://${VM_IDENTITY}` }],
};

const roleOn = (scope: string) => ({
  identity: "SystemAssigned",
  systemAssignedIdentityRole: { scope },
});
const clonedFrom = (name: string) => ({
  annotations: { "cluster.x-k8s.io/cloned-from-name": name },
});
const scopesIn = (world) =>
  world.azure.resources().flatMap(({ properties }) => properties?.scope ?? []);

async function azureJson(world, name: string) {
  const { data } = await world.api.get(secret("", `${name}-azure-json`));
  expect(Object.keys(data)).toEqual([
    "azure.json",
    "control-plane-azure.json",
    "worker-node-azure.json",
  ]);
  return JSON.parse(atob(data["worker-node-azure.json"]));
}

describe("a role wider than the cluster's group", () => {
  it("is refused to the admin of one namespace, as is approving one", async () => {
    const { world } = await readyNetwork({}, WITH_TEAM);
    const team = world.api.as(TOKEN);
    for (const object of [
      template("t", roleOn(SUBSCRIPTION)),
      azureMachine("m", roleOn(SUBSCRIPTION)),
      template("t", roleOn(groupId("other")), { annotations: { [APPROVED]: "default/t" } }),
    ]) {
      await expect(team.apply(object)).rejects.toThrow(/403.*rights beyond their cluster/);
    }
    await team.apply(template("t", roleOn(groupId("demo"))));
  });

  it("is given to machines from a template that an admin of all namespaces wrote, and from a class's copy of it", async () => {
    const { world, before, running, remove } = await readyNetwork({}, WITH_TEAM);
    const wide = roleOn(SUBSCRIPTION);
    await world.api.apply(template("original", wide));
    const { annotations } = (await world.api.get(template("original"))).metadata;
    const copied = {
      annotations: { [APPROVED]: annotations[APPROVED], ...clonedFrom("original").annotations },
    };
    await world.api.as(TOKEN).apply(template("copy", wide, copied));
    const machines = [
      await running("a", wide, clonedFrom("original")),
      await running("b", wide, clonedFrom("copy")),
    ];
    expect(scopesIn(world)).toEqual([SUBSCRIPTION, SUBSCRIPTION]);
    await remove(...machines);
    expect(world.portal.names()).toEqual(before);
  });

  it("is not given to a machine that only says that it comes from such a template", async () => {
    const { world, add, fails } = await readyNetwork();
    await world.api.apply(
      template("t", roleOn(groupId("identities")), { annotations: { [APPROVED]: "default/t" } }),
    );
    const mark = world.azure.requests().length;
    await fails(await add("w", roleOn(SUBSCRIPTION), clonedFrom("t")), "IdentityNotApproved");
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("waits for approval if it is on another group, and says how to give that", async () => {
    const { world, add, fails, ready } = await readyNetwork({}, WITH_TEAM);
    const elsewhere = roleOn(groupId("identities"));
    await world.api.as(TOKEN).apply(template("t", elsewhere));
    const vm = await add("w", elsewhere, clonedFrom("t"));
    expect((await fails(vm, "IdentityNotApproved")).message).toContain(
      `annotate AzureMachineTemplate default/t ${APPROVED}: "default/t"`,
    );
    await world.api.annotate(template("t"), { [APPROVED]: "default/t" });
    await ready(vm);
    expect(scopesIn(world)).toEqual([groupId("identities")]);
  });
});

describe("Slipway's own identity", () => {
  it.each(["the app's", "an AzureClusterIdentity's"])(
    "goes on no VM unapproved, if it is %s",
    async (whose) => {
      const { world, add, fails } = await readyNetwork({}, WITH_TEAM);
      const clientID = world.portal.find(VM_IDENTITY).properties.clientId;
      if (whose === "the app's")
        world.restartWith({
          ...WITH_TEAM,
          SLIPWAY_MACHINES: "true",
          SLIPWAY_MANAGED_IDENTITY_CLIENT_ID: clientID,
        });
      else
        await world.api.apply({
          ...identity({ type: "UserAssignedMSI", clientID }),
          metadata: { name: "theirs", namespace: "platform" },
        });
      const vm = await add("w", USER_ASSIGNED, { by: world.api.as(TOKEN) });
      expect((await fails(vm, "IdentityNotApproved")).message).toContain(
        "Slipway itself signs in as",
      );
      expect(world.azure.virtualMachines()).toEqual([]);
    },
  );
});

describe("a template that an admin of all namespaces wrote", () => {
  it("needs no annotation for Slipway's own identity, and its namespace may change all but its rights", async () => {
    const { world, running } = await readyNetwork({}, WITH_TEAM);
    const team = world.api.as(TOKEN);
    const clientID = world.portal.find(VM_IDENTITY).properties.clientId;
    await world.api.apply(identity({ type: "UserAssignedMSI", clientID }, "same"));
    await world.api.apply(template("t", USER_ASSIGNED));
    const edit = (spec: object) => team.patch(template("t"), { spec: { template: { spec } } });

    await edit({ vmSize: "Standard_D4s_v3" });
    await expect(
      edit({ userAssignedIdentities: [{ providerID: `azure://${VM_IDENTITY}-2` }] }),
    ).rejects.toThrow(/403/);
    await running("w", USER_ASSIGNED, { ...clonedFrom("t"), by: team });
  });

  it("does not lend its identity to another namespace", async () => {
    const { world, add, fails } = await readyNetwork({}, WITH_TEAM);
    await world.api.apply(template("t", USER_ASSIGNED, { namespace: "platform" }));
    const vm = await add("w", USER_ASSIGNED, { by: world.api.as(TOKEN) });
    expect((await fails(vm, "IdentityNotApproved")).message).toContain("another namespace's VMs");
  });
});

describe("the admin of one namespace gives no VM", () => {
  it("the role Owner", async () => {
    const { world, add, fails } = await readyNetwork({}, WITH_TEAM);
    const definitionID =
      "/providers/Microsoft.Authorization/roleDefinitions/8e3af657-a8ff-443c-a75c-2fe8c4bcb635";
    const spec = { identity: "SystemAssigned", systemAssignedIdentityRole: { definitionID } };
    const vm = await add("w", spec, { by: world.api.as(TOKEN) });
    expect((await fails(vm, "IdentityNotApproved")).message).toContain("definitionID");
  });

  it("a role in someone else's group, by putting the cluster there", async () => {
    const { world, add, fails } = await readyNetwork({ resourceGroup: "identities" }, WITH_TEAM);
    const vm = await add("w", { identity: "SystemAssigned" }, { by: world.api.as(TOKEN) });
    expect((await fails(vm, "IdentityNotApproved")).message).toContain("not this cluster's own");
  });

  it("such a role through an approved template, unless that names the group", async () => {
    const { world, add, fails, running } = await readyNetwork(
      { resourceGroup: "identities" },
      WITH_TEAM,
    );
    const by = world.api.as(TOKEN);
    const [anyGroup, named] = [{ identity: "SystemAssigned" }, roleOn(groupId("identities"))];
    await world.api.apply(template("any", anyGroup), template("named", named));

    const vm = await add("a", anyGroup, { ...clonedFrom("any"), by });
    expect((await fails(vm, "IdentityNotApproved")).message).toContain(
      `spec.systemAssignedIdentityRole.scope to ${groupId("identities")}`,
    );
    await running("b", named, { ...clonedFrom("named"), by });
    expect(scopesIn(world)).toEqual([groupId("identities")]);
  });
});

it("with machines off, stores a wide role as it is written, whoever writes it", async () => {
  const world = await World.withIdentity(WITH_TEAM);
  await world.api.apply(cluster("demo"));
  for (const [name, api] of Object.entries({ all: world.api, team: world.api.as(TOKEN) })) {
    for (const make of [template, azureMachine]) {
      await api.apply(make(name, roleOn(SUBSCRIPTION)));
      expect((await api.get(make(name))).metadata.annotations).not.toHaveProperty([APPROVED]);
    }
  }
});

describe("azure.json", () => {
  const principal = identity(
    { type: "ServicePrincipal", clientSecret: { name: "credentials" } },
    "principal",
  );
  async function signInAsPrincipal({ world, infrastructure }, namespace = "default") {
    const placed = (object) => ({ ...object, metadata: { ...object.metadata, namespace } });
    await world.api.apply(placed(secret("made-up")), placed(principal));
    await world.api.patch(infrastructure, {
      spec: { identityRef: { name: "principal", namespace } },
    });
  }

  it("names the VM's identity and the network, and holds no secret", async () => {
    const cloudProviderConfigOverrides = {
      rateLimits: [{ name: "defaultRateLimit", config: { cloudProviderRateLimitQPS: "1500m" } }],
      backOffs: { cloudProviderBackoffRetries: 3 },
    };
    const { world, infrastructure, running } = await readyNetwork({ cloudProviderConfigOverrides });
    await signInAsPrincipal({ world, infrastructure });
    await running("w", USER_ASSIGNED, clonedFrom("t"));
    const config = await azureJson(world, "t");
    expect(config).toMatchObject({
      useManagedIdentityExtension: true,
      userAssignedIdentityID: world.portal.find(VM_IDENTITY).properties.clientId,
      resourceGroup: "demo",
      vnetName: "demo-vnet",
      subnetName: "demo-node-subnet",
      securityGroupName: "demo-node-nsg",
      routeTableName: "demo-node-routetable",
      cloudProviderRateLimitQPS: 1.5,
      cloudProviderBackoffRetries: 3,
    });
    expect(JSON.stringify(config)).not.toContain("made-up");
  });

  it("holds the client secret for a VM with no identity, with a warning", async () => {
    const { world, infrastructure, running } = await readyNetwork();
    await signInAsPrincipal({ world, infrastructure });
    const vm = await running("w");
    expect(await azureJson(world, "w")).toMatchObject({ aadClientSecret: "made-up" });
    expect(await world.api.events(vm)).toContainEqual(
      expect.objectContaining({ type: "Warning", reason: "ClientSecretOnVM" }),
    );
  });

  it("does not take the client secret of another namespace's identity", async () => {
    const { world, infrastructure, add, fails } = await readyNetwork();
    await signInAsPrincipal({ world, infrastructure }, "platform");
    await fails(await add("w"), "IdentityNotApproved");
    expect(await world.api.get(secret("", "w-azure-json"))).toBeUndefined();
  });

  it("is left alone if a user supplied it", async () => {
    const { world, running } = await readyNetwork();
    await world.api.apply(secret("mine", "t-azure-json"));
    await running("w", {}, clonedFrom("t"));
    expect((await world.api.get(secret("", "t-azure-json"))).data).toEqual({
      clientSecret: btoa("mine"),
    });
  });
});
