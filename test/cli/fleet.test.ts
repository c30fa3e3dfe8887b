import picocolors from "picocolors";
import { beforeAll, expect, test } from "vitest";
import { Client } from "../../cli/client/client.ts";
import { ApiError, ConnectionError } from "../../cli/client/transport.ts";
import { reconcileSelected } from "../../cli/commands/reconcile.ts";
import { dataOf } from "../../cli/get/format.ts";
import { watch } from "../../cli/get/watch.ts";
import { planFleet, requireAllPlanned } from "../../cli/plan/fleet.ts";
import { renderFleet } from "../../cli/render/plan-fleet.ts";
import { hasChanges } from "../../shared/model/preview.ts";
import { configMap, serverOf } from "../shared/operations/installations.ts";
import { azureCluster, cluster } from "../support/manifests.ts";
import { World } from "../support/world.ts";
import { kindNamed } from "./objects.ts";
import { tableOf } from "./tables.ts";
import { recordingTerminal } from "./terminal.ts";

let world: World;
const labelled = (name: string, env: string, spec = {}) => {
  const plain = cluster(name, spec);
  return { ...plain, metadata: { ...plain.metadata, labels: { env } } };
};

beforeAll(async () => {
  world = await World.withIdentity();
  await world.api.apply(
    labelled("quay", "prod"),
    azureCluster("quay", {}, { annotations: {} }),
    labelled("asleep", "prod", { paused: true }),
    azureCluster("broken", { identityRef: { name: "missing" } }),
  );
  await world.settle();
});

test("the fleet's plan shows one cluster's drift, though another cannot be planned", async () => {
  const planned = (selector?: string) => planFleet(serverOf(world), { selector, timeout: 0 });
  expect(hasChanges(await planned("env=prod"))).toBe(false);
  await world.portal.edit("quay-vnet", (vnet) => delete vnet.tags.Name);
  const mark = world.requestsSince().length;

  const plan = await planned();
  expect(hasChanges(plan)).toBe(true);
  expect(renderFleet(plan, picocolors.createColors(false)).join("\n")).toMatch(
    /~ change virtualNetworks\/quay-vnet.*Compared 2 clusters.*not repaired:\n {2}Cluster default\/asleep/s,
  );
  expect(plan.fleet.failed).toEqual([
    { object: "AzureCluster default/broken", message: expect.stringContaining("missing") },
  ]);
  expect(() => requireAllPlanned(plan)).toThrow("1 of 3 clusters could not be planned");
  expect((await planned("env=prod")).fleet.failed).toEqual([]);
  expect(world.writesSince(mark)).toEqual([]);
});

test("a pause hides no drift", async () => {
  await world.api.patch(cluster("quay"), { spec: { paused: true } });
  await world.portal.edit("quay-vnet", (vnet) => delete vnet.tags.Name);

  const plan = await planFleet(serverOf(world), { selector: "env=prod", timeout: 0 });

  await world.api.patch(cluster("quay"), { spec: { paused: null } });
  expect([hasChanges(plan), plan.fleet.paused.length]).toEqual([true, 2]);
  expect(plan.warnings.join()).not.toContain("none of this would be done");
});

test("500 clusters are planned in small requests, few at a time, and a refusal of all ends it", async () => {
  const items = Array.from({ length: 500 }, (_, index) => cluster(`c${index}`));
  const sizes: number[] = [];
  let [open, mostOpen, isRefused] = [0, 0, false];
  const send = async (method, path, sent) => {
    if (method === "GET")
      return { body: { items: path.includes("/clusters?") ? items : [] }, warnings: [] };
    sizes.push(sent.items.length);
    mostOpen = Math.max(mostOpen, (open += 1));
    await Promise.resolve();
    open -= 1;
    if (isRefused) throw new ApiError(403, "no rights");
    return { body: { resources: [], warnings: [] }, warnings: [] };
  };
  const server = { send, sleep: async () => {} };

  expect((await planFleet(server, { timeout: 0 })).fleet.planned).toHaveLength(500);
  expect([Math.max(...sizes), mostOpen]).toEqual([10, 2]);
  [sizes.length, isRefused] = [0, true];
  await expect(planFleet(server, { timeout: 0 })).rejects.toThrow("no rights");
  expect(sizes.length).toBeLessThan(10);
});

test("reconcile takes a selector, and leaves a paused cluster alone", async () => {
  const { terminal, lines } = recordingTerminal();
  const selection = { kind: kindNamed("Cluster"), namespace: "", name: undefined, selector: "env" };
  await reconcileSelected(new Client(serverOf(world).send), selection, undefined, terminal);
  expect(lines).toEqual([
    "Warning: Cluster default/asleep is left alone: Paused: Cluster default/asleep is paused",
    "Cluster default/quay will be reconciled now",
  ]);
  await world.settle();
  expect(world.portal.find("quay-vnet").tags.Name).toBe("quay-vnet");
});

test("kubectl's tables show a pause by annotation, on the Cluster and on its Ready network", async () => {
  await world.api.annotate(cluster("quay"), { "cluster.x-k8s.io/paused": "" });
  await world.settle();
  expect((await tableOf(world, "Cluster"))[1]).toMatchObject({ Reason: "Paused", Paused: true });
  expect((await tableOf(world, "AzureCluster"))[1]).toMatchObject({
    Ready: "True",
    Reason: "Paused",
  });
});

test("a watch prints what comes, changes and goes, and outlasts a server that is down", async () => {
  const { terminal, lines } = recordingTerminal();
  const [own, stop] = [new World(), new AbortController()];
  let isDown = false;
  const client = new Client((...call) =>
    isDown ? Promise.reject(new ConnectionError("No answer.")) : serverOf(own).send(...call),
  );
  const steps = [
    () => own.api.apply(configMap("one")),
    () => {},
    () => (isDown = true),
    () => own.api.apply(configMap("one", "changed"), configMap("two")),
    () => (isDown = false),
    () => own.api.delete(configMap("one")),
    () => stop.abort(),
  ];
  const selection = { kind: kindNamed("ConfigMap"), namespace: "default", name: undefined };
  const options = {
    output: "name" as const,
    sleep: async () => steps.shift()!(),
    signal: stop.signal,
  };
  await watch({ client, selection, objects: [] }, options, terminal);

  expect(lines).toEqual([
    "No configmaps found in namespace default.",
    "configmap/one",
    "Warning: No answer. Still watching.",
    "configmap/one",
    "configmap/two",
    "The server answers again.",
    "ConfigMap default/one has gone",
  ]);
});

test("a watch of 500 objects lists them every ten seconds", async () => {
  const [stop, waits] = [new AbortController(), [] as number[]];
  const objects = Array.from({ length: 500 }, (_, index) => configMap(`c${index}`));
  const selection = { kind: kindNamed("ConfigMap"), namespace: "default", name: undefined };
  const sleep = async (duration: number) => (waits.push(duration), stop.abort());
  const client = new Client(serverOf(world).send);

  const options = { output: "name" as const, sleep, signal: stop.signal };
  await watch({ client, selection, objects }, options, recordingTerminal().terminal);

  expect(waits).toEqual([10_000]);
});

test("managedFields are printed only when asked for", () => {
  const object = {
    ...configMap("one"),
    metadata: { name: "one", managedFields: [{ manager: "a" }] },
  };
  expect(dataOf(object, {})).toEqual({ ...object, metadata: { name: "one" } });
  expect(dataOf(object, { showManagedFields: true })).toEqual(object);
});
