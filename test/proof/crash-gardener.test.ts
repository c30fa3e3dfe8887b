import { expect, it } from "vitest";
import {
  annotated,
  HUB,
  IN_HUB,
  infra,
  infrastructure,
  installation,
  neighbourOf,
  OPERATION,
  statusIn,
  WORKERS,
  writesOf,
} from "../shared/jobs/gardener/shoots.ts";
import type { World } from "../support/world.ts";
import { askUntilAnswered, forEachCrash } from "./crash-points.ts";

/** A subnet in someone else's VNet has no tag, so only the state can say whose it is. */
const manifest = infrastructure({ ...WORKERS, vnet: IN_HUB.vnet });
const NO_RESYNC = { SLIPWAY_RESYNC_INTERVAL: "100000h" };

async function finished(world: World, type: string) {
  await world.until(async () => {
    const { lastOperation } = (await statusIn(world)) ?? {};
    return lastOperation?.type === type && lastOperation.state === "Succeeded";
  });
}

it("lists all that it made in its state, wherever it crashes", { timeout: 600_000 }, () =>
  forEachCrash(async (arm) => {
    const world = await installation(NO_RESYNC);
    arm(world);
    await askUntilAnswered(() => world.api.apply(manifest));
    await finished(world, "Create");
    await world.settle();
    const { state, providerStatus } = await statusIn(world);
    expect(state.managedItems).toHaveLength(4);
    return { state, providerStatus, writes: world.writesSince().toSorted() };
  }),
);

it("moves a network with no write to Azure, wherever it crashes", { timeout: 600_000 }, () =>
  forEachCrash(async (arm) => {
    const a = await installation(NO_RESYNC);
    await writesOf(a, () => a.api.apply(manifest));
    const mark = a.azure.requests().length;
    arm(a);
    await askUntilAnswered(() => a.api.annotate(infra, { [OPERATION]: "migrate" }));
    await finished(a, "Migrate");
    await a.settle();
    const exported = await a.api.get(infra);

    const b = await neighbourOf(a, NO_RESYNC);
    arm(b);
    await askUntilAnswered(() => b.api.apply(annotated(exported, "restore")));
    await finished(b, "Restore");
    await b.settle();
    expect(b.writesSince(mark)).toEqual([]);
    const { state } = await statusIn(b);

    b.intercept = (_, proceed) => proceed();
    await writesOf(b, () => b.api.delete(infra));
    expect(b.portal.names()).toEqual(HUB);
    return state;
  }),
);
