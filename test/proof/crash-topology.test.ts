import { expect, it } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import {
  applied,
  clusterOf,
  kindsMade,
  ONE_OF_EACH,
} from "../shared/jobs/topology/pipeline/scenes.ts";
import { reconciledCondition, shape } from "../shared/jobs/topology/pipeline/scenes.ts";
import { World } from "../support/world.ts";
import { askUntilAnswered, forEachCrash } from "./crash-points.ts";

// The network has proofs of its own, and stays unbuilt here for want of its identity.
const { AzureClusterIdentity: _, ...parts } = shape();

it("makes one of each object, wherever it crashes", { timeout: 600_000 }, () =>
  forEachCrash(async (arm) => {
    const world = await applied(new World(), ...Object.values(parts));
    arm(world);
    await askUntilAnswered(() => world.api.apply(clusterOf()));
    await world.until(
      async () => world.bus.size === 0 && (await reconciledCondition(world))?.status === "True",
      5 * MINUTE,
    );

    expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
    expect((await world.api.get(clusterOf())).spec).toMatchObject({
      infrastructureRef: { name: "demo" },
      controlPlaneRef: { name: "demo" },
    });
  }),
);
