import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { LAST_APPLIED } from "../../../shared/model/admission/apply-record.ts";
import { collectionOf, pathOf, type ApiClient } from "../../support/api-client.ts";
import { azureCluster, cluster, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { aNetwork } from "./sample-kinds.ts";
import { DEMO, NETWORKS, testApi } from "./test-api.ts";

const APPLY = { "content-type": "application/apply-patch+yaml" };
const JSON_PATCH = { "content-type": "application/json-patch+json" };

function withApply() {
  const api = testApi();
  const apply = (query: string, body: object, path = DEMO) =>
    api.raw("PATCH", `${path}?${query}`, JSON.stringify(body), APPLY);
  return { ...api, apply };
}

async function patch(api: ApiClient, path: string, body: object, headers = APPLY) {
  const response = await api.send(path, { method: "PATCH", headers, body: JSON.stringify(body) });
  return { code: response.status, body: JSON.parse(await response.text()) };
}

const managersOf = ({ metadata }) =>
  metadata.managedFields?.map(({ manager, operation, subresource }) =>
    [manager, operation, subresource].join(" ").trim(),
  );

describe("an apply", () => {
  it("creates from YAML, merges, and stores nothing when it is repeated", async () => {
    const { raw, apply, controlPlane } = withApply();
    const yaml = "apiVersion: example.com/v2\nkind: Network\nspec:\n  location: westeurope\n";
    expect((await raw("PATCH", `${DEMO}?fieldManager=a`, yaml, APPLY)).code).toBe(201);

    const merged = await apply("fieldManager=b", { ...aNetwork(), spec: { port: 1 } });
    expect(merged).toMatchObject({ code: 200, body: aNetwork({ port: 1 }, { generation: 2 }) });
    expect((await apply("fieldManager=a", aNetwork())).body).toEqual(merged.body);
    expect(controlPlane.saves).toBe(2);
  });

  it("names each conflict and its owner, and stores nothing", async () => {
    const { apply, send, controlPlane } = withApply();
    await apply("fieldManager=a", aNetwork({ port: 1 }));
    await send("PATCH", `${DEMO}?fieldManager=b`, { spec: { tags: { team: "blue" } } });
    const wanted = aNetwork({ port: 2, tags: { team: "red" } });

    expect((await apply("fieldManager=c", wanted)).body).toMatchObject({
      code: 409,
      reason: "Conflict",
      message: `Apply failed with 2 conflicts: conflicts with "a":\n- .spec.port\nconflicts with "b" using example.com/v2:\n- .spec.tags.team`,
      details: {
        causes: [
          { reason: "FieldManagerConflict", field: ".spec.port", message: 'conflict with "a"' },
          { field: ".spec.tags.team", message: 'conflict with "b" using example.com/v2' },
        ],
      },
    });
    expect(controlPlane.saves).toBe(2);
    expect((await apply("fieldManager=c&force=true", wanted)).body).toMatchObject(wanted);
  });

  it("as a dry run answers with the merged object, which has no resourceVersion if it is new", async () => {
    const { apply, controlPlane } = withApply();
    const planned = await apply("fieldManager=a&dryRun=All", aNetwork());
    expect(planned).toMatchObject({ code: 201, body: aNetwork({ tier: "Standard" }) });
    expect(planned.body.metadata).not.toHaveProperty("resourceVersion");

    await apply("fieldManager=a", aNetwork());
    const { body } = await apply("fieldManager=b&dryRun=All", aNetwork({ port: 1 }));
    expect(body).toMatchObject(aNetwork({ port: 1 }, { resourceVersion: "1" }));
    expect(controlPlane.saves).toBe(1);
  });

  it("is merged again when another write gets in first", async () => {
    const { apply, controlPlane } = withApply();
    const { body: live } = await apply("fieldManager=a", aNetwork());
    controlPlane.beforeSave = () => {
      controlPlane.beforeSave = () => {};
      controlPlane.write({ ...live, spec: { ...live.spec, port: 1 } });
    };
    const { body } = await apply("fieldManager=a", aNetwork({ tier: "Basic" }));
    expect(body.spec).toMatchObject({ port: 1, tier: "Basic" });
  });

  it.each([
    ["no manager", "", aNetwork(), 422, "fieldManager: is required"],
    ["a long manager", `fieldManager=${"a".repeat(129)}`, aNetwork(), 422, "at most 128"],
    ["an unclear force", "fieldManager=a&force=yes", aNetwork(), 400, "true or false"],
    ["no kind", "fieldManager=a", { apiVersion: "example.com/v2" }, 400, "kind: is required"],
    ["another name", "fieldManager=a", aNetwork({}, { name: "b" }), 400, "metadata.name"],
    ["managed fields", "fieldManager=a", aNetwork({}, { managedFields: [] }), 400, "left out"],
    ["a stale version", "fieldManager=a", aNetwork({}, { resourceVersion: "0" }), 409, "changed"],
    ["an unknown field", "fieldManager=a", aNetwork({ prot: 1 }), 422, "spec.prot"],
    ["a fixed field", "fieldManager=a", aNetwork({ location: "b" }), 422, "cannot be changed"],
    [
      "a repeated item",
      "fieldManager=a",
      aNetwork({}, { finalizers: ["a", "a"] }),
      422,
      "only one",
    ],
    ["__proto__", "fieldManager=a", aNetwork(JSON.parse('{"__proto__":{}}')), 422, "not allowed"],
  ])("with %s is refused", async (_, query, manifest, code, message) => {
    const { apply, controlPlane } = withApply();
    await apply("fieldManager=a", aNetwork());
    const { body } = await apply(query, manifest);
    expect(body).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(controlPlane.saves).toBe(1);
  });

  it("creates nothing under the uid of an object that has gone, or under a bad name", async () => {
    const { apply } = withApply();
    expect((await apply("fieldManager=a", aNetwork({}, { uid: "gone" }))).code).toBe(409);
    const { body } = await apply("fieldManager=a", aNetwork({}, { name: "A" }), `${NETWORKS}/A`);
    expect(body).toMatchObject({ code: 422, message: expect.stringContaining("metadata.name") });
  });

  it("by kubectl takes what still has its last client-side value, and keeps that record current", async () => {
    const { apply, send } = withApply();
    const before = aNetwork({ port: 1, tier: "Basic" });
    const annotations = { [LAST_APPLIED]: JSON.stringify(before) };
    await send("POST", NETWORKS, aNetwork(before.spec, { annotations }));
    await send("PATCH", `${DEMO}?fieldManager=b`, { spec: { tier: "Standard" } });

    expect((await apply("fieldManager=other", aNetwork({ port: 2 }))).code).toBe(409);
    const refused = await apply("fieldManager=kubectl", aNetwork({ port: 2, tier: "Basic" }));
    expect(refused.body.details.causes).toMatchObject([{ field: ".spec.tier" }]);
    const { body } = await apply("fieldManager=kubectl", aNetwork({ port: 2 }));
    const record = JSON.parse(body.metadata.annotations[LAST_APPLIED]);
    expect(record).toEqual(aNetwork({ port: 2 }, { namespace: "default" }));
  });
});

describe("any other write", () => {
  it("is known by its fieldManager, or else its User-Agent, and cannot be forced", async () => {
    const { raw, send } = withApply();
    await send("POST", `${NETWORKS}?fieldManager=a`, aNetwork());
    const { body } = await raw("PATCH", DEMO, '{"spec":{"port":1}}', { "user-agent": "b/1.0 (c)" });
    expect(managersOf(body)).toEqual(["a Update", "b Update"]);
    expect((await send("PATCH", `${DEMO}?force=true`, {})).code).toBe(422);
  });

  it("may replace or clear the managed fields, while a list that cannot be read is ignored", async () => {
    const { send } = withApply();
    const { body: created } = await send("POST", `${NETWORKS}?fieldManager=a`, aNetwork());
    const withOwners = async (managedFields) =>
      (await send("PATCH", DEMO, { metadata: { managedFields } })).body;
    const entry = { ...created.metadata.managedFields[0], manager: "b", operation: "Apply" };

    for (const junk of [null, "a", [{ manager: "b" }], [{ ...entry, fieldsV1: { "k:{": {} } }]]) {
      expect(await withOwners(junk)).toEqual(created);
    }
    expect((await withOwners([entry])).metadata).toMatchObject({
      generation: 1,
      managedFields: [entry],
    });
    expect(managersOf(await withOwners([{}]))).toBeUndefined();
    expect(managersOf((await send("PATCH", DEMO, { spec: { port: 1 } })).body)).toBeUndefined();
  });

  it("creates an object without the managed fields that it had in another cluster", async () => {
    const { send } = withApply();
    const fields = { fieldsType: "FieldsV1", fieldsV1: { "f:status": { "f:ready": {} } } };
    const managedFields = [{ ...fields, manager: "b", operation: "Update", apiVersion: "v1" }];
    const { body } = await send(
      "POST",
      `${NETWORKS}?fieldManager=a`,
      aNetwork({}, { managedFields }),
    );
    expect(managersOf(body)).toEqual(["a Update"]);
  });
});

it("the scale and the status have owners of their own, and so has the commands queue", async () => {
  const world = new World();
  const { api } = world;
  const identity = { apiVersion: "cluster.x-k8s.io/v1beta1", kind: "MachineDeployment" };
  const workers = { ...identity, metadata: { name: "workers" }, spec: { replicas: 1 } };
  const path = pathOf(workers);
  const scale = { apiVersion: "autoscaling/v1", kind: "Scale", spec: { replicas: 3 } };
  expect((await patch(api, `${path}/scale?fieldManager=a`, scale)).code).toBe(404);
  await world.bus.send(COMMANDS, { format: 1, action: "apply", object: workers });
  await world.settle();

  expect((await patch(api, `${path}/scale?fieldManager=a`, scale)).code).toBe(409);
  expect((await patch(api, `${path}/scale?fieldManager=a`, { ...scale, spec: {} })).code).toBe(422);
  expect((await patch(api, `${path}/scale?fieldManager=a&force=1`, scale)).body).toMatchObject(
    scale,
  );
  await patch(api, `${path}/status?fieldManager=b`, { ...workers, status: { replicas: 3 } });
  await api.request("PUT", `${path}/status?fieldManager=c`, {
    status: { replicas: 3, phase: "Up" },
  });
  const live = await api.get(workers);
  expect(live).toMatchObject({ spec: { replicas: 3 }, status: { replicas: 3, phase: "Up" } });
  expect(managersOf(live)).toEqual([
    "a Apply scale",
    "b Apply status",
    "c Update status",
    "commands-queue Update",
  ]);
  expect((await patch(api, `${path}?fieldManager=a`, workers)).body.message).toBe(
    'Apply failed with 1 conflict: conflict with "a" with subresource "scale": .spec.replicas',
  );
});

it("only an admin may apply, or see the keys that a Secret's managed fields name", async () => {
  const roles = ["operator", "admin:default"];
  const tokens = roles.map((role) => ({
    name: role,
    token: `a-token-of-the-${role}`,
    roles: [role],
  }));
  const { api } = new World({ SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) });
  const [operator, admin] = tokens.map(({ token }) => api.as(token)) as [ApiClient, ApiClient];
  const credentials = secret("hunter2");
  const path = `${pathOf(credentials)}?fieldManager=a`;
  expect((await patch(operator, path, credentials)).code).toBe(403);
  expect(JSON.stringify(await patch(admin, path, credentials))).toContain("f:clientSecret");

  const seen = [await operator.get(credentials), await operator.table(collectionOf(credentials))];
  expect(JSON.stringify(seen)).not.toContain("clientSecret");
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "default" } };
  expect((await patch(admin, `${pathOf(namespace)}?fieldManager=a`, namespace)).code).toBe(403);
});

