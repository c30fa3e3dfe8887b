import { describe, expect, it } from "vitest";
import { collectionOf, pathOf } from "../../support/api-client.ts";
import { NOTABLE } from "../../support/ingestion.ts";
import { azureCluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const ROLES = ["reader", "operator", "admin:team", "admin:default"];
const tokenOf = (role: string) => `the-token-of-the-${role}`;
const tokens = ROLES.map((role) => ({ name: role, token: tokenOf(role), roles: [role] }));
const key = (fill: number) => Buffer.alloc(32, fill).toString("base64");
const PLAIN = "hunter2-hunter2";
const ENCODED = Buffer.from(PLAIN).toString("base64");

function newWorld() {
  return new World({ SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) });
}

describe("a Secret's data", () => {
  // As kubectl applies it, with a copy in an annotation.
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": PLAIN };
  const stored = { ...secret(PLAIN), metadata: { ...secret("").metadata, annotations } };

  it.each(["reader", "operator"])("never reaches a %s", async (role) => {
    const world = newWorld();
    await world.api.request("POST", collectionOf(stored), stored);
    const api = world.api.as(tokenOf(role));

    const replies = [
      await api.request("GET", pathOf(stored)),
      await api.request("GET", collectionOf(stored)),
      await api.request("GET", "/api/v1/secrets"),
      await api.request("PATCH", `${pathOf(stored)}?dryRun=All`, {}),
      await api.request("DELETE", `${pathOf(stored)}?dryRun=All`),
      await api.request("POST", "/plan", { items: [secret("other")] }),
    ];

    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 403]);
    expect(replies[0]?.body.metadata.name).toBe("credentials");
    expect(JSON.stringify([replies, world.logs])).not.toMatch(new RegExp(`${PLAIN}|${ENCODED}`));
  });

  it("reaches an admin of its namespace", async () => {
    const world = newWorld();
    await world.api.apply(secret(PLAIN));

    const { data } = await world.api.as(tokenOf("admin:default")).get(stored);
    expect(data).toEqual({ clientSecret: ENCODED });
  });

  it("is never shown without a line that says to whom, which Application Insights keeps", async () => {
    const world = new World({ ...NOTABLE, SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) });
    await world.api.apply(secret(PLAIN));
    const [one, all] = [pathOf(stored), collectionOf(stored)];
    const requests = [
      ["GET", one],
      ["GET", `${all}?fieldSelector=metadata.name=credentials`],
      ["GET", all],
      ["GET", `${all}?watch=true&fieldSelector=metadata.name=credentials&resourceVersion=old`],
      ["PATCH", `${one}?dryRun=All`, {}],
      ["DELETE", `${one}?dryRun=All`],
      ["GET", `${all}/absent`],
    ] as const;
    const linesOf = async (by: string) => {
      const before = world.logs.length;
      for (const [method, path, body] of requests) {
        await world.api.as(tokenOf(by)).request(method, path, body);
      }
      return world.logs.slice(before).map((line) => JSON.parse(line));
    };

    const read = { level: "info", message: "secret read", by: "admin:default" };
    expect(await linesOf("admin:default")).toEqual([
      { ...read, method: "GET", path: one },
      { ...read, method: "GET", path: all, fieldSelector: "metadata.name=credentials" },
      { ...read, method: "GET", path: all },
      { ...read, method: "GET", path: all, fieldSelector: "metadata.name=credentials" },
      { ...read, method: "PATCH", path: one },
      { ...read, method: "DELETE", path: one },
    ]);
    expect(await linesOf("reader")).toMatchObject([
      { message: "request refused", by: "reader", method: "PATCH", path: one },
      { message: "request refused", by: "reader", method: "DELETE", path: one },
    ]);
  });

  it("is not exported without such a line, even from a later page", async () => {
    const world = new World(NOTABLE);
    await world.api.apply(secret(PLAIN));
    const before = world.logs.length;
    const { body } = await world.api.request("GET", "/export?continue=objects:");
    await world.api.request("GET", "/export?continue=index:");

    expect(JSON.stringify(body)).toContain(ENCODED);
    expect(world.logs.slice(before).map((line) => JSON.parse(line))).toMatchObject([
      { message: "secret read", by: expect.any(String), path: "/export" },
    ]);
  });

  it("survives a rotation of the key, after which the old key is not needed", async () => {
    const world = new World({ SLIPWAY_ENCRYPTION_KEY: key(1) });
    await world.api.apply(secret(PLAIN), secret("another", "second"));
    const before = await world.api.get(stored);

    world.restartWith({ SLIPWAY_ENCRYPTION_KEY: key(2) });
    expect((await world.api.request("GET", pathOf(stored))).status).toBe(500);
    expect(world.logs.at(-1)).toContain("SLIPWAY_DECRYPTION_KEYS");

    world.restartWith({ SLIPWAY_ENCRYPTION_KEY: key(2), SLIPWAY_DECRYPTION_KEYS: key(1) });
    expect(await world.api.get(stored)).toEqual(before);
    expect((await world.api.request("POST", "/rotate-key")).body).toEqual({ rewritten: 2 });
    expect((await world.api.request("POST", "/rotate-key")).body).toEqual({ rewritten: 0 });

    world.restartWith({ SLIPWAY_ENCRYPTION_KEY: key(2) });
    expect(await world.api.get(stored)).toEqual(before);
  });
});

