import { describe, expect, test } from "vitest";
import { useOpenShift } from "../support/openshift/fixture.ts";
import type { Project } from "../support/openshift/project.ts";
import { lastEntry, ROUTE, type Release } from "../support/openshift/release.ts";
import { atWeight, failures, shareOf, type Traffic } from "../support/openshift/traffic.ts";

const setUp = useOpenShift();

/** A dead worker's lease lasts for the phase timeout. */
const SHORT_LEASES = {
  SLIPWAY_PHASE_TIMEOUT: "4s",
  SLIPWAY_CALL_TIMEOUT: "4s",
  SLIPWAY_OVERDUE_AFTER: "3s",
};

async function expectPromoted(release: Release, traffic: Traffic) {
  const status = await release.untilDecided();
  expect(status.phase, status.message).toBe("Healthy");
  await release.untilOnly("v2");
  const afterwards = await release.project.sample(traffic);

  const answers = await traffic.answers();
  const split = atWeight(20, answers);
  expect(split.length).toBeGreaterThan(200);
  expect(Math.abs(shareOf("v2", split) - 20)).toBeLessThanOrEqual(3);
  expect(shareOf("v2", afterwards)).toBe(100);
  expect(failures(answers)).toEqual([]);
  expect(await release.project.podVersions()).toEqual(Array(5).fill("v2"));
  const actions = status.history?.filter(({ revision }) => revision === 2).map((e) => e.action);
  expect(actions).toEqual(["Started", "Passed", "Completed"]);
}

async function expectRolledBack(release: Release, traffic: Traffic, value = /values \[0\]/) {
  const status = await release.untilDecided();
  expect(status, status.message).toMatchObject({ phase: "Degraded", abort: true });
  await release.untilOnly("v1");
  const afterwards = await release.project.sample(traffic);

  const answers = await traffic.answers();
  expect(failures(answers)).not.toEqual([]);
  expect(new Set(answers.map(({ canaryWeight }) => canaryWeight))).toEqual(new Set([0, 20]));
  expect(shareOf("v1", atWeight(20, answers))).toBeGreaterThanOrEqual(77);
  expect(shareOf("v1", afterwards)).toBe(100);
  expect(await release.project.podVersions()).toEqual(Array(5).fill("v1"));

  const abort = lastEntry(status, "Aborted");
  const evidence = abort?.evidence?.join("\n");
  expect(abort?.by).toBeUndefined();
  expect(evidence).toContain('exported_service="storefront-canary"');
  expect(evidence).toMatch(value);
  expect(evidence).toContain("0.95");
}

/** All that Slipway writes to the cluster. */
async function written(project: Project) {
  const objects = await Promise.all([project.replicaSets(), project.services(), project.routes()]);
  return JSON.stringify(objects.flat().map(({ spec }) => spec));
}

/**
 * Kills the only worker after each change that shows in the cluster, and during the first query.
 * Returns what the Route said at each kill.
 */
async function killAtEachStep({ project, stack }: Release) {
  const killed = new Map<number, number | "query">();
  const victim = () => stack.workerPids().find((pid) => !killed.has(pid));
  const kill = (pid: number | undefined, moment: number | "query") => {
    if (!pid) return;
    killed.set(pid, moment);
    process.kill(pid, "SIGKILL");
    project.renewPatience();
  };
  project.monitoring.once("query", () => kill(victim(), "query"));
  let before = await written(project);
  project.repeat(100, async () => {
    const now = await written(project);
    if (now === before) return;
    const weight = await project.canaryWeight(ROUTE);
    if (victim()) before = now;
    kill(victim(), weight);
  });
  return () => [...killed.values()];
}

describe("under steady traffic", () => {
  test.concurrent("a good canary takes 20%, then all, and no request fails", async (context) => {
    const { release } = await setUp(context);
    const traffic = await release.deployExample();

    const warnings = (await release.applyExample("v2")).match(/warning.*/gi);
    expect(warnings).toEqual([expect.stringContaining("image: replaced ${IMAGE} here")]);

    await expectPromoted(release, traffic);
  });

  test.concurrent.for([
    { does: "answers 500", version: "v2-500" },
    { does: "hangs", version: "v2-hangs" },
  ])("a canary that $does is rolled back", async ({ version }, context) => {
    const { release } = await setUp(context);
    const traffic = await release.deployExample();

    await release.applyExample(version);

    await expectRolledBack(release, traffic);
  });
});

describe("the example's query counts requests that get no response", () => {
  test.concurrent.for([
    { does: "refuses connections", version: "v2-refuses" },
    // Every answer that it does give is good.
    { does: "hangs on every other request", version: "v2-stalls", value: /values \[0\.[3-8]\d*\]/ },
  ])("so a canary that $does is rolled back", async ({ version, value }, context) => {
    const { release } = await setUp(context);
    const traffic = await release.deployExample();

    await release.applyExample(version);

    await expectRolledBack(release, traffic, value);
  });
});

// A release loses about ten workers, and on a busy machine each takes many seconds to replace.
describe("when a worker is killed at each step", { timeout: 600_000 }, () => {
  test.concurrent(
    "a good canary still takes 20%, then all, and no request fails",
    async (context) => {
      const { release } = await setUp(context, { settings: SHORT_LEASES });
      const traffic = await release.deployExample();
      const kills = await killAtEachStep(release);

      await release.applyExample("v2");

      await expectPromoted(release, traffic);
      expect(new Set(kills())).toEqual(new Set([0, 20, "query", 100]));
    },
  );

  test.concurrent.for([
    { does: "answers 500", version: "v2-500" },
    { does: "hangs", version: "v2-hangs" },
  ])("a canary that $does is still rolled back", async ({ version }, context) => {
    const { release } = await setUp(context, { settings: SHORT_LEASES });
    const traffic = await release.deployExample();
    const kills = await killAtEachStep(release);

    await release.applyExample(version);

    await expectRolledBack(release, traffic);
    expect(kills().join(" ")).toMatch(/20 .*query .*\b0$/);
  });
});
