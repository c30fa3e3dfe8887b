import { expect, it } from "vitest";
import { STUCK } from "../../../shared/engine/runs/stuck.ts";
import { HOUR, MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster, cluster } from "../../support/manifests.ts";
import type { World } from "../../support/world.ts";
import { addMachine, applied, built, demo, reconciled } from "../azure/reconcile/scenes.ts";

const DENIED = { kind: "error", status: 403, code: "AuthorizationFailed", times: 10_000 } as const;

/** The lines about stuck objects that the next stretch of time brings. */
async function stuckDuring(world: World, duration: number) {
  const mark = world.logs.length;
  await world.pass(duration);
  const lines = world.logs.slice(mark).map((line) => JSON.parse(line));
  return lines.filter(({ message }) => message === STUCK);
}

it("says at each resync that an object is stuck, from half an hour of failing until it recovers", async () => {
  const world = await built(demo);
  world.azure.addFault(DENIED);
  await world.api.reconcile(demo);

  expect(await stuckDuring(world, 30 * MINUTE)).toEqual([]);
  for (let resync = 0; resync < 3; resync += 1) {
    expect((await stuckDuring(world, 12 * MINUTE)).at(-1)).toMatchObject({
      level: "warn",
      object: "AzureCluster default/demo",
      detail: expect.stringContaining("AuthorizationFailed"),
    });
  }
  world.azure.clearFaults();
  await reconciled(world);
  expect(await stuckDuring(world, HOUR)).toEqual([]);
});

it("does not call a pause, or a Cluster that waits for machines, stuck", async () => {
  const controlPlaneRef = {
    apiVersion: "controlplane.cluster.x-k8s.io/v1beta1",
    kind: "KubeadmControlPlane",
    name: "demo",
  };
  const { apiVersion, kind } = controlPlaneRef;
  const world = await built(
    { apiVersion, kind, metadata: { name: "demo", namespace: "default" }, spec: {} },
    cluster("demo", { controlPlaneRef }),
    azureCluster("demo", {}, { annotations: {} }),
    cluster("paused", { paused: true }),
    azureCluster("paused", {}, { annotations: {} }),
  );
  expect(await stuckDuring(world, HOUR)).toEqual([]);
  expect((await world.api.condition(cluster()))?.status).not.toBe("True");

  // Its Ready condition has been False all along, but the failure is new.
  world.azure.addFault(DENIED);
  expect(await stuckDuring(world, 25 * MINUTE)).toEqual([]);
});

it("says that a deletion is stuck, and on what", async () => {
  const world = await built(demo);
  await addMachine(world, "demo", "demo-node-subnet");
  await world.api.delete(demo);

  expect(await stuckDuring(world, 30 * MINUTE)).toEqual([]);
  expect((await stuckDuring(world, 12 * MINUTE)).at(-1)?.detail).toContain("vm-nic");
});

it("says which queue nothing takes messages from", async () => {
  const world = await built();
  world.intercept = async ({ label }, proceed) => (label === "send vnet" ? undefined : proceed());
  await applied(world, demo);

  expect(await stuckDuring(world, 9 * MINUTE)).toEqual([]);
  expect((await stuckDuring(world, 3 * MINUTE)).at(-1)).toMatchObject({
    reason: "Unanswered",
    phase: "vnet",
  });
});
