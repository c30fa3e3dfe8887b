import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { LAST_APPLIED } from "../../../shared/model/admission/three-way.ts";
import { collectionOf } from "../../support/api-client.ts";
import { World } from "../../support/world.ts";

const MIB = 2 ** 20;
const noise = (length) => randomBytes(length).toString("base64").slice(0, length);
const manyKeys = (count, length) =>
  Object.fromEntries(
    Array.from({ length: count }, () => [randomBytes(length / 2).toString("hex"), "AAAA"]),
  );

function manifest(kind, content) {
  return { apiVersion: "v1", kind, metadata: { name: "big" }, ...content };
}

function ofExactly(size) {
  const frame = JSON.stringify(manifest("ConfigMap", { data: { dropped: "AAAA", a: "" } }));
  return { a: noise(size - frame.length) };
}

it.each([
  ["270 KB", "ConfigMap", "data", () => ({ a: noise(270_000) })],
  ["exactly 1 MiB", "ConfigMap", "data", () => ofExactly(MIB)],
  ["quotes", "ConfigMap", "data", () => ({ a: '"'.repeat(500_000) })],
  ["34,000 keys", "ConfigMap", "data", () => manyKeys(34_000, 12)],
  ["a megabyte", "Secret", "data", () => ({ a: noise(1_048_000) })],
  ["3,000 long keys", "Secret", "stringData", () => manyKeys(3000, 200)],
])("applies %s in a %s's %s, and later removes what is dropped", async (_, kind, field, make) => {
  const { api } = new World();
  const data = make();
  const first = manifest(kind, { [field]: { dropped: "AAAA", ...data } });
  await api.apply(first);
  await api.patch(first, { data: { theirs: "AAAA" } });
  await api.apply(manifest(kind, { [field]: data }));
  const keysOf = async () => Object.keys((await api.get(first)).data).toSorted();
  expect(await keysOf()).toEqual([...Object.keys(data), "theirs"].toSorted());

  await api.apply(manifest(kind, { [field]: { small: "AAAA" } }));
  expect(await keysOf()).toEqual(["small", "theirs"]);
});

it("applies another kind with a long list, and one with large annotations", async () => {
  const { api } = new World();
  const template = (spec) => ({
    apiVersion: "infrastructure.cluster.x-k8s.io/v1beta1",
    kind: "AWSMachineTemplate",
    metadata: { name: "big", annotations: { note: noise(200_000) } },
    spec: { template: { spec } },
  });
  const files = Array.from({ length: 5000 }, () => ({ content: noise(100) }));
  await api.apply(template({ files, size: "large" }));
  await api.apply(template({ size: "large" }));
  expect((await api.get(template({}))).spec.template.spec).toEqual({ size: "large" });
});

it("records a small manifest whole, as kubectl does", async () => {
  const { api } = new World();
  const small = manifest("ConfigMap", { data: { a: "b" } });
  await api.apply(small);
  expect(JSON.parse((await api.get(small)).metadata.annotations[LAST_APPLIED])).toEqual(small);
});

it("refuses an object over 1 MiB", async () => {
  const large = manifest("ConfigMap", { data: { a: "x".repeat(MIB) } });
  await expect(new World().api.apply(large)).rejects.toThrow("413 the body is larger than 1 MiB");
});

it("refuses in a dry run what would not fit a table row", async () => {
  const { api } = new World();
  const printable = randomBytes(1_048_000).map((byte) => 35 + (byte % 91));
  const secret = manifest("Secret", {
    stringData: { a: printable.toString().replaceAll("\\", "!") },
  });
  for (const query of ["?dryRun=All", ""]) {
    const { status, body } = await api.request("POST", collectionOf(secret) + query, secret);
    expect([status, body.message]).toEqual([413, expect.stringContaining("too large to store")]);
  }
});
