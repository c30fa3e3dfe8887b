import { expect, it } from "vitest";
import { SECOND } from "../../shared/runtime/clock.ts";
import { World } from "../support/world.ts";
import {
  applied,
  clusterOf,
  made,
  shape,
  workers,
} from "../shared/jobs/topology/pipeline/scenes.ts";

it(
  "an edit to a class reaches all of its 200 clusters, through a crash",
  { timeout: 600_000 },
  async () => {
    // Without their identity the networks stay unbuilt, which spares the test 2,200 resources.
    const { AzureClusterIdentity: _, ...parts } = shape();
    const names = Array.from({ length: 200 }, (__, index) => `cluster-${index}`);
    const clusters = names.map((name) => clusterOf(name, workers()));
    const world = await applied(new World(), ...Object.values(parts), ...clusters);

    let wakeUps = 0;
    world.intercept = async ({ label }, proceed) => {
      if (label === "send infrastructure-cluster" && (wakeUps += 1) === 130) world.crash();
      return proceed();
    };
    parts.ClusterClass.spec.controlPlane.metadata = { labels: { tier: "gold" } };
    const edited = world.clock.now();
    await applied(world, parts.ClusterClass);
    await world.pass(90 * SECOND);

    const reached = (await made(world)).filter(
      ({ kind, metadata }) => kind === "KubeadmControlPlane" && metadata.labels.tier === "gold",
    );
    expect(reached).toHaveLength(200);
    expect(wakeUps).toBeGreaterThan(130);
    expect(world.clock.now() - edited).toBeLessThan(5 * 60 * SECOND);
  },
);
