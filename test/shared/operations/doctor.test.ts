import { describe, expect, it } from "vitest";
import { allows } from "../../../shared/azure/identity/permissions.ts";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { DUE_PARTITION, PROGRESS_ROW } from "../../../shared/store/due-index.ts";
import { encodeRow } from "../../../shared/store/row-format.ts";
import { azureCluster, groupId, identity, networkId, secret } from "../../support/manifests.ts";
import { SUBSCRIPTION } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { built, IN_HUB, SHOOT } from "../jobs/gardener/shoots.ts";
import { OTHER_KEY, resume, suspend } from "./installations.ts";

const CLIENT = identity().spec.clientID;
const IDENTITY = "AzureClusterIdentity default/identity";
const EVERYWHERE = `/subscriptions/${SUBSCRIPTION}`;

async function findings(world: World, focus: object = {}) {
  const { body } = await world.api.request("POST", "/doctor", focus);
  return body.checks.filter(({ result }) => result !== "ok");
}

function finding(name: string, message: string, fix: string, result = "failed") {
  return {
    name,
    result,
    message: expect.stringContaining(message),
    fix: expect.stringContaining(fix),
  };
}

async function withCluster() {
  const world = await World.withIdentity();
  await world.api.apply(azureCluster());
  await world.settle();
  return world;
}

describe("readiness", () => {
  it.each(["get ready", "peek update-status"])(
    "fails, and says nothing, when %s does",
    async (call) => {
      const world = new World();
      const anyone = world.api.as("");
      let calls = 0;
      world.intercept = ({ label }, proceed) => {
        calls += 1;
        return label === call ? Promise.reject(new Error("it is down")) : proceed();
      };
      const answers = await Promise.all([1, 2, 3].map(() => anyone.statusOf("GET", "/readyz")));
      expect([...answers, await anyone.statusOf("GET", "/readyz")]).toEqual([503, 503, 503, 503]);
      expect(calls).toBe(3);
      expect(world.logs.join()).toContain("it is down");
      expect(await anyone.statusOf("GET", "/livez")).toBe(200);

      world.intercept = (_, proceed) => proceed();
      await world.pass(5 * SECOND);
      expect(await anyone.statusOf("GET", "/readyz")).toBe(200);
    },
  );

  it("does not wait for a table that hangs", async () => {
    const world = new World();
    world.intercept = () => new Promise(() => {});
    const answer = world.api.statusOf("GET", "/readyz");
    await world.pass(6 * SECOND);
    expect(await answer).toBe(503);
  });
});

