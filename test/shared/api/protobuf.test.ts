import fc from "fast-check";
import protobuf from "protobufjs/minimal.js";
import { expect, test } from "vitest";
import { kinds } from "../../../shared/kinds.ts";
import { testApi } from "./test-api.ts";

const SECRETS = "/api/v1/namespaces/default/secrets";

function field(number: number, ...parts: (string | Uint8Array)[]) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return protobuf.Writer.create()
    .uint32((number << 3) | 2)
    .bytes(bytes)
    .finish();
}

function envelope(kind: string, ...fields: Uint8Array[]) {
  const type = field(1, field(1, "v1"), field(2, kind));
  return Buffer.concat([Buffer.from("k8s\0"), type, field(2, ...fields)]);
}

function post(
  body: Uint8Array,
  type = "application/vnd.kubernetes.protobuf",
  api = testApi({ kinds }),
) {
  return api.raw("POST", `${SECRETS}?dryRun=All`, Buffer.from(body), { "content-type": type });
}

const metadata = field(1, field(1, "demo"), field(3, ""), field(11, field(1, "a"), field(2, "")));
const data = field(2, field(1, "key"), field(2, Uint8Array.of(0xff, 0)));
const secret = envelope("Secret", metadata, data, field(3, ""), Uint8Array.of(5 << 3, 1));

test("a Secret keeps its binary data and empty labels, and gets defaults for the unset", async () => {
  expect((await post(secret)).body).toMatchObject({
    metadata: { name: "demo", namespace: "default", labels: { a: "" } },
    data: { key: "/wA=" },
    type: "Opaque",
    immutable: true,
  });
});

test.each([
  ["nothing", [], 200, false],
  ["a policy and a grace period", [Uint8Array.of(1 << 3, 30), field(4, "Background")], 200, false],
  ["a dry run", [field(5, "All")], 200, true],
  ["another uid", [field(2, field(1, "other"))], 409, true],
  ["a wish for orphans", [Uint8Array.of(3 << 3, 1)], 400, true],
])("DeleteOptions that hold %s are obeyed", async (_, fields, code, stays) => {
  const { raw, send } = testApi({ kinds });
  const headers = { "content-type": "application/vnd.kubernetes.protobuf" };
  await raw("POST", SECRETS, secret, headers);
  const answer = await raw(
    "DELETE",
    `${SECRETS}/demo`,
    envelope("DeleteOptions", ...fields),
    headers,
  );
  expect(answer.code).toBe(code);
  const { metadata: stored } = (await send("GET", `${SECRETS}/demo`)).body;
  expect("deletionTimestamp" in stored).toBe(!stays);
});

test.each([
  ["no prefix", secret.subarray(4), 400, '"k8s" prefix'],
  ["a missing end", secret.subarray(0, -1), 400, "cut short"],
  ["an unknown field", envelope("Secret", metadata, field(9, "x")), 400, "number 9"],
  ["a field of another type", envelope("Secret", field(5, "x")), 400, "immutable has the wrong"],
  ["another kind", envelope("Pod", metadata), 415, "send JSON"],
])("a body with %s is refused", async (_, bytes, code, message) => {
  expect((await post(bytes)).body).toMatchObject({
    code,
    message: expect.stringContaining(message),
  });
});

test.each([
  ["application/vnd.kubernetes.protobuf", secret],
  ["application/json", Buffer.from('{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}')],
  [
    "application/yaml",
    Buffer.from("apiVersion: v1\nkind: Secret\nmetadata: &a {name: a}\ndata: *a"),
  ],
])("any damage to a body in %s gets an object or a 4xx Status", async (type, sound) => {
  const api = testApi({ kinds });
  const damage = fc.tuple(fc.nat(sound.length), fc.nat(2), fc.uint8Array({ maxLength: 2 }));
  await fc.assert(
    fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (damages) => {
      const bytes = [...sound];
      for (const [at, lost, added] of damages) bytes.splice(at, lost, ...added);
      const { code, body } = await post(Uint8Array.from(bytes), type, api);
      expect(code).toBeLessThan(500);
      expect(body.kind).toBe(code === 201 ? "Secret" : "Status");
    }),
    { seed: 1, numRuns: 200 },
  );
});
