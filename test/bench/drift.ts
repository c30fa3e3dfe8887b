import type { ResourceEvent } from "../../infra/local/arm/simulator.ts";
import { RESOURCE_EVENTS } from "../../shared/azure/drift-events.ts";
import { azureCluster, groupId, identity, networkId } from "../support/manifests.ts";
import { callArm } from "./arm-calls.ts";
import { applyCrowd, CREATES, measureAbort } from "./behind-creates.ts";
import { median, say, seconds, type Result } from "./result.ts";
import { poll, withStack, type BenchStack } from "./stack.ts";

const GOAL = 3000;
const ROUNDS = 2;
/** Well short of a resync, so that only the event can have led to the repair. */
const PATIENCE = 120_000;

interface Drift {
  what: string;
  id: string;
  /** The property that someone else changes, and its value afterwards. */
  path: string[];
  value: unknown;
}

/** From an early phase to the last. */
const DRIFTS: Drift[] = [
  {
    what: "a security rule's port",
    id: networkId("demo", "networkSecurityGroups/demo-controlplane-nsg/securityRules/allow_ssh"),
    path: ["destinationPortRange"],
    value: "3389",
  },
  {
    what: "a subnet's route table",
    id: networkId("demo", "virtualNetworks/demo-vnet/subnets/demo-node-subnet"),
    path: ["routeTable"],
    value: undefined,
  },
  {
    what: "a load balancer's rule",
    id: networkId("demo", "loadBalancers/demo-public-lb"),
    path: ["loadBalancingRules", "0", "properties", "backendPort"],
    value: 8443,
  },
];

const cluster = azureCluster();

export async function measure(): Promise<Result[]> {
  const { delays, crowded } = await withStack({}, async (stack) => {
    const arrivals = watchArrivals(stack);
    await stack.api.apply(identity(), cluster);
    await untilIdle(stack, 0);
    const found = [];
    for (const drift of Array.from({ length: ROUNDS }, () => DRIFTS).flat()) {
      const delay = await timeRepair(stack, drift, arrivals);
      say(`${drift.what}: ${delay} ms`);
      found.push(delay);
    }
    await applyCrowd(stack.api);
    return { delays: found, crowded: await timeRepair(stack, DRIFTS.at(-1)!, arrivals) };
  });
  const worst = Math.max(...delays);
  return [
    {
      measure:
        "From a drift event's arrival to the repairing write (Event Grid's own delay comes on top)",
      slipway: `${seconds(worst)} (worst of ${delays.length}; median ${seconds(median(delays))})`,
      against: "A resync: up to 10 minutes",
      outcome: seconds(worst),
      goal: `under ${GOAL / 1000} s`,
      met: worst < GOAL,
    },
    {
      measure: `The same, behind ${CREATES} creates in its subscription`,
      slipway: seconds(crowded),
      against: "",
      outcome: seconds(crowded),
      goal: `under ${GOAL / 1000} s`,
      met: crowded < GOAL,
    },
    await measureAbort(),
  ];
}

/** Notes each event as the stack puts it on the queue. */
function watchArrivals({ broker }: BenchStack) {
  const arrivals: { subject: string; at: number }[] = [];
  const enqueue = broker.enqueue.bind(broker);
  broker.enqueue = (queue, body) => {
    const { subject } = body as ResourceEvent;
    if (queue === RESOURCE_EVENTS) arrivals.push({ subject, at: Date.now() });
    enqueue(queue, body);
  };
  return arrivals;
}

function untilIdle({ api }: BenchStack, since: number) {
  const isIdle = async () => {
    const [latest] = await api.runs(cluster);
    return latest?.outcome === "Succeeded" && Date.parse(latest.finishedAt) > since;
  };
  return poll(isIdle, 250, PATIENCE);
}

async function timeRepair(
  stack: BenchStack,
  { what, id, path, value }: Drift,
  arrivals: ReturnType<typeof watchArrivals>,
) {
  const { endpoints, simulator } = stack;
  const read = async () => {
    const { body } = await callArm(endpoints, "GET", id);
    const holder = path.slice(0, -1).reduce((within, key) => within[key], body.properties);
    return { body, holder, text: JSON.stringify(holder[path.at(-1)!]) };
  };
  const original = await read();
  original.holder[path.at(-1)!] = value;
  arrivals.length = 0;
  const { status, body } = await callArm(endpoints, "PUT", id, original.body);
  if (status >= 300) throw new Error(`could not change ${what}: ${JSON.stringify(body)}`);

  const arrival = await poll(() => arrivals.find(({ subject }) => subject === id), 50, PATIENCE);
  const findRepair = async () =>
    (await simulator.requests()).find(
      (each) =>
        each.method === "PUT" &&
        each.status < 300 &&
        each.path.startsWith(`${groupId("demo")}/`) &&
        Date.parse(each.time) >= arrival.at,
    );
  // The log has the time, so there is no need to look often.
  const repair = await poll(findRepair, 500, PATIENCE);
  const isAboutIt = id.startsWith(repair.path);
  if (!isAboutIt || (await read()).text !== original.text) {
    throw new Error(`the write to ${repair.path} did not repair ${what}`);
  }
  await untilIdle(stack, Date.parse(repair.time));
  return Date.parse(repair.time) - arrival.at;
}
