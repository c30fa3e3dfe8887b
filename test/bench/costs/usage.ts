// What one cluster of each sort uses, counted on the virtual clock with Azure's latencies.
import type { Manifest } from "../../../shared/model/object.ts";
import { HOUR, MINUTE } from "../../../shared/runtime/clock.ts";
import { healthCheck } from "../../shared/jobs/machines/health/healing-cluster.ts";
import { aksCluster, worldWithAks } from "../../support/aks.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../support/machines.ts";
import { azureCluster } from "../../support/manifests.ts";
import { AZURE_LATENCY, TIMER, type Call } from "../../support/platform.ts";
import { World } from "../../support/world.ts";

const ON_AZURE = { platform: { latency: AZURE_LATENCY } };
/** Longer than any warm-ups go on after a job. */
const AFTERMATH = 5 * MINUTE;

export interface Usage {
  /** Of queue functions, warm-ups included. Each is one message. */
  calls: Call[];
  ticks: Call[];
  warmUps: number;
  tableOperations: number;
  armRequests: number;
}

export interface Sort {
  name: string;
  create: Usage;
  idleHour: Usage;
}

/** An hour with nothing stored but an identity. */
export async function emptyHour() {
  return idleHour(await World.withIdentity({}, ON_AZURE));
}

export async function network() {
  const network = azureCluster();
  return lifeOf("Network only", await World.withIdentity({}, ON_AZURE), [network], network);
}

export async function machines() {
  const world = await worldWithMachines({}, ON_AZURE);
  const demo = wholeCluster({ controlPlanes: 3, workers: 3 });
  const guest = workloadCluster(world);
  const plain = await lifeOf("3 + 3 machines", world, demo, demo.cluster, async () => {
    await world.until(() => guest.isInitialised());
    guest.installAddons();
  });
  const check = healthCheck();
  return [plain, await lifeOf("The same, with a health check", world, [check], check)] as const;
}

export async function aks() {
  const demo = aksCluster();
  return lifeOf("AKS with two pools", await worldWithAks({}, ON_AZURE), demo, demo.cluster);
}

async function lifeOf(
  name: string,
  world: World,
  manifests: Manifest[],
  top: Manifest,
  assist?: () => Promise<void>,
): Promise<Sort> {
  await world.pass(AFTERMATH);
  const create = await count(world, async () => {
    await world.api.apply(...manifests);
    await assist?.();
    await world.until(() => world.api.isReady(top));
    await world.pass(AFTERMATH);
  });
  return { name, create, idleHour: await idleHour(world) };
}

async function idleHour(world: World) {
  await world.pass(20 * MINUTE);
  return count(world, () => world.pass(HOUR));
}

async function count(world: World, work: () => Promise<void>): Promise<Usage> {
  const effects = { table: 0, bus: 0, arm: 0, outbound: 0 };
  const warmUpsBefore = world.bus.warmUps.length;
  world.intercept = world.interceptWarming = ({ target }, proceed) => {
    effects[target] += 1;
    return proceed();
  };
  world.platform.resetCounts();
  await work();
  const { calls } = world.platform;
  return {
    calls: calls.filter(({ name }) => name !== TIMER),
    ticks: calls.filter(({ name }) => name === TIMER),
    warmUps: world.bus.warmUps.length - warmUpsBefore,
    tableOperations: effects.table,
    armRequests: effects.arm,
  };
}
