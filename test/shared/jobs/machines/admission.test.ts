import { describe, expect, it } from "vitest";
import { wholeCluster, worldWithMachines } from "../../../support/machines.ts";
import { identity, secret } from "../../../support/manifests.ts";

const OFF = { SLIPWAY_MACHINES: "false" };
const windows = () => wholeCluster({ machine: { osDisk: { osType: "Windows" } } });

it("warns with machines off that a Cluster gets none, and that its machine objects are only stored", async () => {
  const world = await worldWithMachines(OFF);
  const { warnings } = await world.api.plan(...wholeCluster());
  expect(warnings).toEqual(
    expect.arrayContaining([
      "Cluster default/demo: Slipway makes networks in Azure, but no machines",
      expect.stringContaining("KubeadmControlPlane is stored only"),
      expect.stringContaining("MachineDeployment is stored only"),
    ]),
  );
});

it.each([
  ["false", 1],
  ["true", 0],
])("with machines %s, has %i warnings about the cloud provider's overrides", async (on, count) => {
  const world = await worldWithMachines({ SLIPWAY_MACHINES: on });
  const network = { cloudProviderConfigOverrides: { backOffs: { cloudProviderBackoff: true } } };
  const { warnings } = await world.api.plan(...wholeCluster({ network }));
  expect(warnings.filter((text) => /Overrides: is stored only/.test(text))).toHaveLength(count);
});

describe("with machines on", () => {
  it.each([
    ["an even control plane", wholeCluster({ controlPlanes: 2 }), /spec\.replicas/],
    ["Ignition", wholeCluster({ kubeadm: { format: "ignition" } }), /format.*[Ii]gnition/],
    ["Windows", windows(), /AzureMachineTemplate default\/demo-control-plane.*osType/],
    ["a misspelt field", wholeCluster({ machine: { vmSise: "x" } }), /vmSise/],
  ])("refuses %s by name, in a plan and in a write", async (_, demo, cause) => {
    const world = await worldWithMachines();
    await expect(world.api.plan(...demo)).rejects.toThrow(cause);
    await expect(world.api.apply(...demo)).rejects.toThrow(cause);
  });

  it("does not call its objects stored only", async () => {
    const world = await worldWithMachines();
    const { warnings } = await world.api.plan(...wholeCluster());
    expect(warnings.filter((text) => /stored only|no machines|client secret/.test(text))).toEqual(
      [],
    );
  });

  it("warns of a client secret that would go onto a VM", async () => {
    const world = await worldWithMachines();
    const clientSecret = { name: "credentials", namespace: "default" };
    const principal = identity({ type: "ServicePrincipal", clientSecret }, "principal");
    const demo = wholeCluster({ network: { identityRef: { name: "principal" } } });
    const { warnings } = await world.api.plan(secret("s3cret"), principal, ...demo);
    expect(warnings).toContainEqual(expect.stringMatching(/demo-md-0.*client secret/));
  });

  it("stores the same faults for a Cluster that is exempt", async () => {
    const world = await worldWithMachines();
    const demo = windows();
    Object.assign(demo.cluster.metadata, { annotations: { "slipway.dev/machines": "false" } });
    await world.api.apply(...demo);
    expect((await world.api.plan(...demo)).warnings).toContainEqual(
      expect.stringContaining("stored only"),
    );
  });

  it("keeps an object editable that was stored with a fault, and builds nothing from it", async () => {
    const world = await worldWithMachines(OFF);
    const demo = wholeCluster({ controlPlanes: 2 });
    await world.api.apply(...demo);
    world.restartWith({ SLIPWAY_MACHINES: "true" });
    await world.api.annotate(demo.controlPlane, { team: "platform" });
    await world.until(
      async () => (await world.api.condition(demo.cluster))?.reason === "InvalidSpec",
    );
    expect(world.azure.virtualMachines()).toEqual([]);
  });
});
