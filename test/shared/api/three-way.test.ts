import { describe, expect, it } from "vitest";
import { applyPatch, LAST_APPLIED } from "../../../shared/model/admission/three-way.ts";
import { mergePatch } from "../../../shared/model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../../shared/model/object.ts";
import { aNetwork } from "./sample-kinds.ts";
import { DEMO, NETWORKS, testApi } from "./test-api.ts";

function applier() {
  const api = testApi();
  async function apply(manifest: Manifest) {
    const { code, body: live } = await api.send("GET", DEMO);
    const { body } = await (code === 404
      ? api.send("POST", NETWORKS, applyPatch(manifest, undefined))
      : api.send("PATCH", DEMO, applyPatch(manifest, live)));
    return body;
  }
  return { ...api, apply };
}

describe("apply", () => {
  it("removes what the manifest dropped, and keeps what others added", async () => {
    const { apply, send } = applier();
    const marks = (key: string) => ({ labels: { [key]: "x" }, annotations: { [key]: "x" } });
    await apply(
      aNetwork({ port: 1, tags: { a: "1", b: "2" } }, { ...marks("mine"), namespace: "default" }),
    );
    await send("PATCH", DEMO, { metadata: marks("theirs"), spec: { tags: { c: "3" } } });

    const { metadata, spec } = await apply(aNetwork({ tags: { a: "1" } }));
    expect(spec).toEqual({ location: "westeurope", tier: "Standard", tags: { a: "1", c: "3" } });
    expect(metadata.labels).toEqual({ theirs: "x" });
    expect(Object.keys(metadata.annotations).toSorted()).toEqual([
      LAST_APPLIED,
      "slipway.dev/changed-by",
      "theirs",
    ]);
  });

  it("restores a field that someone else changed", async () => {
    const { apply, send } = applier();
    await apply(aNetwork({ port: 1 }));
    await send("PATCH", DEMO, { spec: { port: 2 } });
    expect((await apply(aNetwork({ port: 1 }))).spec.port).toBe(1);
  });

  it("changes nothing when the same fields come in another order", async () => {
    const { apply } = applier();
    const first = await apply(aNetwork({ port: 1, subnets: [{ name: "a" }] }));
    expect(await apply(aNetwork({ subnets: [{ name: "a" }], port: 1, tags: null }))).toEqual(first);
  });

  it("takes a stale export, without recording what the server had set", async () => {
    const { apply, send } = applier();
    const exported = await apply(aNetwork());
    await send("PATCH", DEMO, { spec: { port: 2 } });
    const { metadata } = await apply({ ...exported, status: { ready: true } });
    expect(metadata.annotations[LAST_APPLIED]).not.toMatch(
      /uid|resourceVersion|status|last-applied/,
    );
  });

  it.each(["{", "[]"])("removes nothing when the record is %s", async (record) => {
    const { apply, send } = applier();
    await send(
      "POST",
      NETWORKS,
      aNetwork({ port: 1 }, { annotations: { [LAST_APPLIED]: record } }),
    );
    expect((await apply(aNetwork())).spec.port).toBe(1);
  });
});

describe("applying a Secret", () => {
  const secret = (content: object) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "s" },
    ...content,
  });
  const created = applyPatch(
    secret({ data: { a: "QQ==" }, stringData: { b: "hunter2" } }),
    undefined,
  ) as StoredObject;
  const live = mergePatch(created, {
    stringData: null,
    data: { b: "Qg==", theirs: "Qw==" },
  }) as StoredObject;

  it("records its keys but not its values", () => {
    expect(created.stringData).toEqual({ b: "hunter2" });
    expect(JSON.parse(created.metadata.annotations![LAST_APPLIED]!)).toEqual(
      secret({ data: { a: "" }, stringData: { b: "" } }),
    );
  });

  it.each([
    [{ data: { a: "QQ==" } }, { a: "QQ==", b: null }],
    [{ stringData: { a: "A" } }, { b: null }],
    [{}, { a: null, b: null }],
  ])("removes from data only the keys that %j lacks", (content, data) => {
    expect(applyPatch(secret(content), live).data).toEqual(data);
  });
});
