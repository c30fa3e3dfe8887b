import { describe, expect, test } from "vitest";
import { useOpenShift } from "../support/openshift/fixture.ts";
import { lastEntry, ROUTE } from "../support/openshift/release.ts";
import { failures, shareOf } from "../support/openshift/traffic.ts";

const setUp = useOpenShift();

describe.concurrent("a person", () => {
  test("aborts during a pause of an hour, retries and promotes", async (context) => {
    const { project, release } = await setUp(context);
    const traffic = await release.deployExample();
    const { spec } = await release.api.get(release.rollout);
    spec.strategy.canary.steps = [{ setWeight: 20 }, { pause: { duration: "1h" } }];
    spec.template.spec.containers[0].image = "storefront:v2";
    await release.api.patch(release.rollout, { spec });
    await release.untilPhase("Paused");
    expect(await project.canaryWeight(ROUTE)).toBe(20);

    await release.command("abort");
    await release.untilOnly("v1");
    expect(await project.canaryWeight(ROUTE)).toBe(0);
    expect(lastEntry(await release.untilPhase("Degraded"), "Aborted")?.by).toBeTruthy();

    await release.command("retry");
    const { revision, currentStepIndex: step } = await release.untilPhase("Paused");
    expect(await project.canaryWeight(ROUTE)).toBe(20);

    await release.steer("promote", { revision, step });
    await release.untilOnly("v2");
    expect(await release.command("status")).toContain("Healthy");
    expect(shareOf("v2", await project.sample(traffic))).toBe(100);
    expect(failures(await traffic.answers())).toEqual([]);
  });

  test("aborts while a query hangs, and the Route does not wait for it", async (context) => {
    // The query's own limit of 30 s is then the only one that could end it.
    const settings = { SLIPWAY_PHASE_TIMEOUT: "2m", SLIPWAY_CALL_TIMEOUT: "2m" };
    const { project, release } = await setUp(context, { settings });
    const { monitoring } = project;
    await release.deployExample();
    let queries = 0;
    monitoring.on("query", () => (queries += 1)).hangs = true;
    await release.applyExample("v2", { ANALYSIS_WINDOW: "2s" });
    await project.until("a query", () => monitoring.hanging > 0);
    expect(await project.canaryWeight(ROUTE)).toBe(20);

    await release.timeAbort();

    expect({ queries, hanging: monitoring.hanging }).toEqual({ queries: 1, hanging: 1 });
    expect(await release.untilPhase("Degraded")).toMatchObject({ abort: true });
  });

  test("is left to decide on a canary that has had too few requests", async (context) => {
    const { project, release } = await setUp(context);
    (await release.deployExample()).stop();
    await release.applyExample("v2");
    await project.until("the split", () => project.router.canaryWeight(ROUTE) === 20);
    const versions: string[] = [];
    for (let sent = 0; sent < 25; sent++) {
      versions.push(await (await fetch(project.router.urlOf(ROUTE))).text());
    }

    const status = await release.untilDecided();

    expect(versions).toContain("v2\n");
    expect(status.pauseConditions).toMatchObject([{ reason: "InconclusiveAnalysisRun" }]);
    expect(await project.canaryWeight(ROUTE)).toBe(20);
  });
});
