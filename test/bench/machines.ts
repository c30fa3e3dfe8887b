import type { VmReport } from "../../infra/local/clusters/vm/light-vm.ts";
import { HOUR, MINUTE } from "../../shared/runtime/clock.ts";
import { VM_IDENTITY, wholeCluster } from "../support/machines.ts";
import { groupId, identity } from "../support/manifests.ts";
import { sendToSimulator } from "../support/stack-clients.ts";
import { againstChain, type Yardsticks } from "./floor.ts";
import { machineChains } from "./machine-floor.ts";
import { say, seconds, type Result } from "./result.ts";
import { poll, withStack, type BenchStack } from "./stack.ts";
import { ADDON_LABELS, usualAddons } from "./usual-addons.ts";

// Both are for trying this part out. Its figures count only with neither set.
const SPEED = Number(process.env["SLIPWAY_BENCH_SPEED"] ?? 1);
const WORKERS = Number(process.env["SLIPWAY_BENCH_WORKERS"] ?? 100);

/** Nothing is timed in the large cluster, so it need not take recorded times, or rest for ten minutes. */
const LARGE = { speed: Math.max(SPEED, 4), settings: { SLIPWAY_RESYNC_INTERVAL: "30s" } };
const RESYNCS = 4;
const RESYNC_ENDED = /"message":"run ended","object":"Cluster default\/demo".*"trigger":"Resync"/;

export async function measure(): Promise<Result[]> {
  const chainsFor = await machineChains();
  const results: Result[] = [];
  for (const controlPlanes of [1, 3]) {
    const time = await timeToJoin(controlPlanes, 3);
    const { ordered, strict } = chainsFor(controlPlanes);
    const against = (measure: string, { floor, polled }: Yardsticks) =>
      againstChain(1.1, measure, time, { floor: floor / SPEED, polled: polled / SPEED });
    const speed = SPEED === 1 ? "" : `, \`--speed ${SPEED}\``;
    results.push(
      against(`${controlPlanes} + 3 machines, apply to all Nodes joined${speed}`, ordered),
      against("The same, against machines that do not wait for the whole network", strict),
    );
  }

  const { reads, messages } = await costAtRest();
  const perResync = (measure: string, count: number, limit: number): Result => {
    const outcome = count.toFixed(1);
    const goal = `at most ${limit}`;
    return { measure, slipway: outcome, against: "", outcome, goal, met: count <= limit };
  };
  return [
    ...results,
    perResync(`3 + ${WORKERS} machines and two add-ons at rest: ARM reads a resync`, reads, 25),
    perResync("The same: messages a resync", messages, 12),
  ];
}

function timeToJoin(controlPlanes: number, workers: number) {
  return withStack({ speed: SPEED, settings: { SLIPWAY_MACHINES: "true" } }, async (stack) => {
    await prepare(stack);
    const began = Date.now();
    await stack.api.apply(...wholeCluster({ controlPlanes, workers }));
    // Each VM notes when it joined, so looking seldom adds nothing to the time.
    const joins = async () => {
      const vms = (await callSimulator(stack, "GET", "/_simulator/machines")) as VmReport[];
      return vms.flatMap(({ joinedAt }) => joinedAt ?? []);
    };
    await poll(async () => (await joins()).length === controlPlanes + workers, 1000, 20 * MINUTE);
    const duration = Math.max(...(await joins())) - began;
    say(`${controlPlanes} + ${workers} machines took ${seconds(duration)}`);
    return duration;
  });
}

async function costAtRest() {
  let resyncs = 0;
  const log = (line: string) => void (resyncs += Number(RESYNC_ENDED.test(line)));
  const settings = { ...LARGE.settings, SLIPWAY_MACHINES: "true" };
  return withStack({ speed: LARGE.speed, settings, log }, async (stack) => {
    const { api, broker } = stack;
    const large = wholeCluster({ controlPlanes: 3, workers: WORKERS, labels: ADDON_LABELS });
    await prepare(stack);
    await api.apply(...usualAddons(), ...large);
    await poll(() => api.isReady(large.cluster), 2000, HOUR);
    say(`3 + ${WORKERS} machines are Ready`);

    const countAfter = async (more: number) => {
      const target = resyncs + more;
      await poll(() => resyncs >= target);
      const messages = Object.values(broker.counts()).reduce((sum, { sent }) => sum + sent, 0);
      const requests = (await callSimulator(stack, "GET", "/_simulator/requests")) as unknown[];
      return { messages, reads: requests.length };
    };
    const before = await countAfter(2);
    const after = await countAfter(RESYNCS);
    return {
      reads: (after.reads - before.reads) / RESYNCS,
      messages: (after.messages - before.messages) / RESYNCS,
    };
  });
}

export async function prepare(stack: BenchStack) {
  const body = { location: "westeurope" };
  await callSimulator(stack, "PUT", `${groupId("identities")}?api-version=2021-04-01`, body);
  await callSimulator(stack, "PUT", `${VM_IDENTITY}?api-version=2023-01-31`, body);
  await stack.api.apply(identity());
}

export async function callSimulator(
  stack: BenchStack,
  method: string,
  path: string,
  sent?: unknown,
) {
  const response = await sendToSimulator(stack.endpoints, method, path, sent);
  const body = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${body}`);
  return body ? JSON.parse(body) : undefined;
}
