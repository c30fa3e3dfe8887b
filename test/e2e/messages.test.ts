import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ServiceBusClient, type ServiceBusMessage } from "@azure/service-bus";
import { expect, it, onTestFinished } from "vitest";
import { QUEUES } from "../../shared/app.ts";
import { call } from "../infra/local/https.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity, networkId } from "../support/manifests.ts";

const demo = azureCluster();
const command = (action: string, object: object) => ({ format: 1, action, object });

async function start() {
  const stack = await startLocalStack({ workers: 2, settings: { SLIPWAY_RESYNC_INTERVAL: "24h" } });
  const published = JSON.parse(readFileSync(join(stack.dataDir, "endpoints.json"), "utf8"));
  const client = new ServiceBusClient(published.serviceBus);
  onTestFinished(() => client.close());

  const send = (queue: string, message: ServiceBusMessage) =>
    client.createSender(queue).sendMessages(message);
  async function take(queue: string, subQueueType?: "deadLetter") {
    const receiver = client.createReceiver(queue, {
      receiveMode: "receiveAndDelete",
      subQueueType,
    });
    const [message] = await receiver.receiveMessages(1, { maxWaitTimeInMs: 120_000 });
    await receiver.close();
    return message;
  }
  async function ask(body: object, ids: Partial<ServiceBusMessage> = {}) {
    await send("commands", { body, replyTo: "answers", ...ids });
    return take("answers");
  }
  return { ...stack, send, take, ask };
}

it("applies, reconciles and deletes a cluster by command, and answers each", async () => {
  const { ask, api, simulator, broker } = await start();

  expect(await ask(command("apply", identity()), { messageId: "first" })).toMatchObject({
    correlationId: "first",
    body: { result: "created" },
  });
  // The library would make a number of this id, and lose its last digits.
  const correlationId = "12345678901234567890";
  const applied = await ask(command("apply", demo), { correlationId });
  await until(() => api.isReady(demo));
  const { uid } = (await api.get(demo)).metadata;
  expect(applied).toMatchObject({ correlationId, body: { result: "created", details: { uid } } });

  const mark = (await simulator.requests()).length;
  expect((await ask(command("reconcile", demo)))?.body.result).toBe("reconciling");
  await until(async () => (await simulator.requests()).length > mark);

  expect((await ask(command("delete", demo)))?.body.result).toBe("deleting");
  await until(async () => !(await api.get(demo)));
  expect(await simulator.resources()).toEqual([]);
  await until(() => broker.counts().commands?.active === 0);
  expect(broker.counts().commands?.deadLettered).toBe(0);
});

it("listens to exactly the queues that a reply may not name", async () => {
  const { broker } = await start();
  await until(() => Object.keys(broker.counts()).length >= QUEUES.length);
  expect(Object.keys(broker.counts()).sort()).toEqual(QUEUES.toSorted());
});

it("dead-letters what it cannot use on the first delivery, with the reason", async () => {
  const { send, take, broker } = await start();
  const cases = [
    ["commands", Buffer.from("{not json"), "MalformedCommand", "not valid JSON"],
    ["commands", Buffer.from('{"format":1,"format":1}'), "MalformedCommand", "duplicate key"],
    ["commands", command("destroy", demo), "MalformedCommand", "action:"],
    ["commands", command("reconcile", demo), "NotFound", '"demo" not found'],
    ["resource-events", { subject: "x" }, "MalformedEvent", "needs eventType"],
  ] as const;

  for (const [queue, body, deadLetterReason, said] of cases) {
    await send(queue, { body });
    expect(await take(queue, "deadLetter")).toMatchObject({
      deliveryCount: 0,
      deadLetterReason,
      deadLetterErrorDescription: expect.stringContaining(said),
    });
    expect(broker.counts()[queue]?.active).toBe(0);
  }
});

it("puts back a rule that was deleted by hand, with no resync", async () => {
  const { api, simulator, endpoints } = await start();
  await api.apply(identity(), demo);
  await until(() => api.isReady(demo));
  const rule = networkId(
    "demo",
    "networkSecurityGroups/demo-controlplane-nsg/securityRules/allow_ssh",
  );
  const arm = async (method: string) => {
    const headers = { authorization: `Bearer ${endpoints.armToken}` };
    const url = `${endpoints.arm}${rule}?api-version=2024-05-01`;
    return (await call(url, { ca: endpoints.ca, method, headers })).status;
  };
  const mark = (await simulator.writes()).length;

  expect(await arm("DELETE")).toBe(202);

  await until(async () =>
    (await simulator.writes()).slice(mark).includes("PUT demo-controlplane-nsg"),
  );
  await until(async () => (await arm("GET")) === 200);
  expect((await api.runs(demo)).map(({ trigger }) => trigger)).not.toContain("Resync");
});
