import { describe, expect, it } from "vitest";
import { parseWarnings } from "../../../shared/api/warnings.ts";
import { TooLargeError } from "../../../shared/store/errors.ts";
import { aNetwork } from "./sample-kinds.ts";
import { DEMO, NETWORKS, testApi } from "./test-api.ts";

const FINALIZER = "example.com/network";

async function withDemo() {
  const api = testApi();
  const { body: demo } = await api.send("POST", NETWORKS, aNetwork());
  return { ...api, demo };
}

describe("create", () => {
  it("stores the defaulted object, with the server's metadata and not the client's", async () => {
    const { send } = testApi();
    const forged = { uid: "mine", generation: 7, deletionTimestamp: "2020-01-01T00:00:00Z" };
    const { code, body } = await send("POST", NETWORKS, { ...aNetwork({}, forged), status: {} });

    expect(code).toBe(201);
    const metadata = {
      namespace: "default",
      uid: expect.stringMatching(/^[-\da-f]{36}$/),
      creationTimestamp: "2030-01-01T00:00:00Z",
      generation: 1,
      resourceVersion: "1",
      finalizers: [FINALIZER],
      annotations: { "slipway.dev/changed-by": "tester" },
      managedFields: [
        expect.objectContaining({ fieldsV1: { "f:spec": { ".": {}, "f:location": {} } } }),
      ],
    };
    expect(body).toEqual(aNetwork({ tier: "Standard" }, metadata));
    expect((await send("GET", DEMO)).body).toEqual(body);
  });

  it("takes a missing namespace from the URL", async () => {
    const path = NETWORKS.replace("default", "team");
    const { body } = await testApi().send("POST", path, aNetwork());
    expect(body.metadata.namespace).toBe("team");
  });

  it("makes up a new name each time from generateName", async () => {
    const { send } = testApi();
    const unnamed = aNetwork({}, { name: undefined, generateName: "edge-" });
    const answers = await Promise.all([1, 2].map(() => send("POST", NETWORKS, unnamed)));
    const [first, second] = answers.map(({ body }) => body.metadata.name);
    expect(first).toMatch(/^edge-\w{5}$/);
    expect(second).not.toBe(first);
  });

  it("lets one of two racing requests win", async () => {
    const { send } = testApi();
    const answers = await Promise.all([1, 2].map(() => send("POST", NETWORKS, aNetwork())));
    expect(answers.map(({ code }) => code)).toEqual([201, 409]);
    expect(answers[1]?.body.reason).toBe("AlreadyExists");
  });

  it("answers an invalid object with every cause, and stores nothing", async () => {
    const { send, controlPlane } = testApi();
    const { code, body } = await send("POST", NETWORKS, aNetwork({ location: null, port: 0 }));

    expect(code).toBe(422);
    expect(body).toMatchObject({ kind: "Status", status: "Failure", reason: "Invalid", code: 422 });
    expect(body.details.causes).toEqual([
      { reason: "FieldValueRequired", field: "spec.location", message: "is required" },
      { reason: "FieldValueInvalid", field: "spec.port", message: "must be at least 1" },
    ]);
    expect(controlPlane.saves).toBe(0);
  });

  it("answers 413 when the store has no room for the object", async () => {
    const { send, controlPlane } = testApi();
    controlPlane.beforeSave = () => {
      throw new TooLargeError(2, 1);
    };
    expect((await send("POST", NETWORKS, aNetwork())).code).toBe(413);
  });
});

