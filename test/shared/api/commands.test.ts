import { describe, expect, it, vi } from "vitest";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { readTriggerMetadata } from "../../../shared/api/commands/trigger-metadata.ts";
import { QUEUES } from "../../../shared/app.ts";
import { HOUR } from "../../../shared/runtime/clock.ts";
import { azureCluster, secret } from "../../support/manifests.ts";
import { REPLIES, World } from "../../support/world.ts";

const demo = azureCluster();
const settings = (data: object = { size: "1" }, metadata: object = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", ...metadata },
  data,
});

const command = (action: string, object: object) => ({ format: 1, action, object });
const commands = (world: World) => world.bus.sent.filter(({ queue }) => queue === COMMANDS);
const replies = (world: World) => world.bus.sent.filter(({ queue }) => queue === REPLIES);
const lastReply = (world: World) => JSON.parse(JSON.stringify(replies(world).at(-1)?.body));
const rejections = (world: World) => world.bus.deadLetters.map(({ error }) => error);

async function ask(world: World, action: string, object: object) {
  const before = replies(world).length;
  await world.bus.send(COMMANDS, command(action, object), { replyTo: REPLIES });
  await world.until(() => replies(world).length > before);
  return lastReply(world);
}

async function redeliver(world: World, index: number) {
  world.bus.deliver({ ...commands(world)[index]!, deliveryCount: 2 });
  await world.settle();
  return lastReply(world);
}

describe("apply", () => {
  it("builds a network, and answers with the object's uid and generation", async () => {
    const world = await World.withIdentity();
    const reply = await ask(world, "apply", demo);
    await world.settle();

    const { uid } = (await world.api.get(demo)).metadata;
    expect(reply).toMatchObject({
      format: 1,
      kind: "Status",
      status: "Success",
      code: 201,
      result: "created",
      details: { kind: "AzureCluster", namespace: "default", name: "demo", uid, generation: 1 },
    });
    expect(await world.api.isReady(demo)).toBe(true);
    expect((await ask(world, "apply", demo)).result).toBe("unchanged");
  });

  it("removes what the last apply set, by either route, and keeps what others set", async () => {
    const world = new World();
    await world.api.apply(settings({ size: "1", old: "x" }));
    await world.api.patch(settings(), { data: { theirs: "y" } });

    const reply = await ask(world, "apply", settings({ size: "2" }));

    expect(reply).toMatchObject({ result: "configured", details: { generation: 3 } });
    expect((await world.api.get(settings())).data).toEqual({ size: "2", theirs: "y" });
  });

  it("makes its patch again when another apply lands first", async () => {
    const world = new World();
    await world.api.apply(settings());
    await world.settle();
    world.intercept = async ({ label }, proceed) => {
      if (label.startsWith("commit")) {
        world.intercept = (_, next) => next();
        await world.api.apply(settings({ size: "1", racing: "x" }));
      }
      return proceed();
    };

    expect((await ask(world, "apply", settings({ size: "2" }))).result).toBe("configured");
    expect((await world.api.get(settings())).data).toEqual({ size: "2" });
  });

  it("passes on admission's warnings", async () => {
    const object = {
      apiVersion: "cluster.x-k8s.io/v1beta1",
      kind: "MachineDeployment",
      metadata: { name: "workers" },
      spec: {},
    };
    const { warnings } = await ask(new World(), "apply", object);
    expect(warnings).toContainEqual(expect.stringContaining("stored only"));
  });

  it.each([
    ["spec.locaton", azureCluster("demo", { locaton: "westeurope" })],
    ["metadata.annotations", settings({}, { annotations: "text" })],
    ["metadata.name", settings({}, { name: "Not/A/Name" })],
    ["apiVersion", { ...settings(), apiVersion: "v9" }],
  ])("refuses a bad %s by name, and completes the message", async (field, object) => {
    const world = new World();
    const reply = await ask(world, "apply", object);
    await world.settle();

    expect(reply).toMatchObject({ status: "Failure", result: "refused", reason: "Invalid" });
    expect(reply.details.causes).toContainEqual(expect.objectContaining({ field }));
    expect(rejections(world)).toEqual([]);
  });

  it("refuses an unknown kind, and suggests a known one", async () => {
    const reply = await ask(new World(), "apply", { ...demo, kind: "AzureClustr" });
    expect(reply.result).toBe("refused");
    expect(reply.message).toContain('did you mean "AzureCluster"');
  });

  it("refuses an object that is being deleted", async () => {
    const world = new World();
    const held = { finalizers: ["example.com/hold"] };
    await world.api.apply(settings({ size: "1" }, held));
    await world.api.delete(settings());

    const reply = await ask(world, "apply", settings({ size: "2" }, held));

    expect(reply).toMatchObject({ reason: "Conflict", code: 409 });
    expect((await world.api.get(settings())).data).toEqual({ size: "1" });
  });
});

