import { beforeAll, describe, expect, it, vi } from "vitest";
import { kinds } from "../../../shared/kinds.ts";
import type { Manifest } from "../../../shared/model/object.ts";
import { HOUR } from "../../../shared/runtime/clock.ts";
import { collectionOf, pathOf } from "../../support/api-client.ts";
import { azureCluster, secret } from "../../support/manifests.ts";
import { aNetwork } from "./sample-kinds.ts";
import { NETWORKS, testApi, TOKEN } from "./test-api.ts";

const ALL = "/apis/example.com/v2/networks";
const TABLE = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io,application/json" };

describe("selectors", () => {
  const api = testApi();
  const names = (items: Manifest[]) => items.map(({ metadata }) => metadata.name).join("");
  const select = async (query: Record<string, string>, path = ALL) =>
    (await api.send("GET", `${path}?${new URLSearchParams(query).toString()}`)).body;

  beforeAll(async () => {
    const fleet = [
      ["default", "a", { env: "prod", size: "9" }],
      ["default", "b", { env: "dev", size: "10" }],
      ["default", "c", { env: "", "example.com/in": "x" }],
      ["team", "a", {}],
      ["team", "d", { env: "prod" }],
    ] as const;
    for (const [namespace, name, labels] of fleet) {
      await api.send(
        "POST",
        NETWORKS.replace("default", namespace),
        aNetwork({}, { name, labels }),
      );
    }
  });

  it.each([
    ["env=prod", "ad"],
    [" env == prod , size ", "a"],
    ["env!=prod", "bca"],
    ["env=", "c"],
    ["env in (dev, prod),size", "ab"],
    ["env in(dev,)", "bc"],
    ["env notin (dev,prod)", "ca"],
    ["! env", "a"],
    ["example.com/in", "c"],
    ["size>9", "b"],
    ["size<10", "a"],
    ["env>0", ""],
    ["constructor", ""],
  ])("by the labels %j give %j", async (labelSelector, expected) => {
    expect(names((await select({ labelSelector })).items)).toBe(expected);
  });

  it.each([
    ",",
    "a,",
    "a=b,c d",
    "a=(b,c)",
    "a in (b",
    "a in b",
    "!a=b",
    "=b",
    "a/b/c",
    "a>x",
    "a='",
  ])("refuse the labels %j", async (labelSelector) => {
    expect(await select({ labelSelector })).toMatchObject({ code: 400 });
  });

  it.each([
    ["metadata.name=a", ALL, "aa"],
    ["metadata.name==a,metadata.namespace!=team", ALL, "a"],
    ["metadata.namespace=team", ALL, "ad"],
    ["metadata.namespace=team", NETWORKS, ""],
    ["metadata.name=a,metadata.name=b", NETWORKS, ""],
    ["metadata.name=", NETWORKS, ""],
    [String.raw`metadata.name!=a\,b\=`, NETWORKS, "abc"],
  ])("by the fields %j at %s give %j", async (fieldSelector, path, expected) => {
    expect(names((await select({ fieldSelector }, path)).items)).toBe(expected);
  });

  it("read a named object without a scan", async () => {
    const list = vi.spyOn(api.controlPlane, "list");
    const { items } = await select({ fieldSelector: "metadata.name=b" }, NETWORKS);
    expect([names(items), list.mock.calls]).toEqual(["b", []]);
  });

  it("fill each page, and lose nothing between pages", async () => {
    const query = { labelSelector: "env=prod", limit: "1" };
    const first = await select(query);
    const last = await select({ ...query, continue: first.metadata.continue });
    expect([names(first.items), names(last.items)]).toEqual(["a", "d"]);
    expect(last.metadata.continue).toBeUndefined();
  });
});

describe("a Table", () => {
  it("has a name and an age for a kind that declares no columns", async () => {
    const { send, raw, clock } = testApi();
    await send("POST", NETWORKS, aNetwork());
    clock.advance(5 * HOUR);
    const { body } = await raw("GET", NETWORKS, undefined, TABLE);
    expect(body.columnDefinitions).toMatchObject([{ name: "Name" }, { name: "Age" }]);
    expect(body.rows).toMatchObject([
      { cells: ["demo", "5h"], object: { kind: "PartialObjectMetadata" } },
    ]);
  });

  it("does not call a cluster ready on the strength of an earlier generation", async () => {
    const { send, raw, controlPlane } = testApi({ kinds });
    const { body: created } = await send("POST", collectionOf(azureCluster()), azureCluster());
    const status = { conditions: [{ type: "Ready", status: "True", observedGeneration: 1 }] };
    const readyAt = async (generation: number) => {
      controlPlane.write({ ...created, status, metadata: { ...created.metadata, generation } });
      return (await raw("GET", pathOf(created), undefined, TABLE)).body.rows[0].cells[1];
    };
    expect([await readyAt(1), await readyAt(2)]).toEqual(["True", "Unknown"]);
  });
});

it.each([
  "includeObject=Object",
  "fieldSelector=metadata.name=credentials&watch=1&resourceVersion=_",
])("a reader who asks for Secrets with ?%s gets no data", async (query) => {
  const tokens = [
    { name: "admin", token: TOKEN, roles: ["admin"] },
    { name: "reader", token: "reader", roles: ["reader"] },
  ];
  const { send, raw } = testApi({ kinds, auth: { tokens, entra: undefined } });
  const path = collectionOf(secret(""));
  await send("POST", path, secret("hunter2"));
  for (const accept of [TABLE.accept, "application/json"]) {
    const { text } = await raw("GET", `${path}?${query}`, undefined, {
      accept,
      authorization: "Bearer reader",
    });
    expect(text).toContain("credentials");
    expect(text).not.toContain("clientSecret");
  }
});