describe.each(["PUT", "PATCH"])("%s", (method) => {
  it("raises the generation for the spec, but not for a label", async () => {
    const { send } = await withDemo();
    const labelled = await send(method, DEMO, aNetwork({}, { labels: { a: "b" } }));
    expect(labelled.body.metadata).toMatchObject({ generation: 1, labels: { a: "b" } });
    const changed = await send(method, DEMO, aNetwork({ port: 443 }));
    expect(changed.body.metadata.generation).toBe(2);
  });

  it("stores nothing when only defaults, status, version or server metadata differ", async () => {
    const { send, controlPlane, demo } = await withDemo();
    const live = controlPlane.write({ ...demo, status: { ready: true } });
    const apiVersion = "example.com/v1";
    const same = { ...aNetwork({}, { generation: 9 }), apiVersion, status: null };

    const { body } = await send(method, DEMO.replace("v2", "v1"), same);
    expect(body).toEqual({ ...live, apiVersion });
    expect(controlPlane.saves).toBe(1);
  });

  it("keeps a status that is written at the same moment", async () => {
    const { send, controlPlane, demo } = await withDemo();
    controlPlane.beforeSave = () => {
      controlPlane.beforeSave = () => {};
      controlPlane.write({ ...demo, status: { ready: true } });
    };
    const { body } = await send(method, DEMO, aNetwork({ port: 443 }));
    expect(body).toMatchObject({ spec: { port: 443 }, status: { ready: true } });
  });

  it("answers 409 when it is overtaken every time", async () => {
    const { send, controlPlane, demo } = await withDemo();
    controlPlane.beforeSave = () => void controlPlane.write(demo);
    expect((await send(method, DEMO, aNetwork({ port: 443 }))).body.reason).toBe("Conflict");
  });

  it("accepts a resourceVersion only while it is current", async () => {
    const { send, demo } = await withDemo();
    const { resourceVersion } = demo.metadata;
    expect((await send(method, DEMO, aNetwork({ port: 1 }, { resourceVersion }))).code).toBe(200);
    const stale = await send(method, DEMO, aNetwork({ port: 2 }, { resourceVersion }));
    expect(stale.body).toMatchObject({ code: 409, reason: "Conflict" });
  });

  it("accepts a uid only if it is the object's", async () => {
    const { send, demo } = await withDemo();
    const { uid } = demo.metadata;
    expect((await send(method, DEMO, aNetwork({ port: 1 }, { uid }))).code).toBe(200);
    const { body } = await send(method, DEMO, aNetwork({ port: 2 }, { uid: "a namesake's" }));
    expect(body).toMatchObject({ code: 409, message: expect.stringContaining("another uid") });
  });

  it("validates against the stored object", async () => {
    const { send } = await withDemo();
    const { body } = await send(method, DEMO, aNetwork({ location: "eastus" }));
    expect(body.message).toBe('Network "demo" is invalid: spec.location: cannot be changed');
  });

  it.each([
    ["metadata.name", aNetwork({}, { name: "other" })],
    ["metadata.namespace", aNetwork({}, { namespace: "other" })],
    ["kind", { ...aNetwork(), kind: "Vault" }],
    ["apiVersion", { ...aNetwork(), apiVersion: "example.com/v1" }],
  ])("refuses a %s that differs from the URL", async (field, object) => {
    const { body } = await (await withDemo()).send(method, DEMO, object);
    expect(body).toMatchObject({ code: 400, message: expect.stringContaining(`${field} is "`) });
  });

  it("does not create", async () => {
    expect((await testApi().send(method, DEMO, aNetwork())).code).toBe(404);
  });

  it("gives up the kind's finalizer only when told to during deletion", async () => {
    const { send, controlPlane, demo } = await withDemo();
    const finalizersAfter = async (metadata: object) =>
      (await send(method, DEMO, aNetwork({}, metadata))).body.metadata.finalizers;

    expect(await finalizersAfter({ finalizers: ["mine"] })).toEqual(["mine", FINALIZER]);
    expect(await finalizersAfter({})).toEqual(["mine", FINALIZER]);
    const deletionTimestamp = "2030-01-01T00:00:00Z";
    controlPlane.write({ ...demo, metadata: { ...demo.metadata, deletionTimestamp } });
    expect(await finalizersAfter({})).toEqual([FINALIZER]);
    expect(await finalizersAfter({ finalizers: [] })).toBeUndefined();
    expect((await send("GET", DEMO)).body.metadata.deletionTimestamp).toBe(deletionTimestamp);
  });
});

describe("a merge patch", () => {
  it("merges maps, replaces lists and removes nulls", async () => {
    const { send } = testApi();
    await send("POST", NETWORKS, aNetwork({ tags: { a: "1", b: "2" }, subnets: [{ name: "a" }] }));
    const { body } = await send("PATCH", DEMO, {
      spec: { tags: { a: null, c: "3" }, subnets: [] },
    });
    expect(body.spec).toEqual({
      location: "westeurope",
      tier: "Standard",
      tags: { b: "2", c: "3" },
      subnets: [],
    });
  });

  it("changes nothing through __proto__", async () => {
    const { raw, controlPlane } = await withDemo();
    const { code } = await raw("PATCH", DEMO, '{"spec": {"__proto__": {"port": 1}}}');
    expect([code, controlPlane.saves]).toEqual([422, 1]);
    expect({}).not.toHaveProperty("port");
  });
});

it("a dry run answers as the write would, and stores nothing", async () => {
  const { send, controlPlane } = await withDemo();
  const dry = (method: string, path: string, body?: object) =>
    send(method, `${path}?dryRun=All`, body);

  expect((await dry("POST", NETWORKS, aNetwork({}, { name: "new" }))).code).toBe(201);
  expect((await dry("POST", NETWORKS, aNetwork())).code).toBe(409);
  expect((await dry("PUT", DEMO, aNetwork({ port: 1 }))).body.metadata.generation).toBe(2);
  expect((await dry("PATCH", DEMO, { spec: { port: 2 } })).body.spec.port).toBe(2);
  expect((await dry("POST", `${DEMO}/reconcile`)).code).toBe(202);
  expect(controlPlane).toMatchObject({ saves: 1, reconciled: [] });
});

describe("warnings", () => {
  it("survive quotes, commas, line breaks and other scripts", async () => {
    const tags = { warn1: 'a "b", 299 - "c" \\', warn2: "é\r\nSet-Cookie: x" };
    const { headers } = await testApi().send("POST", NETWORKS, aNetwork({ tags }));
    expect(parseWarnings(headers.get("warning"))).toEqual([
      'spec.tags.warn1: a "b", 299 - "c" \\',
      "spec.tags.warn2: \\u00e9\\u000d\\u000aSet-Cookie: x",
    ]);
  });

  it("fit in the headers that a client accepts", async () => {
    const entries = Array.from({ length: 100 }, (_, index) => [`warn${index}`, '"'.repeat(2000)]);
    const object = aNetwork({ tags: Object.fromEntries(entries) });
    const header = (await testApi().send("POST", NETWORKS, object)).headers.get("warning");
    expect(header?.length).toBeLessThan(12_000);
    expect(parseWarnings(header).at(-1)).toBe("and 89 more warnings");
  });
});