describe("delete and reconcile", () => {
  const { apiVersion, kind } = demo;
  const named = (metadata = {}) => ({ apiVersion, kind, metadata: { name: "demo", ...metadata } });

  async function built() {
    const world = await World.withIdentity();
    await world.api.apply(demo);
    await world.settle();
    return world;
  }

  it("a reconcile repairs the network, and a delete removes it", async () => {
    const world = await built();
    await world.portal.delete("demo-public-lb");
    expect(await ask(world, "reconcile", named())).toMatchObject({ result: "reconciling" });
    await world.settle();
    expect(world.portal.names()).toContain("demo-public-lb");

    expect(await ask(world, "delete", demo)).toMatchObject({ result: "deleting", code: 202 });
    await world.settle();
    expect(world.portal.names()).toEqual([]);
  });

  it.each(["delete", "reconcile"])("a %s heeds the uid that it names", async (action) => {
    const world = await built();
    const before = await world.api.get(demo);

    expect((await ask(world, action, named({ uid: "another" }))).reason).toBe("Conflict");
    expect(await world.api.get(demo)).toEqual(before);
    expect((await ask(world, action, named({ uid: before.metadata.uid }))).status).toBe("Success");
  });

  it("an absent object counts as deleted, but cannot be reconciled", async () => {
    const world = new World();
    expect((await ask(world, "delete", named())).result).toBe("deleted");
    expect((await ask(world, "reconcile", named())).reason).toBe("NotFound");
  });
});