describe("an admin of one namespace", () => {
  const inTeam = <T extends { metadata: object }>(object: T) => ({
    ...object,
    metadata: { ...object.metadata, namespace: "team" },
  });
  const principal = (clientSecret: object) => identity({ type: "ServicePrincipal", clientSecret });
  const theirs = azureCluster("demo", {}, { namespace: "team" });

  it.each([
    ["borrow Slipway's own credentials", inTeam(identity()), "403 .* Slipway's own credentials"],
    ["name another's Secret", inTeam(principal({ name: "s", namespace: "default" })), "422"],
    [
      "label a Namespace",
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } },
      "all namespaces",
    ],
  ])("cannot %s, in apply or in plan", async (_, manifest, refusal) => {
    const api = newWorld().api.as(tokenOf("admin:team"));

    await expect(api.apply(manifest)).rejects.toThrow(new RegExp(refusal));
    await expect(api.plan(manifest)).rejects.toThrow(new RegExp(refusal));
  });

  it("cannot keep an identity that does not admit the namespace from being deleted", async () => {
    const world = newWorld();
    await world.api.apply(identity({ allowedNamespaces: { list: ["default"] } }));
    await world.api.as(tokenOf("admin:team")).apply(theirs);
    await world.settle();

    await world.api.delete(identity());

    expect(await world.api.get(identity())).toBeUndefined();
  });

  it("cannot use an identity that does not admit the namespace, or plan as if it did", async () => {
    const world = newWorld();
    await world.api.apply(identity({ allowedNamespaces: { list: ["default"] } }));
    const api = world.api.as(tokenOf("admin:team"));
    await api.apply(inTeam(principal({ name: "own" })), theirs);
    await world.settle();

    expect(await api.condition(theirs)).toMatchObject({ reason: "NamespaceNotAllowedByIdentity" });
    await expect(api.plan(theirs)).rejects.toThrow("does not admit");
    await expect(api.plan(identity(), theirs)).rejects.toThrow("403");
    expect(world.requestsSince()).toEqual([]);
  });
});

it("records who made each change, whatever they claim, and not who changed nothing", async () => {
  const world = newWorld();
  const demo = azureCluster();
  const changedBy = async () =>
    (await world.api.get(demo)).metadata.annotations["slipway.dev/changed-by"];
  await world.api.apply(demo);
  const other = world.api.as(tokenOf("admin:default"));

  await other.apply(demo);
  expect(await changedBy()).toBe("api-token");
  await other.annotate(demo, { note: "x", "slipway.dev/changed-by": "someone else" });
  expect(await changedBy()).toBe("admin:default");

  const audit = world.logs.map((line) => JSON.parse(line)).filter(({ by }) => by);
  expect(audit).toMatchObject([
    { by: "api-token" },
    { by: "admin:default", object: "AzureCluster default/demo" },
  ]);
});
