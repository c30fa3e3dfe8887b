import { expect, test } from "vitest";
import { HOUR } from "../../../../shared/runtime/clock.ts";
import { World } from "../../../support/world.ts";
import { ADDONS, BareCluster, proxy, resourceSet } from "./bare-cluster.ts";

const metadata = { name: "manifests", namespace: "default" };
const BINDING = {
  apiVersion: `${ADDONS}/v1beta1`,
  kind: "ClusterResourceSetBinding",
  metadata: { name: "demo", namespace: "default" },
};
const SETTINGS = "/api/v1/namespaces/default/configmaps/settings";

const settings = (data: string) =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: ${data}}`;
const configMap = (text: string) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata,
  data: { "all.yaml": text },
});
const secret = (text: string, type = `${ADDONS}/resource-set`) => {
  return { apiVersion: "v1", kind: "Secret", metadata, type, stringData: { "all.yaml": text } };
};
const FROM_SECRET = { resources: [{ kind: "Secret", name: "manifests" }] };

test.each(["v1beta1", "v1beta2"])(
  "a set in %s applies a definition before its objects, once",
  async (version) => {
    const bare = await BareCluster.create();
    const { world } = bare;
    const manifests = `
apiVersion: example.test/v1
kind: Goose
metadata: {name: grey, namespace: pond}
spec: {mode: 0644, flies: yes, born: 2020-01-01}
--- # a comment
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: geese.example.test}
    spec: {group: example.test, scope: Namespaced, names: {kind: Goose, plural: geese}, versions: [{name: v1, served: true}]}
  - {apiVersion: v1, kind: Namespace, metadata: {name: pond}}
---
`;
    await world.api.apply(configMap(manifests), resourceSet({}, version));
    await world.settle();

    const goose = bare.request("GET", "/apis/example.test/v1/namespaces/pond/geese/grey");
    expect(goose.spec).toEqual({ mode: 420, flies: true, born: "2020-01-01" });
    expect(await world.api.condition(resourceSet(), "ResourcesApplied")).toMatchObject({
      status: "True",
    });
    const record = {
      kind: "ConfigMap",
      name: "manifests",
      applied: true,
      hash: expect.stringMatching(/^sha256:/),
    };
    expect((await world.api.get(BINDING)).spec).toMatchObject({
      clusterName: "demo",
      bindings: [{ clusterResourceSetName: "extras", resources: [record] }],
    });

    await world.api.apply(configMap(settings("{a: b}")));
    await world.settle();
    await world.api.delete(resourceSet());
    await world.settle();
    expect(bare.writes).toHaveLength(3);
    expect([await world.api.get(BINDING), await world.api.get(resourceSet())]).toEqual([
      undefined,
      undefined,
    ]);
  },
);

test("ApplyOnce accepts an object that exists", async () => {
  const bare = await BareCluster.create();
  bare.request("POST", SETTINGS.replace("/settings", ""), {
    metadata: { name: "settings" },
    data: { a: "theirs" },
  });

  await bare.world.api.apply(configMap(settings("{a: ours}")), resourceSet());
  await bare.until("Installed");

  expect(bare.request("GET", SETTINGS).data).toEqual({ a: "theirs" });
});

test("Reconcile follows its source at once, keeps others' fields, and is then idle", async () => {
  const bare = await BareCluster.create();
  const { world } = bare;
  await world.api.apply(
    secret(settings("{a: one, b: two}")),
    resourceSet({ ...FROM_SECRET, strategy: "Reconcile" }),
  );
  await world.settle();
  bare.request("PATCH", SETTINGS, { data: { c: "theirs" } });

  await world.api.apply(secret(settings("{a: three}")));
  await world.until(() => bare.writes.length === 2, 1000);
  await world.settle();
  const messages = world.bus.sent.length;
  await world.pass(HOUR);

  expect(bare.request("GET", SETTINGS).data).toEqual({ a: "three", c: "theirs" });
  expect(bare.writes).toHaveLength(2);
  const queues = world.bus.sent.slice(messages).map(({ queue }) => queue);
  expect(new Set(queues)).toEqual(new Set(["check-machines", "addons", "update-status"]));
});

test("a failing object holds up no other, is retried alone, and its Secret is not quoted", async () => {
  const bare = await BareCluster.create();
  const { api } = bare.world;
  const body = JSON.stringify({
    kind: "Status",
    reason: "Invalid",
    message: 'Invalid value: "hunter2"',
  });
  bare.intercept = (method, path) =>
    method === "POST" && path.endsWith("/secrets") ? { status: 422, body } : undefined;
  const text = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: hunter2}}\n---\n${settings("{}")}`;
  await api.apply(secret(text), resourceSet({ ...FROM_SECRET, strategy: "Reconcile" }));

  const { message } = await bare.until("ApplyFailed");
  expect(message).toContain(
    "cannot apply Secret login from Secret manifests: the cluster answered 422",
  );
  expect(message).not.toContain("hunter2");
  expect((await api.get(BINDING)).spec.bindings[0].resources[0].applied).toBe(false);

  bare.intercept = () => undefined;
  await bare.until("Installed");
  expect(bare.writes.map((write) => write.split("/").at(-1))).toEqual(["configmaps", "secrets"]);
});