describe("doctor", () => {
  it("finds nothing wrong with a healthy installation, and changes nothing", async () => {
    const world = await withCluster();
    await world.pass(30 * MINUTE);
    const rows = () => [...world.tables.objects.rows(), ...world.tables.index.rows()];
    const [mark, before] = [world.azure.requests().length, rows()];
    expect(await findings(world)).toEqual([]);
    expect(world.requestsSince(mark)).toMatchObject([{ method: "GET", status: 200 }]);
    expect(rows()).toEqual(before);
  });

  it("tells a table that cannot be written", async () => {
    const world = new World();
    const forbidden = Object.assign(new Error(), { statusCode: 403, code: "AuthorizationFailure" });
    world.intercept = ({ writes }, proceed) => (writes ? Promise.reject(forbidden) : proceed());
    expect(await findings(world)).toEqual(
      ["SlipwayObjects", "SlipwayIndex"].map((table) =>
        finding(`table ${table}`, "cannot be written: HTTP 403", "Table Data Contributor"),
      ),
    );
  });

  it("tells a key that does not open the Secrets", async () => {
    const world = new World();
    await world.api.apply(secret("hunter2"));
    world.restartWith(OTHER_KEY);
    expect(await findings(world)).toEqual([
      finding("encryption key", "Secret default/credentials was", "SLIPWAY_DECRYPTION_KEYS"),
    ]);
  });

  it("tells a timer that has stopped from a suspension", async () => {
    const world = await withCluster();
    world.intercept = ({ label }, proceed) =>
      label.includes("rowRange") ? Promise.reject(new Error("disabled")) : proceed();
    await world.pass(20 * MINUTE);
    world.intercept = (_, proceed) => proceed();
    expect(await findings(world)).toEqual([
      finding("timer", "AzureCluster default/demo", '"timer"'),
    ]);
    await suspend(world);
    expect(await findings(world)).toEqual([finding("timer", "suspended", "resume", "warning")]);
  });

  it("finds work that the timer's index lacks, which a resume mends", async () => {
    const world = await withCluster();
    await world.pass(7 * MINUTE);
    await world.settle();
    const { index } = world.tables;
    for (const { partition, row, etag } of index.rows()) {
      if (partition === DUE_PARTITION && row !== PROGRESS_ROW)
        await index.delete(partition, row, etag);
    }
    await world.pass(20 * MINUTE);
    expect(await findings(world)).toEqual([finding("timer", "default/demo", "slipway resume")]);
    await suspend(world);
    await resume(world);
    await world.pass(2 * MINUTE);
    expect(await findings(world)).toEqual([]);
  });

  it("warns when resyncs are far behind", async () => {
    const world = new World();
    const fields = encodeRow({ bookedUntil: world.clock.now() + 7 * MINUTE });
    await world.tables.index.put(DUE_PARTITION, { action: "upsert", row: PROGRESS_ROW, fields });
    expect(await findings(world)).toEqual([
      finding("timer", "7 minutes late", "SLIPWAY_RESYNC_INTERVAL", "warning"),
    ]);
  });

  it("names the permissions that an identity lacks, and where", async () => {
    const world = await withCluster();
    const notActions = ["Microsoft.Network/natGateways/*"];
    world.azure.assignRoles(CLIENT, [{ scope: groupId("demo"), actions: ["*"], notActions }]);
    const lacking = ["delete", "join/action", "read", "write"]
      .map((verb) => `Microsoft.Network/natGateways/${verb}`)
      .join(", ");
    expect(await findings(world)).toEqual([
      finding(IDENTITY, `4 permissions on ${groupId("demo")}`, `allows ${lacking}.`),
    ]);
    world.azure.assignRoles(CLIENT, [{ scope: groupId("demo"), actions: ["*"] }]);
    expect(await findings(world)).toEqual([]);
  });

  it("asks of someone else's VNet only what is done there", async () => {
    const world = await built(IN_HUB);
    const scope = networkId("hub", "virtualNetworks/hub-vnet");
    const own = { scope: groupId(SHOOT), actions: ["*"] };
    world.azure.assignRoles(CLIENT, [own]);
    expect(await findings(world)).toEqual([
      finding(`Secret ${SHOOT}/cloudprovider`, scope, "virtualNetworks/subnets/write"),
    ]);
    const actions = ["*/read", "Microsoft.Network/virtualNetworks/subnets/*"];
    world.azure.assignRoles(CLIENT, [own, { scope, actions }]);
    expect(await findings(world)).toEqual([]);
  });

  it("checks an identity before any object uses it", async () => {
    const world = await World.withIdentity();
    const focus = {
      identity: { namespace: "default", name: "identity" },
      subscription: SUBSCRIPTION,
    };
    expect(await findings(world, focus)).toEqual([]);
    world.azure.assignRoles(CLIENT, [
      { scope: EVERYWHERE, actions: ["Microsoft.Network/*", "*/read"] },
    ]);
    expect(await findings(world, focus)).toEqual([
      finding(IDENTITY, "2 permissions", "Microsoft.Resources/subscriptions/resourceGroups/write"),
    ]);
    const actions = ["Microsoft.Network/*", "Microsoft.Resources/*"];
    world.azure.assignRoles(CLIENT, [{ scope: EVERYWHERE, actions }]);
    expect(await findings(world, focus)).toEqual([finding(IDENTITY, "1 permission", "*/read")]);
    world.azure.addFault({ kind: "error", status: 404, code: "SubscriptionNotFound" });
    expect(await findings(world, focus)).toEqual([
      finding(IDENTITY, "SubscriptionNotFound", "subscription id"),
    ]);
  });

  it("tells credentials that cannot be tried", async () => {
    const world = new World();
    await world.api.apply(azureCluster("one"), azureCluster("two"));
    expect(await findings(world)).toEqual([finding(IDENTITY, "does not exist", "Create it.")]);
    await world.api.apply(identity({ allowedNamespaces: { list: ["other"] } }));
    expect(await findings(world)).toEqual([
      finding(IDENTITY, "does not admit", "allowedNamespaces"),
    ]);
  });
});

it.each([
  [["*"], [], true],
  [["microsoft.network/*/READ"], [], true],
  [["*/write", "Microsoft.Network/virtualNetworks"], [], false],
  [["*"], ["Microsoft.Network/*"], false],
  [["Microsoft.Network/virtualNetworks/read*/read"], [], false],
])("a role of %j less %j lets a VNet be read: %s", (actions, notActions, expected) => {
  expect(allows([{ actions, notActions }], "Microsoft.Network/virtualNetworks/read")).toBe(
    expected,
  );
});

it("only an admin of all namespaces operates the installation", async () => {
  const token = "a-token-for-one-team-and-no-other";
  const tokens = [{ name: "team", token, roles: ["admin:default", "operator"] }];
  const team = new World({ SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) }).api.as(token);
  const routes =
    "POST /doctor,POST /suspend,POST /resume,GET /export,POST /restore,PUT /restore,DELETE /restore";
  for (const [method, path] of routes.split(",").map((route) => route.split(" "))) {
    expect(await team.statusOf(method, path)).toBe(403);
  }
  expect((await team.request("GET", "/whoami")).body).toEqual({
    name: "team",
    roles: tokens[0].roles,
  });
});

it("tells whoever is signed in that it is suspended", async () => {
  const world = new World();
  await suspend(world);
  expect((await world.api.request("GET", "/whoami")).body.suspended).toMatch(/suspended by/);
});

it("says who is signed in while the tables are down, so that doctor can go on", async () => {
  const world = new World();
  world.intercept = () => Promise.reject(new Error("it is down"));
  expect(await world.api.statusOf("GET", "/whoami")).toBe(200);
});