describe("order", () => {
  it("a redelivered apply does not undo a newer one", async () => {
    const world = new World();
    await ask(world, "apply", settings({ size: "1" }));
    await ask(world, "apply", settings({ size: "2" }));

    expect((await redeliver(world, 0)).result).toBe("superseded");
    expect((await world.api.get(settings())).data).toEqual({ size: "2" });
  });

  it("a redelivered apply does not bring back an object deleted hours ago", async () => {
    const world = new World();
    await ask(world, "apply", settings());
    expect((await ask(world, "delete", settings())).result).toBe("deleted");
    await world.pass(6 * HOUR);

    expect((await redeliver(world, 0)).result).toBe("superseded");
    expect(await world.api.get(settings())).toBeUndefined();
  });

  it("a delete that overtakes an older apply still wins", async () => {
    const world = new World();
    world.bus.copies = ({ sequenceNumber }) => [sequenceNumber === 1 ? 500 : 0];
    await world.bus.send(COMMANDS, command("apply", settings()));
    await world.bus.send(COMMANDS, command("delete", settings()));
    await world.settle();

    expect(await world.api.get(settings())).toBeUndefined();
    expect(rejections(world)).toEqual([]);
  });

  it("of commands that are handled at once, the last one sent stands", async () => {
    const world = new World();
    for (const size of "12345678")
      await world.bus.send(COMMANDS, command("apply", settings({ size })));
    await world.settle();

    expect((await world.api.get(settings())).data).toEqual({ size: "8" });
    expect(rejections(world)).toEqual([]);
  });

  it("a redelivered delete spares an object that was made since", async () => {
    const world = new World();
    await ask(world, "delete", settings());
    await world.api.apply(settings());

    expect((await redeliver(world, 0)).result).toBe("deleted");
    expect(await world.api.get(settings())).toBeDefined();
  });

  it("a refused command supersedes nothing", async () => {
    const world = new World();
    world.bus.copies = ({ sequenceNumber }) => [sequenceNumber === 1 ? 500 : 0];
    await world.bus.send(COMMANDS, command("apply", settings()));
    await ask(world, "apply", { ...settings(), surplus: true });
    await world.settle();

    expect(lastReply(world).reason).toBe("Invalid");
    expect(await world.api.get(settings())).toBeDefined();
  });

  it("a crash between the write and the reply still ends in a success", async () => {
    const world = new World();
    world.intercept = ({ label }, proceed) => {
      if (label === `send ${REPLIES}`) {
        world.intercept = (_, next) => next();
        world.crash();
      }
      return proceed();
    };

    const reply = await ask(world, "apply", settings());

    const { uid } = (await world.api.get(settings())).metadata;
    expect(reply).toMatchObject({ status: "Success", result: "applied" });
    expect(reply.details).toMatchObject({ uid, generation: 1 });
  });

  it("a table that fails brings the command back, and is never told as a refusal", async () => {
    const world = new World();
    let failures = 3;
    world.intercept = ({ target }, proceed) =>
      target === "table" && failures-- > 0 ? Promise.reject(new Error("busy")) : proceed();

    expect((await ask(world, "apply", settings())).result).toBe("created");
  });
});

describe("replies", () => {
  it("carry the correlation id, or else the message id", async () => {
    const world = new World();
    await ask(world, "delete", settings());
    const sending = { replyTo: REPLIES, correlationId: "mine" };
    await world.bus.send(COMMANDS, command("delete", settings()), sending);
    await world.settle();

    expect(replies(world).map(({ correlationId }) => correlationId)).toEqual(["message-1", "mine"]);
  });

  it.each([...QUEUES, "VNet", "vnet/", "replies/$DeadLetterQueue", "sb://host/q", "q".repeat(261)])(
    "never go to %s, and the command is not carried out",
    async (replyTo) => {
      const world = new World();
      await world.bus.send(COMMANDS, command("apply", settings()), { replyTo });
      await world.settle();

      expect(rejections(world)).toMatchObject([{ reason: "InvalidReplyTo" }]);
      expect(world.bus.sent).toHaveLength(1);
    },
  );

  function withoutReplyQueue() {
    const world = new World();
    const refuse = vi.fn(() => Promise.reject(new Error("no such queue")));
    world.intercept = ({ label }, proceed) => (label === `send ${REPLIES}` ? refuse() : proceed());
    return { world, refuse };
  }

  it("are given up after three tries, and the command stands", async () => {
    const { world, refuse } = withoutReplyQueue();
    await world.bus.send(COMMANDS, command("apply", settings()), { replyTo: REPLIES });
    await world.settle();

    expect(refuse).toHaveBeenCalledTimes(3);
    expect((await world.api.get(settings())).metadata.generation).toBe(1);
    expect(rejections(world)).toEqual([]);
    expect(world.logs.join()).toContain("no such queue");
  });

  it.each([undefined, REPLIES])(
    "a refusal that cannot reach %s is dead-lettered",
    async (replyTo) => {
      const { world } = withoutReplyQueue();
      await world.bus.send(COMMANDS, command("reconcile", settings()), { replyTo });
      await world.settle();

      expect(rejections(world)).toEqual([
        { reason: "NotFound", description: 'configmaps "settings" not found' },
      ]);
    },
  );
});

