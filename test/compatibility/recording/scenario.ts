import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ServiceBusClient } from "@azure/service-bus";
import type { Stack } from "../../../infra/local/stack.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { metric, analysis } from "../../shared/jobs/rollout/analysis/prometheus.ts";
import { GATE, PAUSE, rollout, template } from "../../shared/jobs/rollout/scenes.ts";
import type { ApiClient } from "../../support/api-client.ts";
import { workloadCluster } from "../../support/kubeconfig.ts";
import { groupId, networkId } from "../../support/manifests.ts";
import { clientsFor, sendToSimulator } from "../../support/stack-clients.ts";
import { COMMANDED, network } from "../fixture.ts";
import type { Checkout } from "./checkout.ts";
import type { startStandIns } from "./stand-ins.ts";

type StandIns = Awaited<ReturnType<typeof startStandIns>>;

const location = "northeurope";
const shop = rollout({ steps: [{ setWeight: 20 }, { analysis: GATE }, { setWeight: 60 }, PAUSE] });

/** Each network stops at this write, which Azure refuses at first and later takes its time over. */
const HALF_WAY = [
  { name: "half-built", method: "PUT", type: "natGateways" },
  { name: "half-deleted", method: "DELETE", type: "publicIPAddresses" },
];

/** On a fast simulator: finishes what is to be finished, and takes the rest half way. */
export async function build(release: Checkout, stack: Stack, standIns: StandIns) {
  const { api, simulator } = clientsFor(stack.endpoints);
  await addForeignResources(stack);
  for (const { name, method, type } of HALF_WAY) {
    const path = networkId(name, type);
    await simulator.addFault({ kind: "error", status: 503, method, path, times: "always" });
  }
  const files = ["networks.yaml", "clusters.yaml"].map((name) => join(import.meta.dirname, name));
  await release.slipway(stack, "apply", ...files.flatMap((file) => ["-f", file]), "--wait");

  const address = `http://${standIns.hosts.prometheus}`;
  // The limit lets the run outlast a test in which Prometheus cannot be reached.
  const schedule = { interval: "2m", count: 3, consecutiveErrorLimit: 1000 };
  const gate = analysis("AnalysisTemplate", { metrics: [metric(schedule, { address })] });
  await api.apply(...workloadCluster(standIns.kubeconfig), gate, shop, network("half-built"));
  await api.delete(network("half-deleted"));
  await until(async () => (await api.get(shop)).status?.phase === "Healthy");
  for (const { name, type } of HALF_WAY) {
    await until(async () =>
      (await simulator.requests()).some(
        ({ path, status }) => status === 503 && path.startsWith(networkId(name, type)),
      ),
    );
    await until(async () => (await operationsOf(api, name)).length === 0);
  }
}

/** On a slow simulator: leaves operations open, a release at its analysis and a write unanswered. */
export async function startWork(stack: Stack) {
  const { api, simulator } = clientsFor(stack.endpoints);
  await api.patch(shop, { spec: { template: template("v2") } });
  await api.delete(network("group-deleting"));
  for (const { name } of HALF_WAY) await api.reconcile(network(name));
  for (const name of ["group-deleting", "half-built", "half-deleted"]) {
    await until(async () => (await operationsOf(api, name)).length > 0);
  }
  await until(async () => {
    const { body } = await api.request("GET", "/apis/argoproj.io/v1alpha1/analysisruns");
    return body.items[0]?.status?.metricResults?.[0]?.successful === 1;
  });
  await until(() => Object.values(stack.broker.counts()).every(({ active }) => active === 0));

  const path = networkId("unanswered", "virtualNetworks");
  await simulator.addFault({ kind: "delay", when: "after", seconds: 3600, method: "PUT", path });
  await api.apply(network("unanswered"));
  await until(async () => (await simulator.resources()).some(({ id }) => id.startsWith(path)));
}

/** Ends the worker as a crash would, with commands sent that it has not read. */
export async function crash(stack: Stack) {
  const workers = stack.workerPids();
  for (const pid of workers) process.kill(pid, "SIGSTOP");
  const client = new ServiceBusClient(stack.endpoints.serviceBus);
  try {
    await client.createSender("commands").sendMessages([
      { body: { format: 1, action: "apply", object: COMMANDED }, replyTo: "replies" },
      { body: { format: 1, action: "reconcile", object: network("finished") }, replyTo: "replies" },
    ]);
  } finally {
    await client.close();
    // Once the stack is stopping, it starts no worker in their place.
    const stopped = stack.stop();
    await sleep(500);
    for (const pid of workers) process.kill(pid, "SIGKILL");
    await stopped;
  }
}

/** Someone else's groups, VNet, NAT gateway and storage account. */
async function addForeignResources({ endpoints }: Stack) {
  const addressSpace = { addressPrefixes: ["172.20.0.0/16"] };
  const resources = {
    [groupId("half-deleted")]: {},
    [groupId("corp")]: {},
    [networkId("corp", "virtualNetworks/corp")]: { properties: { addressSpace } },
    [networkId("corp", "natGateways/corp-nat")]: { sku: { name: "Standard" }, properties: {} },
    [`${groupId("corp")}/providers/Microsoft.Storage/storageAccounts/store`]: {},
  };
  for (const [id, body] of Object.entries(resources)) {
    const url = `${id}?api-version=${id.includes("/providers/") ? "2024-05-01" : "2021-04-01"}`;
    const reply = await sendToSimulator(endpoints, "PUT", url, { location, ...body });
    if (!reply.ok) throw new Error(`PUT ${id}: ${await reply.text()}`);
  }
}

async function operationsOf(api: ApiClient, name: string) {
  return (await api.get(network(name))).status?.longRunningOperationStates ?? [];
}

async function until(condition: () => unknown) {
  const deadline = Date.now() + 2 * MINUTE;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`still waiting for ${condition.toString()}`);
    await sleep(200);
  }
}
