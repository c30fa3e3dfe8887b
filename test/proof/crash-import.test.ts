import { expect, it } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { cloudOf } from "../support/capz/kubeadm/cloud.ts";
import { capzKubeadmCluster } from "../support/capz/kubeadm/cluster.ts";
import { capzNetwork } from "../support/capz/network.ts";
import { armOf } from "../support/capz/arm.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { World } from "../support/world.ts";
import { MemorySource } from "../cli/import/memory-source.ts";
import { activeInSlipway, runImport, usersResource, type RunOptions } from "../cli/import/scene.ts";
import { activeAtSource } from "../cli/import/source-controllers.ts";

const TAKE_OVER = { takeOver: true };
const UNDO = { undo: true };

/** Turning back and being overtaken are tried at every fourth write, unless all are asked for. */
const STRIDE = process.env.SLIPWAY_EVERY_CRASH ? 1 : 4;

class Killed extends Error {}

/** A cluster whose every move is refereed: after each write, at most one side may be active. */
function refereed(world: World, objects: StoredObject[]) {
  const source = new MemorySource([...objects, usersResource(objects)]);
  const [before, mark] = [source.contents(), world.azure.requests().length];
  const sides = async () => ({
    source: activeAtSource(source.objects, "demo"),
    slipway: await activeInSlipway(world, objects),
  });

  /** Runs the command, and calls `after` once a write has landed, before the command hears of it. */
  const run = (options: RunOptions, after?: (count: number) => unknown) => {
    let count = 0;
    return runImport(world, source, {
      ...options,
      async around(write, send) {
        const refusal = await send().then(
          () => undefined,
          (error: unknown) => error,
        );
        source.reconcile();
        const active = await sides();
        expect(Object.values(active), `after ${write.path}`).toContainEqual([]);
        if (!refusal) await after?.((count += 1));
      },
    });
  };

  /** False if the command has fewer writes, and so has ended. */
  const killAt = (write: number, options: RunOptions) =>
    run(options, (count) => count === write && Promise.reject(new Killed())).then(
      ({ error }) => (expect(error).toBeUndefined(), false),
      (error: unknown) => error instanceof Killed || Promise.reject(error),
    );

  const finish = async (options: RunOptions) => {
    expect((await run(options)).error).toBeUndefined();
    await expectEnded(options);
  };

  const expectEnded = async ({ undo }: RunOptions) => {
    source.reconcile();
    const active = await sides();
    expect({ ...active, ...(undo && { source: source.contents() }) }).toEqual(
      undo ? { source: before, slipway: [] } : { source: [], slipway: ["Cluster", "AzureCluster"] },
    );
    expect(world.writesSince(mark)).toEqual([]);
  };
  return { source, run, killAt, finish, expectEnded };
}

async function network() {
  const world = new World({ SLIPWAY_MACHINES: "true" });
  return refereed(world, (await capzNetwork(armOf(world))).objects);
}

it(
  "resumes a take-over and an undo that are killed at each write",
  { timeout: 600_000 },
  async () => {
    const { killAt, finish } = await network();
    await finish(TAKE_OVER);
    let write = 1;
    for (let wasKilled = true; wasKilled; write += 1) {
      wasKilled = await killAt(write, UNDO);
      await finish(UNDO);
      wasKilled = (await killAt(write, TAKE_OVER)) || wasKilled;
      await finish(TAKE_OVER);
    }
    expect(write).toBeGreaterThan(15);
  },
);

it(
  "turns back from a take-over and from an undo that are killed",
  { timeout: 600_000 },
  async () => {
    const { killAt, finish } = await network();
    let write = 1;
    for (; await killAt(write, TAKE_OVER); write += STRIDE) await finish(UNDO);
    expect(write).toBeGreaterThan(15);
    for (write = 1; await killAt(write, UNDO); write += STRIDE) await finish(TAKE_OVER);
    expect(write).toBeGreaterThan(10);
  },
);

it("stops a command that another overtakes", { timeout: 600_000 }, async () => {
  const { run, finish, expectEnded } = await network();
  await finish(TAKE_OVER);
  for (const [first, second] of [
    [UNDO, TAKE_OVER],
    [TAKE_OVER, UNDO],
  ] as const) {
    for (let write = 1, wasOvertaken = true; wasOvertaken; write += STRIDE) {
      wasOvertaken = false;
      await run(first, async (count) => {
        if (count !== write) return;
        wasOvertaken = true;
        await finish(second);
      });
      // The overtaken command may still have paused an object, which is safe, and is put back.
      if (wasOvertaken && second === UNDO) await finish(UNDO);
      else await expectEnded(wasOvertaken ? second : first);
    }
  }
});

it(
  "moves machines in and out, though each attempt gets only one write further",
  { timeout: 600_000 },
  async () => {
    const world = new World({ SLIPWAY_MACHINES: "true" });
    const { objects, cluster } = await capzKubeadmCluster(cloudOf(world));
    const { killAt, expectEnded } = refereed(world, objects);

    let write = 1;
    while (await killAt(write, TAKE_OVER)) write += 1;
    await world.until(() => world.api.isReady(cluster), 10 * MINUTE);
    await expectEnded(TAKE_OVER);
    for (write = 1; await killAt(write, UNDO);) write += 1;
    await expectEnded(UNDO);
  },
);