it.each([
  ["not valid JSON", "{not json"],
  ["body:", []],
  ["format:", { ...command("apply", demo), format: 2 }],
  ["action:", command("destroy", demo)],
  ["dryRun", { ...command("apply", demo), dryRun: true }],
  ["object.metadata.name:", command("delete", { ...demo, metadata: {} })],
  ["object.metadata.uid:", command("delete", settings({}, { uid: 7 }))],
  ["duplicate key", '{"action": "apply", "action": "delete"}'],
  ["levels deep", "[".repeat(200) + "]".repeat(200)],
  ["larger than 1 MiB", command("apply", settings({ big: "x".repeat(2 ** 20) }))],
])("a malformed command is answered and dead-lettered at once: %s", async (said, body) => {
  const world = new World();
  await world.bus.send(COMMANDS, body, { replyTo: REPLIES });
  await world.settle();

  const description = expect.stringContaining(said);
  expect(world.bus.deadLetters).toMatchObject([
    { deliveryCount: 1, error: { reason: "MalformedCommand", description } },
  ]);
  expect(lastReply(world)).toMatchObject({ result: "malformed", message: description });
});

describe("a Secret", () => {
  const VALUE = "hunter2";

  it.each(["apply", "delete", "reconcile"])("is refused for %s", async (action) => {
    const world = new World();
    await world.api.apply(secret("before"));
    const before = await world.api.get(secret(""));

    const reply = await ask(world, action, secret(VALUE));

    expect(reply).toMatchObject({
      result: "refused",
      message: expect.stringContaining("use HTTP"),
    });
    expect(await world.api.get(secret(""))).toEqual(before);
  });

  it.each([
    ["well formed", command("apply", secret(VALUE))],
    ["in a wrong version", command("apply", { ...secret(VALUE), apiVersion: "v2" })],
    ["of a misspelt kind", command("apply", { ...secret(VALUE), kind: "secret" })],
    ["outside a command", secret(VALUE)],
    ["in broken JSON", `{"stringData": {"key": ${VALUE}}}`],
  ])("that is %s shows its value in no reply, reason or log", async (_, body) => {
    const world = new World();
    await world.bus.send(COMMANDS, body, { replyTo: REPLIES });
    await world.bus.send(COMMANDS, body);
    await world.settle();

    expect(lastReply(world).status).toBe("Failure");
    expect(rejections(world)).not.toEqual([]);
    expect(JSON.stringify([replies(world), rejections(world), world.logs])).not.toContain(VALUE);
  });
});

describe("a trigger's metadata", () => {
  const given = {
    messageId: "m",
    sequenceNumber: "12",
    deliveryCount: 1,
    enqueuedTimeUtc: "2030-01-02T03:04:05.678",
  };

  it("may give its sequence number as text, and its time with no zone", async () => {
    const original = vi.fn();
    expect(await readTriggerMetadata(given, original)).toMatchObject({
      sequence: 12,
      enqueuedAt: Date.UTC(2030, 0, 2, 3, 4, 5, 678),
    });
    expect(original).not.toHaveBeenCalled();
  });

  it("gives an id as it was sent, where the library has parsed it", async () => {
    const parsed = { ...given, correlationId: 1.5 };
    const sent = await readTriggerMetadata(parsed, async () => ({ correlationId: "1.50" }));
    const gone = await readTriggerMetadata(parsed, async () => undefined);
    expect([sent.correlationId, gone.correlationId]).toEqual(["1.50", "1.5"]);
  });
});

it.each([
  ["a misspelt namespace", { namepsace: "staging" }, 'did you mean "namespace"'],
  [
    "an orphan policy that is not stored",
    { annotations: { "slipway.dev/deletion-policy": "orphan" } },
    "apply that first",
  ],
])("a delete with %s is refused, and deletes nothing", async (_, metadata, advice) => {
  const world = await World.withIdentity();
  await world.api.apply(demo);

  const reply = await ask(world, "delete", { ...demo, metadata: { name: "demo", ...metadata } });

  expect(reply).toMatchObject({ result: "refused", message: expect.stringContaining(advice) });
  expect((await world.api.get(demo)).metadata.deletionTimestamp).toBeUndefined();
});