it("Flux takes over a network from before managed fields, with no run and no drift", async () => {
  const world = await World.withIdentity();
  const { api } = world;
  const subnets = [
    { name: "control-plane", role: "control-plane" },
    { name: "nodes", role: "node" },
  ];
  const manifests = [
    azureCluster("demo", { networkSpec: { subnets } }, { annotations: {} }),
    cluster(),
  ];
  await api.apply(...manifests);
  await world.settle();

  for (const manifest of manifests) {
    await api.patch(manifest, { metadata: { managedFields: [{}] } });
    const [before, runs] = [await api.get(manifest), await api.runs(manifest)];
    const path = `${pathOf(manifest)}?fieldManager=flux`;
    const { body: applied } = await patch(api, `${path}&force=true`, manifest);
    const { fieldsV1 } = applied.metadata.managedFields.find(
      (entry) => entry.operation === "Update",
    );
    const value = [{ ...applied.metadata.managedFields[0], fieldsV1 }];
    await patch(api, path, [{ op: "replace", path: "/metadata/managedFields", value }], JSON_PATCH);
    await world.settle();
    expect(await api.runs(manifest)).toEqual(runs);

    const { body: after } = await patch(api, `${path}&force=true`, manifest);
    expect(managersOf(after)).toEqual(["flux Apply"]);
    expect(after.spec).toEqual(before.spec);
    expect(after.metadata).toMatchObject({
      generation: before.metadata.generation,
      finalizers: before.metadata.finalizers,
    });
    await world.settle();
    const { body: planned } = await patch(api, `${path}&force=true&dryRun=All`, manifest);
    expect(planned).toEqual(await api.get(manifest));
  }
});

