import { describe, expect, it } from "vitest";
import type { Manifest } from "../../shared/model/object.ts";
import { HOUR } from "../../shared/runtime/clock.ts";
import { wholeCluster, workloadCluster } from "../support/machines.ts";
import type { Effect } from "../support/worker.ts";
import { askUntilAnswered, forgiveCrashes } from "./crash-points.ts";
import { expectCluster, expectNothingLeft } from "./machine-outcome.ts";
import { MachineScenario } from "./machine-scenario.ts";
import { roleOf } from "./machine-watch.ts";
import { repeatably } from "./repeatable.ts";
import { VERSIONS, type Wish } from "./wish.ts";

type When = "before" | "after";

const WISHES: Partial<Wish>[] = [
  { controlPlanes: 1, workers: 1 },
  { controlPlanes: 3, workers: 2 },
  { controlPlanes: 1, workers: 1 },
  { version: VERSIONS[1], maxUnhealthy: "100%" },
];

/** `N` crashes at every Nth side effect, one crash to a life. `N+K` starts from the Kth. */
const { SLIPWAY_EVERY_CRASH } = process.env;

/** The network's own have the other crash tests. */
const NETWORK =
  /^(AzureCluster |send (resource-group|vnet|security-groups|route-tables|public-ips|nat-gateways|subnets|load-balancers))/;

/** The same for every machine: such as `Machine put run` or `PUT virtualMachines`. */
function kindOf({ target, label, partition }: Effect) {
  if (target === "bus") return label;
  if (partition) {
    const rows = label.replace(/![\w!.-]*|[0-9a-f]{64}/g, "");
    return `${partition.split("!")[0]} ${rows}`;
  }
  const [method, path = ""] = label.split(" ");
  const named = path.replace(/demo-control-plane-.*/, "control-plane");
  return `${method} ${named.replace(/(demo-md-0|bootstrap-token)-.*/, "$1")}`;
}

/** Each crash costs a lease, and twenty in a row would have a check rightly give up on a new Machine. */
function withPatientCheck(manifest: Manifest): Manifest {
  if (manifest.kind !== "MachineHealthCheck") return manifest;
  return { ...manifest, spec: { ...(manifest["spec"] as object), nodeStartupTimeout: "30m" } };
}

/**
 * Creates a cluster, scales it up and down, upgrades it, heals a worker, and deletes it. `crashes` is
 * asked about each side effect, by its step and its kind. Returns those that it chose.
 */
function live(when: When, crashes: (kind: string) => boolean) {
  return repeatably(1, async () => {
    const scenario = await MachineScenario.start();
    const { world } = scenario;
    const struck: string[] = [];
    let step = 0;
    world.intercept = async (effect, proceed) => {
      if (!effect.writes) return proceed();
      const kind = `${step} ${kindOf(effect)}`;
      if (effect.target === "arm") scenario.witness(effect.label);
      if (NETWORK.test(kindOf(effect)) || !crashes(kind)) return proceed();
      struck.push(kind);
      if (when === "after") await proceed().catch(() => {});
      return world.crash();
    };
    forgiveCrashes(world, () => struck.length);

    for (const wish of WISHES) {
      for (const manifest of scenario.ask(wish).map(withPatientCheck))
        await askUntilAnswered(() => world.api.apply(manifest));
      await expectCluster(scenario);
      step += 1;
    }
    const worker = world.azure.virtualMachines().find((vm) => roleOf(vm) === "workers")!;
    scenario.watch.strike(worker.name);
    workloadCluster(world).stopKubelet(worker.name);
    await world.until(() => !world.portal.find(worker.name));
    await expectCluster(scenario);
    step += 1;

    const { cluster } = wholeCluster();
    await askUntilAnswered(() => world.api.delete(cluster));
    await expectNothingLeft(scenario);

    // No crash may cost a machine, even one that is replaced.
    expect(world.clusters.vms().map(({ state }) => state)).toEqual(Array(8).fill("Joined"));
    return struck;
  });
}

describe.each(["before", "after"] as const)("a cluster's life, with a crash %s", (when) => {
  it("the first side effect of each kind in each step", { timeout: HOUR }, async () => {
    const seen = new Set<string>();
    const struck = await live(when, (kind) => !seen.has(kind) && Boolean(seen.add(kind)));

    expect(struck.length).toBeGreaterThan(80);
  });

  it.runIf(SLIPWAY_EVERY_CRASH)("each side effect in turn", { timeout: 500 * HOUR }, async () => {
    const [stride = 1, first = 0] = SLIPWAY_EVERY_CRASH!.split("+").map(Number);
    let survived = 0;
    for (let doomed = first; ; doomed += stride) {
      let index = 0;
      const struck = await live(when, () => index++ === doomed).catch((cause: unknown) =>
        Promise.reject(
          new Error(`a crash ${when} side effect ${doomed} was not survived`, { cause }),
        ),
      );
      if (struck.length === 0) break;
      survived += 1;
    }
    expect(survived).toBeGreaterThan(0);
  });
});
