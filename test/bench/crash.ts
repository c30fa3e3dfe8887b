import { setTimeout as delay } from "node:timers/promises";
import { launch } from "../cli/slipway.ts";
import { childrenOf, killAll } from "../support/child-processes.ts";
import { azureCluster, identity, SUBSCRIPTION } from "../support/manifests.ts";
import { connectTo } from "../support/stack-clients.ts";
import { RESOURCES } from "./blueprint.ts";
import { withPeer } from "./peer.ts";
import { say, seconds, type Result } from "./result.ts";
import { inFolder, poll, withStack, type BenchStack } from "./stack.ts";

/** About half of the time that a NAT gateway takes. */
const INTO_THE_CREATION = 7500;

type Simulator = BenchStack["simulator"];

export async function measure(): Promise<Result[]> {
  const ours = await inFolder(crashSlipway);
  const peer = await withStack({ workers: 1 }, crashPeer);
  return [
    {
      measure: "`kill -9` during the NAT gateway's creation, then start again",
      slipway: `Ready ${seconds(ours.recovery)} after the restart, ${seconds(ours.total)} after the apply`,
      against: `OpenTofu: ${peer.ending}; its state lacks ${peer.unknown} of the ${peer.existing} resources that exist`,
      outcome: `no manual step, ${ours.repeated} of ${ours.writes} writes repeated`,
      goal: "Ready with no manual step and no repeated write",
      met: ours.repeated === 0 && ours.writes === RESOURCES,
    },
  ];
}

async function crashSlipway(folder: string) {
  const cluster = azureCluster();
  const began = await whileServing(folder, async ({ api, simulator }, pid) => {
    await api.apply(identity());
    const applied = Date.now();
    await api.apply(cluster);
    await midwayThroughGateway(simulator);
    // The tables' process is spared, as Azure Storage would be. It saves, and ends by itself.
    const workers = childrenOf(pid).filter(({ command }) => command.includes("local-worker"));
    if (workers.length === 0) throw new Error("found no worker to kill");
    killAll([pid, ...workers.map((worker) => worker.pid)]);
    say(`killed serve and its ${workers.length} workers`);
    return applied;
  });
  say(
    "the simulator is part of serve: it answers nothing meanwhile, but its operations' time runs on",
  );

  const restarted = Date.now();
  return whileServing(folder, async ({ api, simulator }) => {
    await poll(() => api.isReady(cluster), 100);
    const ready = Date.now();
    const writes = await simulator.writes();
    const repeated = writes.length - new Set(writes).size;
    return { recovery: ready - restarted, total: ready - began, writes: writes.length, repeated };
  });
}

/** The built command, with its default settings. */
async function whileServing<T>(
  folder: string,
  work: (clients: ReturnType<typeof connectTo>, pid: number) => Promise<T>,
) {
  const args = ["serve", "--port", "0", "--data", folder];
  const { child, ended, printed } = launch(args, { cwd: folder });
  try {
    await printed("Press Ctrl-C");
    return await work(connectTo(folder), child.pid!);
  } finally {
    child.kill();
    await ended;
  }
}

function crashPeer(stack: BenchStack) {
  const { simulator } = stack;
  return withPeer(stack, SUBSCRIPTION, async (tofu) => {
    const first = tofu.run("apply", "-auto-approve");
    let early: string | undefined;
    void first.then(({ output }) => (early = output));
    await midwayThroughGateway(simulator, () => {
      if (early !== undefined) throw new Error(`tofu apply ended before the kill:\n${early}`);
    });
    await tofu.kill();

    // Its second try is not to fail merely because Azure is still at work.
    await poll(async () => (await simulator.resources()).every(isFinished), 500);
    // Inline subnets are in the state as part of their network.
    const existing = (await simulator.resources()).filter(({ id }) => !id.includes("/subnets/"));
    const known = tofu.knownIds();
    const unknown = existing.filter(({ id }) => !known.includes(id.toLowerCase())).length;

    const { code, output } = await tofu.run("apply", "-auto-approve");
    const needsImport = output.includes("already exists");
    if (code !== 0 && !needsImport) throw new Error(`the second tofu apply failed:\n${output}`);
    const ending = `a second apply ${code === 0 ? "succeeds" : 'fails with "already exists"'}`;
    return { ending, unknown, existing: existing.length };
  });
}

async function midwayThroughGateway(simulator: Simulator, check = () => {}) {
  const isGateway = (path: string) => path.includes("/natGateways/");
  const put = await poll(async () => {
    check();
    const requests = await simulator.requests();
    return requests.find(({ method, path }) => method === "PUT" && isGateway(path));
  }, 250);
  await delay(Date.parse(put.time) + INTO_THE_CREATION - Date.now());
  const gateway = (await simulator.resources()).find(({ id }) => isGateway(id));
  if (!gateway || isFinished(gateway)) throw new Error("the moment for the kill was missed");
}

function isFinished({ properties }: { properties: Record<string, unknown> }) {
  return properties["provisioningState"] === "Succeeded";
}