it("an object that fits a row only without its managed fields is stored so, but cannot be applied", async () => {
  const { api } = new World();
  const noise = (bytes: number) => randomBytes(bytes).toString("base64url");
  const printable = randomBytes(760_000).map((byte) => 35 + (byte % 57));
  const keys = Array.from({ length: 1100 }, () => [noise(180), ""]);
  const stringData = { ...Object.fromEntries(keys), large: printable.toString() };
  const large = { ...secret(""), stringData };

  const { body: refusal } = await patch(api, `${pathOf(large)}?fieldManager=a`, large);
  expect(refusal).toMatchObject({
    code: 413,
    message: expect.stringContaining("too large to store"),
  });
  expect((await api.request("POST", collectionOf(large), large)).status).toBe(201);
  expect(managersOf(await api.get(large))).toBeUndefined();
});

it("an object at the size limit can be read and put back with its managed fields", async () => {
  const { api } = new World();
  const keys = Array.from({ length: 4000 }, (_, index) => [`${index}`.padStart(250, "a"), ""]);
  const large = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "large" } };
  const { body } = await api.request("POST", collectionOf(large), {
    ...large,
    data: Object.fromEntries(keys),
  });
  expect(managersOf(body)).toHaveLength(1);
  expect((await api.request("PUT", pathOf(large), body)).status).toBe(200);
});