test.each([
  ["SourceNotFound", [], {}, "ConfigMap manifests does not exist"],
  ["WrongSecretType", [secret(settings("{}"), "Opaque")], FROM_SECRET, "must have the type"],
  [
    "InvalidManifest",
    [configMap(`${settings("{}")}\n---\na: [`)],
    {},
    'document 2 in key "all.yaml" of ConfigMap manifests is not valid YAML',
  ],
  [
    "InvalidManifest",
    [configMap("{apiVersion: ../v1, kind: A, metadata: {name: a}}")],
    {},
    "no valid apiVersion",
  ],
  [
    "UnknownKind",
    [configMap("{apiVersion: a.test/v1, kind: A, metadata: {name: a}}")],
    {},
    "does not serve A in a.test/v1",
  ],
])("%s reaches the Cluster and the set", async (reason, sources, spec, message) => {
  const bare = await BareCluster.create();
  const { world } = bare;
  await world.api.apply(...sources, resourceSet(spec));

  expect((await bare.until(reason)).message).toContain(message);
  await world.until(async () => {
    const ready = await world.api.condition(resourceSet());
    return ready?.reason === reason && ready.severity !== "Info";
  });
  expect(bare.writes).toEqual([]);
});

test.each([
  [{ strategy: "Always" }, "spec.strategy"],
  [{ clusterSelector: {} }, "spec.clusterSelector: must not be empty"],
])("a set with %j is refused", async (spec, message) => {
  const { api } = new World({ SLIPWAY_MACHINES: "true" });
  await expect(api.apply(resourceSet(spec))).rejects.toThrow(message);
});

test("a set that was stored with an empty selector says so, and troubles no Cluster", async () => {
  const world = new World();
  const { api } = world;
  await api.apply(configMap(settings("{}")), resourceSet({ clusterSelector: {} }));
  world.restartWith({ SLIPWAY_MACHINES: "true" });
  const bare = await BareCluster.create({ world });

  expect((await api.condition(resourceSet()))?.message).toContain(
    "spec.clusterSelector: must not be empty",
  );
  await bare.until("NoAddons");
  expect(bare.writes).toEqual([]);
});

test("with machines off add-ons are only stored, and they are found when machines are switched on", async () => {
  const bare = await BareCluster.create({ world: new World() });
  const { world } = bare;
  const messages = world.bus.sent.length;
  await world.api.apply(configMap(settings("{}")), resourceSet(), proxy());
  await world.pass(HOUR);

  for (const addon of [resourceSet(), proxy()]) {
    const { metadata: stored, status } = await world.api.get(addon);
    expect([stored.finalizers, status]).toEqual([undefined, undefined]);
  }
  expect(world.bus.sent.slice(messages).filter(({ queue }) => /addon|helm/.test(queue))).toEqual(
    [],
  );
  expect(bare.writes).toEqual([]);

  await world.api.annotate(bare.manifest, { "slipway.dev/machines": "true" });
  await bare.finishJob();
  await bare.until("Installed");
  expect(bare.request("GET", SETTINGS)).toBeDefined();
});
