import { expect, test } from "vitest";
import { DUE_PARTITION } from "../../../../../shared/store/due-index.ts";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { azureMachine, named, POLICY, readyScene, V2, type Scene } from "../machine/scenes.ts";

function machineSet({ deployment }: Scene, spec: object = {}) {
  return { ...named("MachineSet", "pool"), spec: { ...deployment.spec, replicas: 1, ...spec } };
}

test("scaling down takes the annotated Machine, then follows the policy, and spares the protected", async () => {
  const scene = await readyScene();
  const { world, api, deployment, workerNames, vms, scale, ready, reason } = scene;
  const born = await workerNames();
  for (const replicas of [2, 3, 4]) {
    await scale(replicas);
    await ready();
    born.push(...(await workerNames()).filter((name) => !born.includes(name)));
  }
  const [first, second, third, fourth] = born;
  await api.patch(deployment, {
    spec: { strategy: { rollingUpdate: { deletePolicy: "Oldest" } } },
  });
  await api.annotate(deployment, { [POLICY]: "orphan" });
  await api.annotate(named("Machine", third), { "cluster.x-k8s.io/delete-machine": "yes" });
  await api.annotate(azureMachine(first), { [POLICY]: "protect" });
  await scale(3);
  await ready();
  expect(new Set(vms())).toEqual(new Set([first, second, fourth]));

  await scale(2);
  await ready();
  expect(new Set(vms())).toEqual(new Set([first, fourth]));

  await scale(0);
  await reason(deployment, "DeletionProtected");
  await world.pass(5 * MINUTE);
  expect(vms()).toEqual([first]);
  await api.annotate(azureMachine(first), { [POLICY]: null });
  await ready();
  expect(vms()).toEqual([]);
});

test("a MachineSet of its own names Machines by its template, and scales through either version", async () => {
  const scene = await readyScene({ workers: 0 });
  const { world, api, vms, gone } = scene;
  const machineNamingStrategy = { template: "{{ .cluster.name }}-gpu-{{ .random }}" };
  const set = machineSet(scene, { machineNamingStrategy, deletePolicy: "Newest" });
  await api.apply(set);
  await world.until(() => api.isReady(set));
  expect((await api.get({ ...set, apiVersion: V2 })).spec).toMatchObject({
    machineNaming: machineNamingStrategy,
    deletion: { order: "Newest" },
  });

  const scale = named("MachineSet", "pool/scale", V2);
  await api.patch(scale, { spec: { replicas: 2 } });
  await world.until(() => api.isReady(set));
  expect(vms()).toEqual(Array(2).fill(expect.stringMatching(/^demo-gpu-\w{5}$/)));
  expect((await api.get(scale)).status).toEqual({
    replicas: 2,
    selector: "cluster.x-k8s.io/cluster-name=demo,cluster.x-k8s.io/set-name=pool",
  });

  await api.delete(set);
  await gone(set);
  expect(vms()).toEqual([]);
});

test("a set makes nothing while a template is missing or its version could not join", async () => {
  const scene = await readyScene({ workers: 0 });
  const { world, api, manifests, workers, reason } = scene;
  const set = machineSet(scene);
  await api.delete(manifests.workerTemplate);
  await api.apply(set);
  await reason(set, "TemplateNotFound");

  await api.patch(set, { spec: { template: { spec: { version: "v1.32.7" } } } });
  await api.apply(manifests.workerTemplate);
  await reason(set, "PreflightCheckFailed");
  await world.pass(MINUTE);
  expect((await api.condition(set))?.message).toContain(
    "set spec.template.spec.version to v1.33.4",
  );
  expect(await workers()).toEqual([]);

  await api.patch(set, { spec: { template: { spec: { version: "v1.33.4" } } } });
  await world.until(() => api.isReady(set));
});

test("crashes between the writes of a scale-up never make a Machine too many, or half of one", async () => {
  const { world, scale, ready, workerNames, vms } = await readyScene({ workers: 0 });
  let writes = 0;
  let crashes = 0;
  world.intercept = async (effect, proceed) => {
    const result = await proceed();
    // A crash after a due entry is one before its row, and would lose the user's own request.
    const isRowWrite =
      effect.target === "table" && effect.writes && effect.partition !== DUE_PARTITION;
    // Each attempt gets a little further than the last.
    if (isRowWrite && crashes < 25 && ++writes > crashes) {
      [writes, crashes] = [0, crashes + 1];
      world.crash();
    }
    return result;
  };
  const seen = new Set<string>();
  await scale(3).catch(() => {});
  await world.until(async () => {
    for (const name of await workerNames().catch(() => [])) seen.add(name);
    return crashes === 25;
  });
  await ready();
  expect(vms()).toHaveLength(3);
  expect(vms()).toEqual(expect.arrayContaining([...seen]));
  expect(await workerNames()).toEqual(vms());
});
