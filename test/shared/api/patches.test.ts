import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { kinds } from "../../../shared/kinds.ts";
import { testApi } from "./test-api.ts";

const MERGE = "application/merge-patch+json";
const JSON_PATCH = "application/json-patch+json";
const STRATEGIC = "application/strategic-merge-patch+json";
const POOLS = "/apis/cluster.x-k8s.io/v1beta1/namespaces/default/machinepools";
const MAPS = "/api/v1/namespaces/default/configmaps";

const owner = (uid: string) => ({ apiVersion: "v1", kind: "Pod", name: uid, uid });
const pool = {
  apiVersion: "cluster.x-k8s.io/v1beta1",
  kind: "MachinePool",
  metadata: { name: "demo" },
  spec: { replicas: 1, list: [1, 2], map: { "a/b~": 1 } },
};
const configMap = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "demo", finalizers: ["a", "b"], ownerReferences: [owner("x")] },
  data: { a: "1", b: "2" },
};

async function patcherOf(collection: string, object: object) {
  const { send, raw, controlPlane } = testApi({ kinds });
  await send("POST", collection, object);
  const patch = (type: string, body: unknown, suffix = "") => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    return raw("PATCH", `${collection}/demo${suffix}`, text, { "content-type": type });
  };
  return { patch, controlPlane };
}

describe("a JSON patch", () => {
  it.each([
    [{ op: "add", path: "/spec/list/1", value: 9 }, { list: [1, 9, 2] }],
    [{ op: "add", path: "/spec/list/-", value: 9 }, { list: [1, 2, 9] }],
    [{ op: "remove", path: "/spec/list/0" }, { list: [2] }],
    [{ op: "replace", path: "/spec/list/0", value: 9 }, { list: [9, 2] }],
    [{ op: "replace", path: "/spec/map/a~1b~0", value: false }, { map: { "a/b~": false } }],
    [{ op: "move", from: "/spec/list/0", path: "/spec/list/1" }, { list: [2, 1] }],
    [{ op: "copy", from: "/spec/list", path: "/spec/map" }, { map: [1, 2] }],
    [{ op: "test", path: "/spec/list", value: [1, 2] }, {}],
  ])("applies %j", async (operation, changed) => {
    const { patch } = await patcherOf(POOLS, pool);
    expect((await patch(JSON_PATCH, [operation])).body.spec).toEqual({ ...pool.spec, ...changed });
  });

  it.each([
    [{ op: "test", path: "/spec/list/0", value: 2 }, 422],
    [{ op: "remove", path: "/spec/list/length" }, 422],
    [{ op: "replace", path: "/spec/missing", value: 1 }, 422],
    [{ op: "add", path: "/spec/list/3", value: 1 }, 422],
    [{ op: "add", path: "/spec/list/01", value: 1 }, 422],
    [{ op: "move", from: "/spec/map", path: "/spec/map/inner" }, 422],
    [{ op: "remove", path: "" }, 422],
    [{ op: "add", path: "/spec/a" }, 400],
    [{ op: "add", path: "spec", value: 1 }, 400],
    [{ op: "merge", path: "/spec" }, 400],
    [{ op: "replace", path: "/metadata/name", value: "other" }, 400],
    [{ op: "replace", path: "/metadata/resourceVersion", value: "0" }, 409],
  ])("is refused whole for %j", async (operation, code) => {
    const { patch, controlPlane } = await patcherOf(POOLS, pool);
    const answer = await patch(JSON_PATCH, [{ op: "add", path: "/spec/b", value: 1 }, operation]);
    expect([answer.code, controlPlane.saves]).toEqual([code, 1]);
  });

  it("cannot double the object again and again", async () => {
    const { patch } = await patcherOf(POOLS, pool);
    const copy = (_: unknown, n: number) => ({ op: "copy", from: "/spec", path: `/spec/${n}` });
    const { body } = await patch(JSON_PATCH, Array.from({ length: 60 }, copy));
    expect(body.message).toContain("copies more than");
  });

  it("cannot nest the object deeper than a body may be", async () => {
    const { patch } = await patcherOf(POOLS, pool);
    const wrap = [
      { op: "add", path: "/spec/outer", value: {} },
      { op: "move", from: "/spec/map", path: "/spec/outer/inner" },
      { op: "move", from: "/spec/outer", path: "/spec/map" },
    ];
    const { body } = await patch(JSON_PATCH, Array(300).fill(wrap).flat());
    expect(body.message).toContain("more than 100 levels");
  });
});

