import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { exportTo } from "../../../cli/backup/export.ts";
import type { Server } from "../../../cli/backup/server.ts";
import type { ArchivePage } from "../../../shared/store/archive.ts";
import { HOUR, MINUTE } from "../../../shared/runtime/clock.ts";
import { pathOf } from "../../support/api-client.ts";
import { dataFolder } from "../../support/local-stack.ts";
import { secret } from "../../support/manifests.ts";
import { REPLIES, World } from "../../support/world.ts";
import { built, HUB, IN_HUB, infra } from "../jobs/gardener/shoots.ts";
import { Shop } from "../jobs/rollout/scenes.ts";
import { clusterOf, made, provisioned } from "../jobs/topology/pipeline/scenes.ts";
import { configMap, DEMO, exported, moved, restore, resume, rowsOf } from "./installations.ts";
import { passphrase, serverOf, successorOf, suspend, withNetwork } from "./installations.ts";

describe("a restored Slipway", () => {
  it("has every row, writes nothing to Azure, and can delete all that the first one made", async () => {
    const world = await provisioned();
    await world.api.apply(clusterOf("second"), secret("hunter2"));
    await world.settle();
    const mark = world.azure.requests().length;
    const next = await moved(world);
    expect(await rowsOf(next)).toEqual(await rowsOf(world));
    expect(await made(next)).toEqual(await made(world));
    expect((await next.api.get(secret(""))).data).toEqual({ clientSecret: btoa("hunter2") });

    await resume(next);
    await next.pass(12 * MINUTE);
    expect(next.requestsSince(mark).length).toBeGreaterThan(10);
    expect(next.writesSince(mark)).toEqual([]);

    await next.api.delete(clusterOf());
    await next.api.delete(clusterOf("second"));
    await next.settle();
    expect(await made(next)).toEqual([]);
    expect(next.portal.names()).toEqual([]);
  });

  it("finishes a network in mid-creation, with no write made twice", async () => {
    const undisturbed = await World.withIdentity();
    await undisturbed.api.apply(DEMO);
    await undisturbed.settle();

    const world = await World.withIdentity();
    await world.api.apply(DEMO);
    await world.until(() => world.writesSince().includes("PUT demo-vnet"));
    const next = await moved(world);
    expect(JSON.stringify(await rowsOf(next))).toContain("azure-asyncoperation");
    await resume(next);
    await next.until(() => next.api.isReady(DEMO));
    expect(next.writesSince().sort()).toEqual(undisturbed.writesSince().sort());
    expect(await world.api.isReady(DEMO)).toBe(false);
  });

  it("knows what an Infrastructure made in someone else's VNet", async () => {
    const world = await built(IN_HUB);
    const mark = world.azure.requests().length;
    const next = await moved(world);
    await resume(next);
    await next.pass(12 * MINUTE);
    expect(next.writesSince(mark)).toEqual([]);
    await next.api.delete(infra);
    await next.settle();
    expect(next.portal.names()).toEqual(HUB);
    expect(next.portal.find("hub-vnet").properties.subnets).toEqual([]);
  });

  it("takes a release up at its step", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    const writes = shop.workload.writes.length;
    const next = await moved(shop.world);
    await resume(next);
    Object.assign(shop, { world: next });
    await next.pass(12 * MINUTE);
    expect(await shop.status()).toMatchObject({ phase: "Paused", currentStepIndex: 1 });
    expect(shop.workload.writes).toHaveLength(writes);

    await shop.promote();
    await shop.reaches("Healthy");
    expect(shop.workload.shares()).toEqual({ v2: 100 });
  });

  it("leaves out the due index, which a release that knows nothing of it exports", async () => {
    const world = new World();
    await world.api.apply(configMap("kept"));
    await world.settle();
    const server = serverOf(world);
    const older: Server = {
      ...server,
      async send(method, path, sent) {
        const reply = await server.send(method, path, sent);
        const value = { bookedUntil: world.clock.now() + MINUTE };
        const { rows, next } = reply.body as Partial<ArchivePage>;
        if (!next) rows?.push({ table: "index", partition: "due", row: "progress", value });
        return reply;
      },
    };
    const path = join(dataFolder(), "slipway.jsonl");
    await exportTo(older, path, { passphrase });

    const next = successorOf(world);
    await restore(next, path);
    expect(await rowsOf(next)).toEqual(await rowsOf(world));
    expect(await next.tables.index.get("due", "progress")).toBeUndefined();
  });

  it("from a running one's export catches up with what was done since", async () => {
    const world = await World.withIdentity();
    await world.api.apply(DEMO);
    await world.until(() => world.writesSince().includes("PUT demo-vnet"));
    const { path, frozen } = await exported(world);
    expect(frozen).toBe(false);
    await world.settle();
    await suspend(world);

    const mark = world.azure.requests().length;
    const next = successorOf(world);
    await restore(next, path);
    await resume(next);
    await next.until(() => next.api.isReady(DEMO));
    expect(next.writesSince(mark)).toEqual([]);
    await next.api.delete(DEMO);
    await next.settle();
    expect(next.portal.names()).toEqual([]);
  });
});

