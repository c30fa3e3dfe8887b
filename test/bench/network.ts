import { azureCluster, identity } from "../support/manifests.ts";
import type { OpenTofu } from "../support/opentofu.ts";
import { subscriptionNumber } from "./arm-calls.ts";
import { blueprint } from "./blueprint.ts";
import { counted, countedCheck, LOOK_EVERY } from "./counted.ts";
import { againstChain, longestChainOf } from "./floor.ts";
import { withPeer } from "./peer.ts";
import { atMost, faster, median, say, seconds, type Result } from "./result.ts";
import { REQUEUE_AFTER, runSerialModel } from "./serial-model.ts";
import { allEnded, poll, withStack, type BenchStack } from "./stack.ts";

// A subscription each, so that the simulator's log can be split.
const CLUSTERS = [1, 2, 3].map((number) =>
  azureCluster(`run-${number}`, { subscriptionID: subscriptionNumber(number) }),
);
const PEER = subscriptionNumber(4);
const MODEL = subscriptionNumber(5);

type Cluster = (typeof CLUSTERS)[number];

export async function measure(): Promise<Result[]> {
  const writes = await blueprint(MODEL);
  const { floor, polled } = await longestChainOf(writes);
  for (const [title, { steps }] of Object.entries({ floor, "polled chain": polled })) {
    const parts = steps.map(({ name, duration }) => `${name} ${seconds(duration)}`);
    say(`the ${title} is ${parts.join(" + ")}`);
  }

  const { builds, ours, peer, model } = await withStack({}, async (stack) => {
    await stack.api.apply(identity());
    // Slipway has the machine to itself while it is timed, and OpenTofu shares it only with waits.
    const builds = [];
    for (const cluster of CLUSTERS) builds.push(await build(stack, cluster));
    const [peer, model, ours] = await allEnded([
      withPeer(stack, PEER, (tofu) => runPeer(stack, tofu)),
      runSerialModel(stack.endpoints, writes),
      checkAndDelete(stack, CLUSTERS[0]!),
    ]);
    return { builds, ours, peer, model };
  });

  const time = median(builds.map(({ duration }) => duration));
  const slipway = seconds(time);
  const requests = (step: string, limit: number, count: number, theirs: number, how: string) =>
    atMost(limit, count / theirs, {
      measure: `ARM requests: ${step}`,
      slipway: String(count),
      against: `\`tofu ${how}\`: ${theirs}`,
    });
  // The provider attaches the gateway's address afterwards, and no recording times such a write.
  const update = polled.steps.find(({ name }) => name === "natGateways")!.duration;
  const most = Math.max(...builds.map((each) => each.requests));
  return [
    {
      ...againstChain(1.1, "Default network, apply to Ready", time, {
        floor: floor.duration,
        polled: polled.duration,
      }),
      slipway: `${slipway} (median of ${builds.length}; ${seconds(builds[0]!.duration)} on cold workers)`,
    },
    faster(1.7, peer.apply.duration / time, {
      measure: "The same",
      slipway,
      against: `OpenTofu: ${seconds(peer.apply.duration)}, of which 20 s is a fixed sleep in its provider, and ${seconds(update)} its second write to the NAT gateway (assumed as slow as the first)`,
    }),
    faster(3, model.duration / time, {
      measure: "The same",
      slipway,
      against: `A model of a serial loop that requeues after ${REQUEUE_AFTER / 1000} s, as CAPZ does: ${seconds(model.duration)} in ${model.passes} passes`,
    }),
    requests("create", 0.8, most, peer.apply.requests, "apply"),
    requests("no-change check", 0.7, ours.check.requests, peer.plan.requests, "plan"),
    requests("delete", 0.7, ours.removal.requests, peer.destroy.requests, "destroy"),
  ];
}

function build(stack: BenchStack, cluster: Cluster) {
  return counted(stack, cluster.spec.subscriptionID, "Slipway's create", async () => {
    await stack.api.apply(cluster);
    await poll(() => stack.api.isReady(cluster), LOOK_EVERY);
  });
}

async function checkAndDelete(stack: BenchStack, cluster: Cluster) {
  const { api } = stack;
  const subscription = cluster.spec.subscriptionID;
  const check = await countedCheck(stack, subscription, "Slipway's check", cluster);
  const removal = await counted(stack, subscription, "Slipway's delete", async () => {
    await api.delete(cluster);
    await poll(async () => !(await api.get(cluster)), 1000);
  });
  await expectEmpty(stack, subscription);
  return { check, removal };
}

async function runPeer(stack: BenchStack, tofu: OpenTofu) {
  const run = (command: string, flag: string) =>
    counted(stack, PEER, `tofu ${command}`, () => tofu.succeed(command, flag));
  const apply = await run("apply", "-auto-approve");
  // With this flag, a plan that is not empty fails.
  const plan = await run("plan", "-detailed-exitcode");
  const destroy = await run("destroy", "-auto-approve");
  await expectEmpty(stack, PEER);
  return { apply, plan, destroy };
}

async function expectEmpty({ simulator }: BenchStack, subscription: string) {
  const left = (await simulator.resources()).find(({ id }) => id.includes(subscription));
  if (left) throw new Error(`${left.id} was not deleted`);
}
