import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();

function sentTo(world: World, queue: string) {
  return world.bus.sent.filter((message) => message.queue === queue);
}

describe("a phase message", () => {
  it("carries a position and nothing of the spec", async () => {
    const world = await World.withIdentity();
    await world.api.apply(demo);

    expect(sentTo(world, "resource-group")[0]?.body).toEqual({
      format: 1,
      key: { group: expect.any(String), kind: "AzureCluster", namespace: "default", name: "demo" },
      uid: (await world.api.get(demo)).metadata.uid,
      runId: expect.any(String),
      position: 1,
    });
  });

  it("can be delivered three times over without a second write", async () => {
    const world = await World.withIdentity();
    world.bus.copies = ({ sequenceNumber }) => (sequenceNumber < 200 ? [0, 0, 700] : [0]);
    await world.api.apply(demo);
    await world.settle();

    expect(await world.api.isReady(demo)).toBe(true);
    expect(world.writesSince()).toHaveLength(11);
  });

  it("can be lost, every one, until the timer resends the position", async () => {
    const world = await World.withIdentity();
    const seen = new Set<string>();
    world.bus.copies = ({ body }) => {
      const isFirst = !seen.has(JSON.stringify(body));
      seen.add(JSON.stringify(body));
      return isFirst ? [] : [0];
    };
    await world.api.apply(demo);
    await world.until(() => world.api.isReady(demo), 180 * MINUTE);

    expect(world.writesSince()).toHaveLength(11);
  });

  it("is put off until the lease expires when it meets a live one", async () => {
    const world = await World.withIdentity();
    world.azure.addFault({ kind: "delay", seconds: 5, method: "PUT" });
    await world.api.apply(demo);
    await world.pass(SECOND);
    const mark = world.requestsSince().length;

    world.bus.deliver(sentTo(world, "resource-group")[0]!);
    await world.pass(SECOND);

    expect(sentTo(world, "resource-group")).toHaveLength(2);
    expect(world.requestsSince(mark)).toEqual([]);
  });

  it("resends the saved position when it is one behind, and is dropped when older", async () => {
    const world = await World.withIdentity();
    world.bus.copies = ({ queue }) => (queue === "security-groups" ? [] : [0]);
    await world.api.apply(demo);
    await world.pass(SECOND);

    world.bus.deliver(sentTo(world, "resource-group")[0]!);
    await world.pass(SECOND);
    expect(sentTo(world, "security-groups")).toHaveLength(1);

    world.bus.deliver(sentTo(world, "vnet")[0]!);
    await world.pass(SECOND);
    expect(sentTo(world, "security-groups")).toHaveLength(2);
  });

  it("in a format that this release does not know is dead-lettered, with the reason", async () => {
    const world = await World.withIdentity();
    await world.bus.send("vnet", { format: 2 });
    await world.settle();

    expect(String(world.bus.deadLetters[0]?.error)).toContain("format");
  });
});

describe("a change", () => {
  it("is acknowledged, and reconciled by the timer, while the bus is down", async () => {
    const world = await World.withIdentity();
    world.intercept = ({ target }, proceed) =>
      target === "bus" ? Promise.reject(new Error("down")) : proceed();
    await world.api.apply(demo);
    world.intercept = (_, proceed) => proceed();

    await world.until(() => world.api.isReady(demo), 3 * MINUTE);
    expect(world.writesSince()).toHaveLength(11);
  });

  it("to the spec ends the run under way and starts another", async () => {
    const world = await World.withIdentity();
    world.azure.addFault({ kind: "delay", seconds: 5, method: "PUT", path: "demo-vnet" });
    await world.api.apply(demo);
    await world.pass(SECOND);
    await world.api.patch(demo, { spec: { additionalTags: { team: "net" } } });
    await world.settle();

    const runs = await world.api.runs(demo);
    expect(runs.at(-1)).toMatchObject({ generation: 1, outcome: "Superseded" });
    expect(runs[0]).toMatchObject({ generation: 2, outcome: "Succeeded" });
    expect(world.portal.find("demo-vnet").tags.team).toBe("net");
  });

  it("that lands as a run closes is neither overwritten nor slept through", async () => {
    const world = await World.withIdentity();
    await world.api.apply(demo);
    await world.settle();
    world.intercept = async ({ label }, proceed) => {
      if (label.startsWith("commit run")) {
        world.intercept = (_, next) => next();
        await world.api.annotate(demo, { note: "kept" });
      }
      return proceed();
    };
    await world.api.reconcile(demo);
    await world.settle();

    expect((await world.api.get(demo)).metadata.annotations.note).toBe("kept");
    const [last, beforeLast] = await world.api.runs(demo);
    expect([last?.trigger, beforeLast?.trigger]).toEqual(["Change", "Change"]);
  });

  it("cuts a backoff short, but never a Retry-After", async () => {
    const world = await World.withIdentity();
    const failing = { kind: "error", method: "PUT", status: 503 } as const;
    world.azure.addFault({ ...failing, path: "demo-node-nsg", times: 8 });
    world.azure.addFault({ ...failing, path: "demo-node-routetable", retryAfter: 540 });
    await world.api.apply(demo);
    const attempts = (name: string) => world.writesSince().filter((each) => each.endsWith(name));
    await world.until(() => attempts("demo-node-nsg").length === 8);

    await world.api.reconcile(demo);
    await world.pass(SECOND);

    expect(attempts("demo-node-nsg")).toHaveLength(9);
    expect(attempts("demo-node-routetable")).toHaveLength(1);
  });
});
