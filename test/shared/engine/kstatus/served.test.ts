import { expect, test } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { collectionOf, pathOf } from "../../../support/api-client.ts";
import { kstatus } from "../../../support/kstatus.ts";
import { wholeCluster } from "../../../support/machines.ts";
import { azureCluster, cluster, identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

const network = azureCluster();
const stateOf = async (world: World, object) => kstatus(await world.api.get(object));
const stallOf = (world: World, object) => world.api.condition(object, "Stalled");

test("a network is in progress in every answer until it is ready, and again after an edit", async () => {
  const world = await World.withIdentity();
  const { api } = world;
  const collection = collectionOf(network);

  const dryRun = await api.request("POST", `${collection}?dryRun=All`, network);
  const created = await api.request("POST", collection, network);
  const list = await api.request("GET", collection);
  const event = await api.request("GET", `${collection}?watch=true&resourceVersion=_`);
  const status = await api.request("GET", `${pathOf(network)}/status`);
  const answers = [dryRun.body, created.body, list.body.items[0], event.body.object, status.body];
  expect(answers.map(kstatus)).toEqual(answers.map(() => "InProgress"));

  await world.until(async () => (await stateOf(world, network)) !== "InProgress");
  expect(await api.isReady(network)).toBe(true);

  const edit = (team: string) => api.patch(network, { spec: { additionalTags: { team } } });
  await api.annotate(network, { "cluster.x-k8s.io/paused": "" });
  await world.settle();
  expect(await stateOf(world, network)).toBe("Current");
  expect(kstatus(await edit("a"))).toBe("InProgress");
  await world.settle();
  expect(await stallOf(world, network)).toMatchObject({ reason: "Paused" });

  expect(kstatus(await api.annotate(network, { "cluster.x-k8s.io/paused": null }))).toBe(
    "InProgress",
  );
  await world.until(async () => (await stateOf(world, network)) !== "InProgress");
  expect(await stateOf(world, network)).toBe("Current");
});

test("a failure stalls, but not while something is missing or a fix elsewhere is on its way", async () => {
  const world = new World();
  const both = [azureCluster("demo", {}, { annotations: {} }), cluster()];
  const states = () => Promise.all(both.map((each) => stateOf(world, each)));
  await world.api.apply(...both);
  await world.settle();
  expect(await world.api.condition(network)).toMatchObject({ reason: "IdentityNotFound" });
  expect(await states()).toEqual(["InProgress", "InProgress"]);

  await world.api.apply(identity({ allowedNamespaces: { list: ["other"] } }));
  await world.settle();
  expect(await states()).toEqual(["Failed", "Failed"]);

  // It stalls with no write to it, so a watch that is up to date must still be sent it.
  const { metadata } = (await world.api.request("GET", collectionOf(network))).body;
  const watched = `${collectionOf(network)}?watch=true&resourceVersion=${metadata.resourceVersion}`;
  expect(kstatus((await world.user.request("GET", watched)).body.object)).toBe("Failed");

  // A provider or a script that sends the status back does not store the addition.
  const read = await world.api.get(network);
  const { body } = await world.api.request("PUT", `${pathOf(network)}/status`, read);
  expect(body.metadata.resourceVersion).toBe(read.metadata.resourceVersion);

  // A condition of that type that the API cannot have added is the writer's own.
  const own = { ...read.status.conditions.at(-1), type: "Reconciling", status: "False" };
  const status = { conditions: [...read.status.conditions, own] };
  const tried = await world.api.request("PATCH", `${pathOf(network)}/status?dryRun=All`, {
    status,
  });
  expect(tried.body.status.conditions).toContainEqual(own);

  await world.api.apply(identity({ allowedNamespaces: { list: ["default"] } }));
  await world.until(async () => {
    if (await world.api.isReady(network)) return true;
    expect(await states()).toEqual(["InProgress", "InProgress"]);
    return false;
  });

  // With no control plane it is never going to be Ready, which beats a wait that times out.
  await world.settle();
  expect(await stallOf(world, cluster())).toMatchObject({ reason: "NoReference" });
});

test("with machines off nobody waits for their objects, and a Cluster only while it has a provider", async () => {
  const world = await World.withIdentity();
  const objects = wholeCluster();
  const [owner, controlPlane] = ["Cluster", "KubeadmControlPlane"].map((kind) =>
    objects.find((each) => each.kind === kind)!,
  );
  await world.api.apply(...objects);
  await world.settle();
  await world.pass(2 * MINUTE);

  for (const object of objects.filter(({ kind }) => kind !== "Cluster")) {
    expect([object.kind, await stateOf(world, object)]).toEqual([object.kind, "Current"]);
  }
  expect((await world.api.get(controlPlane)).status).toBeUndefined();
  expect(await stallOf(world, owner)).toMatchObject({ reason: "WaitingForProvider" });

  for (const [ready, state] of [
    [false, "InProgress"],
    [true, "Current"],
  ] as const) {
    await world.api.request("PATCH", `${pathOf(controlPlane)}/status`, { status: { ready } });
    await world.settle();
    expect(await stateOf(world, owner)).toBe(state);
  }
});

test.each([
  ["Paused", { spec: { paused: true } }],
  ["ObserveOnly", { metadata: { annotations: { "slipway.dev/observe-only": "true" } } }],
])(
  "machine objects that wait for enrolment stall while their Cluster is %s",
  async (reason, hold) => {
    const world = new World({ SLIPWAY_MACHINES: "true" });
    const objects = wholeCluster();
    const [owner, ...members] = ["Cluster", "KubeadmControlPlane", "MachineDeployment"].map(
      (kind) => objects.find((each) => each.kind === kind)!,
    );
    await world.api.apply(...objects);
    for (const member of members) expect(await stateOf(world, member)).toBe("InProgress");

    await world.api.patch(owner, hold);

    for (const member of members) expect(await stallOf(world, member)).toMatchObject({ reason });
  },
);