describe("a suspended Slipway", () => {
  it("answers reads and plans, refuses changes, leaves Azure alone, and resumes", async () => {
    const world = await withNetwork();
    await suspend(world);
    const [mark, rows] = [world.azure.requests().length, await rowsOf(world)];

    expect(await world.api.request("DELETE", pathOf(DEMO))).toMatchObject({
      status: 503,
      body: { message: expect.stringMatching(/suspended by .* run "slipway resume"/) },
    });
    await world.bus.send(
      "commands",
      { format: 1, action: "apply", object: configMap("a") },
      { replyTo: REPLIES },
    );
    await world.pass(HOUR);
    expect(world.bus.sent.at(-1)?.body).toMatchObject({ result: "refused", code: 503 });
    expect(world.requestsSince(mark)).toEqual([]);
    expect(world.bus.deadLetters).toEqual([]);
    await world.api.plan(DEMO);
    expect(await rowsOf(world)).toEqual(rows);
    expect((await exported(world)).frozen).toBe(true);

    const before = (await world.api.runs(DEMO)).length;
    await resume(world);
    await world.pass(2 * MINUTE);
    expect((await world.api.runs(DEMO)).length).toBeGreaterThan(before);
  });
});

describe("a restore", () => {
  async function interrupted() {
    const world = await withNetwork();
    await suspend(world);
    const { path } = await exported(world);
    const next = successorOf(world);
    next.intercept = ({ label }, proceed) =>
      label === "put journal" ? Promise.reject(new Error("storage is down")) : proceed();
    await expect(restore(next, path)).rejects.toThrow(/stopped after 0 of \d+ rows/);
    next.intercept = (_, proceed) => proceed();
    return { world, next, path };
  }

  it("that is cut short does not act, cannot be resumed, and can be run again", async () => {
    const { world, next, path } = await interrupted();
    const mark = next.azure.requests().length;
    expect(await next.api.get(DEMO)).toBeDefined();
    await next.pass(HOUR);
    expect(next.requestsSince(mark)).toEqual([]);
    expect(next.bus.sent).toEqual([]);
    await expect(resume(next)).rejects.toThrow("has not finished");
    await expect(exported(next)).rejects.toThrow("has not finished");

    await restore(next, path);
    expect(await rowsOf(next)).toEqual(await rowsOf(world));
  });

  it("of another file is refused, unless it starts over", async () => {
    const { next } = await interrupted();
    const other = await World.withIdentity();
    const { path } = await exported(other);
    await expect(restore(next, path)).rejects.toThrow("--start-over");
    await restore(next, path, true);
    expect(await rowsOf(next)).toEqual(await rowsOf(other));
  });

  it("never touches a Slipway that has objects, even to start over", async () => {
    const world = await World.withIdentity();
    const { path } = await exported(world);
    const rows = await rowsOf(world);
    await expect(restore(world, path, true)).rejects.toThrow(
      "not empty: it has AzureClusterIdentity default/identity",
    );
    expect(await rowsOf(world)).toEqual(rows);
    await world.api.apply(configMap("still-running"));
  });
});
