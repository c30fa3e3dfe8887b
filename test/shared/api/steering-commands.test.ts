import { expect, test } from "vitest";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { REPLIES, type World } from "../../support/world.ts";
import { PAUSE, rollout, Shop, template } from "../jobs/rollout/scenes.ts";

const manifest = rollout({ steps: [{ setWeight: 20 }, PAUSE, { setWeight: 60 }, PAUSE] });
const { spec: _spec, ...object } = manifest;
const sentTo = (world: World, name: string) => world.bus.sent.filter(({ queue }) => queue === name);

async function replyTo(world: World, send: () => unknown) {
  const before = sentTo(world, REPLIES).length;
  await send();
  await world.until(() => sentTo(world, REPLIES).length > before);
  return JSON.parse(JSON.stringify(sentTo(world, REPLIES).at(-1)?.body));
}

function ask({ world }: Shop, action: string, fields: object = {}) {
  const command = { format: 1, action, object, ...fields };
  return replyTo(world, () => world.bus.send(COMMANDS, command, { replyTo: REPLIES }));
}

function redeliver({ world }: Shop, index: number) {
  const message = { ...sentTo(world, COMMANDS)[index]!, deliveryCount: 2 };
  return replyTo(world, () => world.bus.deliver(message));
}

async function paused() {
  const shop = await Shop.running(manifest);
  await shop.pausedOn("v2");
  return shop;
}

test("a promote passes one gate, however often it is delivered or sent", async () => {
  const shop = await paused();
  const promote = { parameters: { revision: 2, step: 1 } };
  expect(await ask(shop, "promote", promote)).toMatchObject({
    code: 202,
    result: "accepted",
    details: { name: "shop", request: expect.any(String) },
  });
  await shop.reaches("Paused");

  expect(await redeliver(shop, 0)).toMatchObject({ status: "Success", result: "accepted" });
  expect(await ask(shop, "promote", promote)).toMatchObject({ code: 409, result: "refused" });
  const { currentStepIndex, history } = await shop.reaches("Paused");
  expect(currentStepIndex).toBe(3);
  expect(history.filter(({ action }: { action: string }) => action === "Promoted")).toMatchObject([
    { step: 1, by: "commands-queue" },
  ]);
});

test("an abort that is delivered again does not undo a retry", async () => {
  const shop = await paused();
  await ask(shop, "abort");
  await shop.reaches("Degraded");
  await shop.steer("retry");
  await shop.reaches("Paused");

  expect((await redeliver(shop, 0)).result).toBe("accepted");
  const { abort, requests } = await shop.status();
  expect([abort, requests]).toEqual([undefined, undefined]);
});

test("steering that is wrong is answered with why, and changes nothing", async () => {
  const shop = await paused();
  const named = (metadata: object) => ({ object: { ...object, metadata } });
  const secondKind = { object: { ...object, kind: "AnalysisTemplate" } };
  const cases: [string, object, string, string][] = [
    ["promote", { parameters: { revision: 2 } }, "refused", "parameters.step: is required"],
    ["abort", { parameters: { revison: 2 } }, "refused", 'did you mean "revision"?'],
    ["abort", named({ name: "shop", uid: "another" }), "refused", "has uid"],
    ["abort", named({ name: "gone" }), "refused", "not found"],
    ["abort", secondKind, "refused", 'no action "abort"'],
    ["abort", { parameters: [2] }, "malformed", "parameters"],
    ["delete", { parameters: { full: true } }, "malformed", "delete takes none"],
    ["constructor", {}, "malformed", "action"],
  ];
  for (const [action, fields, result, message] of cases) {
    const reply = await ask(shop, action, fields);
    expect(reply).toMatchObject({ result, message: expect.stringContaining(message) });
  }
  expect((await shop.reaches("Paused")).currentStepIndex).toBe(1);
});

test("an abort still counts when a later apply and a later promote overtake it", async () => {
  const shop = await paused();
  const { bus } = shop.world;
  const { copies } = bus;
  bus.copies = () => [];
  await bus.send(COMMANDS, { format: 1, action: "abort", object }, { replyTo: REPLIES });
  bus.copies = copies;
  const spec = { ...manifest.spec, template: template("v2"), replicas: 4 };
  await ask(shop, "apply", { object: { ...manifest, spec } });
  shop.workload.replicas = 4;
  await ask(shop, "promote", { parameters: { revision: 2, step: 1 } });

  expect((await redeliver(shop, 0)).result).toBe("accepted");
  expect(await shop.reaches("Degraded")).toMatchObject({ abort: true });
});
