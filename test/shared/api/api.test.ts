import { describe, expect, it } from "vitest";
import type { EventRecord, RunRecord } from "../../../shared/model/history.ts";
import type { Manifest } from "../../../shared/model/object.ts";
import { TimeoutError } from "../../../shared/runtime/timeout.ts";
import { aNetwork } from "./sample-kinds.ts";
import { DEMO, NETWORKS, testApi, TOKEN } from "./test-api.ts";

const NOBODY = { tokens: [], entra: undefined };

describe("authentication", () => {
  it.each(["", "Bearer", "Bearer wrong", `Bearer ${TOKEN}x`, `Basic ${TOKEN}`])(
    "refuses %j alike on every path, before looking at the body",
    async (authorization) => {
      const { raw } = testApi();
      const known = await raw("POST", NETWORKS, "{", { authorization });
      const unknown = await raw("DELETE", "/nothing", undefined, { authorization });
      expect(known.body).toMatchObject({ code: 401, reason: "Unauthorized" });
      expect(known.headers.get("www-authenticate")).toBe("Bearer");
      expect(unknown.body).toEqual(known.body);
    },
  );

  it.each([undefined, ""])(
    "with no token configured refuses everyone, even one who sends %j",
    async (token) => {
      const { body } = await testApi({ auth: NOBODY }).raw("GET", NETWORKS, undefined, {
        authorization: `Bearer ${token}`,
      });
      expect(body).toMatchObject({
        code: 401,
        message: expect.stringContaining("SLIPWAY_API_TOKEN"),
      });
    },
  );

  it("leaves the health check open", async () => {
    const { code } = await testApi({ auth: NOBODY }).send("GET", "/healthz");
    expect(code).toBe(200);
  });
});

describe("lists", () => {
  async function withFleet() {
    const api = testApi();
    for (const [namespace, name] of ["a/1", "a/2", "a/3", "default/4"].map((id) => id.split("/"))) {
      await api.send("POST", NETWORKS.replace("default", namespace!), aNetwork({}, { name }));
    }
    return api;
  }
  const names = (items: Manifest[]) => items.map(({ metadata }) => metadata.name);

  it("follow empty pages to the end", async () => {
    const { body } = await (await withFleet()).send("GET", NETWORKS);
    expect(names(body.items)).toEqual(["4"]);
    expect(body.metadata.continue).toBeUndefined();
  });

  it("page through every namespace, in the version asked for", async () => {
    const { send } = await withFleet();
    const all = "/apis/example.com/v1/networks?limit=2";
    const { body: first } = await send("GET", all);
    const { body: last } = await send("GET", `${all}&continue=${first.metadata.continue}`);

    expect(first).toMatchObject({ kind: "NetworkList", apiVersion: "example.com/v1" });
    expect(first.items[0].apiVersion).toBe("example.com/v1");
    expect(names([...first.items, ...last.items])).toEqual(["1", "2", "3", "4"]);
    expect(last.metadata.continue).toBeUndefined();
  });

  it.each([
    "labelSelector=a b",
    "labelSelector=a&labelSelector=b",
    "fieldSelector=spec.location=westeurope",
    "watch=maybe",
    "sendInitialEvents=true",
    "includeObject=All",
    "limit=-1",
    "continue=junk",
  ])("refuse %s by name", async (query) => {
    const { body } = await testApi().send("GET", `${NETWORKS}?${query}`);
    expect(body.code).toBe(400);
    expect(body.message).toContain(query.split("=")[0]);
  });

  it("accept the parameters that change nothing", async () => {
    const query = "labelSelector=&watch=false&resourceVersion=0&timeout=32s";
    expect((await testApi().send("GET", `${NETWORKS}?${query}`)).code).toBe(200);
  });
});

describe("routes", () => {
  it("serve the core group, with and without a namespace", async () => {
    const { send } = testApi();
    const metadata = { name: "team" };
    const vault = { apiVersion: "v1", kind: "Vault", metadata, type: "Opaque", data: {} };
    await send("POST", "/api/v1/namespaces", { apiVersion: "v1", kind: "Namespace", metadata });
    await send("POST", "/api/v1/namespaces/team/vaults", vault);

    expect((await send("GET", "/api/v1/namespaces/team")).body.kind).toBe("Namespace");
    expect((await send("GET", "/api/v1/namespaces/team/vaults/team")).body.kind).toBe("Vault");
    expect((await send("GET", "/api/v1/vaults/")).body.items).toHaveLength(1);
  });

  it("start a run, and list runs and events", async () => {
    const { send, controlPlane } = testApi();
    await send("POST", NETWORKS, aNetwork());
    controlPlane.runRecords = [{ id: "run" } as RunRecord];
    controlPlane.eventRecords = [{ id: "event" } as EventRecord];
    const apiVersion = "slipway.dev/v1alpha1";

    expect((await send("POST", `${DEMO}/reconcile`)).code).toBe(202);
    expect(controlPlane.reconciled).toEqual([
      { group: "example.com", kind: "Network", namespace: "default", name: "demo" },
    ]);
    expect((await send("GET", `${DEMO}/runs`)).body).toEqual({
      kind: "RunList",
      apiVersion,
      items: [{ id: "run" }],
    });
    expect((await send("GET", `${DEMO}/events`)).body).toEqual({
      kind: "EventList",
      apiVersion,
      items: [{ id: "event" }],
    });
  });

  it.each([
    ["GET", DEMO],
    ["GET", `${DEMO}/runs`],
    ["GET", `${DEMO}/events`],
    ["POST", `${DEMO}/reconcile`],
    ["GET", `${NETWORKS}/a%2Fb'%23%ff`],
    ["GET", "/apis/example.com/v3/networks"],
  ])("answer %s %s with NotFound", async (method, path) => {
    const { code, body } = await testApi().send(method, path);
    expect([code, body.reason]).toEqual([404, "NotFound"]);
  });

  it.each([
    ["POST", DEMO, "GET, PUT, PATCH, DELETE"],
    ["GET", `${DEMO}/reconcile`, "POST"],
    ["POST", "/apis/example.com/v2/networks", "GET"],
  ])("answer %s %s with the methods allowed", async (method, path, allowed) => {
    const { code, headers } = await testApi().send(method, path);
    expect([code, headers.get("allow")]).toEqual([405, allowed]);
  });

  it.each(["dryrun=All", "dryRun=true", "dryRun="])("do not write under ?%s", async (query) => {
    const { send, controlPlane } = testApi();
    const { body } = await send("POST", `${NETWORKS}?${query}`, aNetwork());
    expect(body).toMatchObject({ code: 400, message: expect.stringContaining("dryRun") });
    expect(controlPlane.saves).toBe(0);
  });
});

it.each([
  [new Error("AccountKey=abc"), 500, "AccountKey=abc"],
  ["a thrown string", 500, "a thrown string"],
  [new TimeoutError("call", 10_000), 503, "within 10 s"],
])("an unexpected %s is logged and not revealed", async (error, expected, cause) => {
  const { send, controlPlane, logged } = testApi();
  controlPlane.get = () => Promise.reject(error);
  const { code, body, text } = await send("GET", DEMO);

  expect([code, body.kind]).toEqual([expected, "Status"]);
  expect(text).not.toContain(cause);
  expect(logged).toEqual([expect.stringContaining(cause)]);
});