describe("a strategic merge patch", () => {
  it.each([
    [
      { a: null, c: "3" },
      { b: "2", c: "3" },
    ],
    [{ $patch: "replace", c: "3" }, { c: "3" }],
    [{ $patch: "delete" }, {}],
  ])("applies %j to a map", async (data, expected) => {
    const { patch } = await patcherOf(MAPS, configMap);
    expect((await patch(STRATEGIC, { data })).body.data).toEqual(expected);
  });

  it("merges finalizers by value and owners by uid", async () => {
    const { patch } = await patcherOf(MAPS, configMap);
    const metadata = {
      finalizers: ["c"],
      "$deleteFromPrimitiveList/finalizers": ["a"],
      "$setElementOrder/finalizers": ["c"],
      ownerReferences: [owner("y"), { uid: "x", $patch: "delete" }],
    };
    expect((await patch(STRATEGIC, { metadata })).body.metadata).toMatchObject({
      finalizers: ["c", "b"],
      ownerReferences: [owner("y")],
    });
  });

  it("is refused by name for a directive that does not apply", async () => {
    const { patch } = await patcherOf(MAPS, configMap);
    const { body } = await patch(STRATEGIC, { data: { $retainKeys: ["a"] } });
    expect(body).toMatchObject({ code: 400, message: expect.stringContaining("$retainKeys") });
  });
});

it.each([
  [MERGE, '{"data": {"__proto__": {"polluted": "1"}}}'],
  [MERGE, '{"constructor": {"prototype": {"polluted": "1"}}}'],
  [STRATEGIC, '{"__proto__": {"polluted": "1"}}'],
  [STRATEGIC, '{"data": {"constructor": {"prototype": {"polluted": "1"}}}}'],
  [JSON_PATCH, '[{"op": "add", "path": "/__proto__/polluted", "value": "1"}]'],
  [JSON_PATCH, '[{"op": "add", "path": "/constructor/prototype/polluted", "value": "1"}]'],
  [JSON_PATCH, '[{"op": "add", "path": "/data", "value": {"__proto__": {"polluted": "1"}}}]'],
  [JSON_PATCH, '[{"op": "copy", "from": "/constructor/name", "path": "/data/polluted"}]'],
])("%s changes nothing through a prototype: %s", async (type, text) => {
  const { patch, controlPlane } = await patcherOf(MAPS, configMap);
  expect([400, 422]).toContain((await patch(type, text)).code);
  expect(controlPlane.saves).toBe(1);
  expect({}).not.toHaveProperty("polluted");
});

describe("any patch gets an object or a 4xx Status", () => {
  const word = fc.constantFrom(
    ..."spec status metadata data list map replicas conditions uid 0 - length".split(" "),
    ..."finalizers ownerReferences __proto__ constructor $patch delete replace".split(" "),
    "$setElementOrder/ownerReferences",
    "$deleteFromPrimitiveList/finalizers",
  );
  const { value, map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, word, fc.jsonValue({ maxDepth: 1 }), tie("map"), tie("list")),
    list: fc.array(tie("value"), { maxLength: 2 }),
    map: fc.dictionary(word, tie("value"), { maxKeys: 2 }),
  }));
  const path = fc.array(word, { maxLength: 3 }).map((steps) => ["", ...steps].join("/"));
  const op = fc.constantFrom("add", "add", "remove", "replace", "move", "copy", "test");
  const operations = fc.array(fc.record({ op, path, from: path, value }), { maxLength: 2 });

  it.each([
    [MAPS, configMap, [""]],
    [POOLS, pool, ["", "/status", "/scale"]],
  ])("at %s", async (collection, object, suffixes) => {
    const { patch } = await patcherOf(collection, object);
    const request = fc.oneof(
      fc.tuple(fc.constantFrom(MERGE, STRATEGIC), map),
      fc.tuple(fc.constant(JSON_PATCH), fc.oneof(operations, operations, value)),
    );
    await fc.assert(
      fc.asyncProperty(request, fc.constantFrom(...suffixes), async ([type, sent], suffix) => {
        const { code, body } = await patch(type, sent, suffix);
        expect(code).toBeLessThan(500);
        expect(body.kind === "Status").toBe(code >= 400);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});
