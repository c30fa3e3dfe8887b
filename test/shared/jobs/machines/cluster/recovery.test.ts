import { expect, test } from "vitest";
import { MINUTE, SECOND } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { worldWithMachines } from "../../../../support/machines.ts";
import { appliedScene, azureMachine, named, readyScene, sceneIn } from "../machine/scenes.ts";

const RESYNC = 10 * MINUTE;

const withFinalizer = (object) => ({
  ...object,
  metadata: { ...object.metadata, finalizers: ["slipway.dev/machines"] },
});

test("a pause so short that the Cluster never sees it holds nothing back for good", async () => {
  const { world, api, manifests, deployment, scale, reason, vms } = await readyScene();
  let release: (() => void) | undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  const send = world.bus.send.bind(world.bus);
  world.bus.send = async (queue, ...rest) => {
    if (queue === "check-machines") void released.then(() => send(queue, ...rest));
    else await send(queue, ...rest);
  };
  await api.patch(manifests.cluster, { spec: { paused: true } });
  await scale(2);
  await reason(deployment, "Paused");
  await api.patch(manifests.cluster, { spec: { paused: false } });
  release?.();

  await world.until(() => vms().length === 2, 2 * RESYNC);
  expect((await api.condition(deployment, "Paused"))?.status).toBe("False");
});

test("a deployment goes on once another provider's leftover is deleted", async () => {
  const { world, api, manifests, deployment, reason, vms } = sceneIn(await worldWithMachines());
  const labels = { "cluster.x-k8s.io/deployment-name": deployment.metadata.name };
  const { metadata, ...type } = named("Machine", "theirs");
  const spec = { ...deployment.spec.template.spec, providerID: "azure:///theirs" };
  spec.infrastructureRef = { ...spec.infrastructureRef, kind: "AzureMachine" };
  spec.bootstrap = { configRef: { ...spec.bootstrap.configRef, kind: "KubeadmConfig" } };
  const leftover = { ...type, metadata: { ...metadata, labels }, spec };
  await api.apply(leftover, ...manifests);
  await reason(deployment, "MadeByAnotherProvider");
  await world.pass(5 * MINUTE);

  await api.delete(leftover);
  await world.until(() => vms().length === 1, 2 * RESYNC);
  expect(vms()).toHaveLength(1);
});

test("the finalizer in a manifest adds no machine to another provider's control plane", async () => {
  const { world, api, manifests, deployment, list } = sceneIn(await worldWithMachines());
  await api.apply(manifests.controlPlane);
  const status = { replicas: 3, ready: true };
  await api.request("PATCH", `${pathOf(manifests.controlPlane)}/status`, { status });
  const set = { ...named("MachineSet", "by-hand"), spec: deployment.spec };
  await api.apply(withFinalizer(deployment), withFinalizer(set));
  await api.apply(...manifests.filter((each) => each !== deployment));
  await world.pass(2 * MINUTE);

  expect([(await list("MachineSet")).length, await list("Machine")]).toEqual([1, []]);
  expect((await api.condition(deployment))?.reason).toBe("WaitingForControlPlane");
});

test("with machines off, the finalizer does not keep an object that has made nothing", async () => {
  const scene = sceneIn(await worldWithMachines({ SLIPWAY_MACHINES: "false" }));
  const { world, api, manifests, deployment } = scene;
  const workers = [
    deployment,
    { ...named("MachineSet", "by-hand"), spec: deployment.spec },
    { ...named("Machine", "by-hand"), spec: deployment.spec.template.spec },
  ];
  await api.apply(manifests.cluster, ...workers.map(withFinalizer));
  await world.pass(SECOND);
  for (const worker of workers) await api.delete(worker);
  await world.pass(MINUTE);
  expect(await Promise.all(workers.map((worker) => api.get(worker)))).toEqual(
    workers.map(() => undefined),
  );
});

test("a deployment that another operator controls is still the Cluster's to run and count", async () => {
  const { world, api, manifests, deployment, vms } = await readyScene({ workers: 0 });
  const owner = { apiVersion: "example.test/v1", kind: "Fleet", name: "all", uid: "1" };
  const ownerReferences = [{ ...owner, controller: true }];
  await api.apply({
    ...deployment,
    metadata: { ...deployment.metadata, name: "owned", ownerReferences },
    spec: { ...deployment.spec, replicas: 1 },
  });
  await world.pass(10 * SECOND);
  expect(await api.isReady(manifests.cluster)).toBe(false);
  await world.until(() => api.isReady(manifests.cluster), RESYNC);
  expect(vms()).toHaveLength(1);
});

test.each([
  ["InfrastructureDeleted", azureMachine],
  [
    "BootstrapConfigDeleted",
    (name: string) => named("KubeadmConfig", name, "bootstrap.cluster.x-k8s.io/v1beta1"),
  ],
])("a part that is deleted before its Machine has joined is %s", async (cause, partNamed) => {
  const { world, api, manifests, workers, workerNames, reason } = await appliedScene();
  await world.until(async () => (await workers())[0]?.status?.bootstrapReady);
  const [name = ""] = await workerNames();
  await api.delete(partNamed(name));
  await reason(manifests.cluster, cause, 5 * MINUTE);
  expect((await api.condition(manifests.cluster))?.message).toContain(name);
});
