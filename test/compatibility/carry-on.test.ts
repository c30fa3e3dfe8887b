import { beforeAll, describe, expect, it } from "vitest";
import { KSTATUS_CONDITIONS } from "../../shared/model/condition.ts";
import { HOUR } from "../../shared/runtime/clock.ts";
import { pathOf } from "../support/api-client.ts";
import { REPLIES } from "../support/world.ts";
import { COMMANDED, everyObject, network, RELEASE_1 } from "./fixture.ts";
import { BEING_BUILT, BEING_DELETED, REMAINING_WRITES } from "./outcome.ts";
import { LONG_ENOUGH, Upgrade } from "./upgrade.ts";

const YEAR = 365 * 24 * HOUR;

const isAmong = (networks) => (object) => networks.some((each) => pathOf(each) === pathOf(object));

describe.each([
  { source: "data folder", when: "at once", downtime: 0 },
  { source: "data folder", when: "a year later", downtime: YEAR },
  { source: "export", when: "at once", downtime: 0 },
])("release 1's $source, opened $when", ({ source, downtime }) => {
  let upgrade: Upgrade;
  let opened;
  let azureBefore;

  beforeAll(async () => {
    const isExport = source === "export";
    upgrade = await (isExport
      ? Upgrade.ofExport(RELEASE_1, downtime)
      : Upgrade.ofDataFolder(RELEASE_1, downtime));
    opened = await everyObject(upgrade.world.api);
    azureBefore = upgrade.world.azure.resources();
    await upgrade.world.pass(LONG_ENOUGH);
  });

  it("serves every object with all that the release served", () => {
    expect(opened.map(pathOf).sort()).toEqual(upgrade.recording.objects.map(pathOf).sort());
    for (const { metadata, ...recorded } of upgrade.recording.objects) {
      const { resourceVersion: _, ...kept } = metadata;
      const served = opened.find((each) => each.metadata.uid === metadata.uid);
      // A list matches only whole, and the API now adds a condition for Helm and Flux.
      const conditions = served.status?.conditions?.filter(
        ({ type }) => !KSTATUS_CONDITIONS.includes(type),
      );
      expect({ ...served, status: { ...served.status, conditions } }).toMatchObject({
        ...recorded,
        metadata: kept,
      });
    }
  });

  it("writes to Azure only what was left to do", () => {
    expect(upgrade.world.writesSince().sort()).toEqual(REMAINING_WRITES);
  });

  it("keeps finished networks ready through a resync, and completes the half-built", async () => {
    const { world, recording } = upgrade;
    const networks = recording.objects
      .filter(({ kind }) => kind === "AzureCluster" || kind === "Infrastructure")
      .filter((object) => !isAmong(BEING_DELETED)(object));
    expect(networks).toHaveLength(11);
    for (const object of networks) {
      expect(await world.api.isReady(object), pathOf(object)).toBe(true);
      const resync = (await world.api.runs(object)).find(({ trigger }) => trigger === "Resync");
      expect(Date.parse(resync?.startedAt), pathOf(object)).toBeGreaterThan(
        recording.recordedAt + downtime,
      );
    }
  });

  it("completes the deletions, and removes nothing else", async () => {
    const { world } = upgrade;
    for (const object of BEING_DELETED) expect(await world.api.get(object)).toBeUndefined();
    // The group named half-deleted is someone else's.
    const isDeleted = ({ id }) => /\/resourceGroups\/(half-deleted\/|group-deleting)/.test(id);
    const after = world.azure.resources();
    expect(after.filter(isDeleted)).toEqual([]);
    const kept = azureBefore.filter((resource) => !isDeleted(resource)).map(({ id }) => id);
    expect(after.map(({ id }) => id)).toEqual(expect.arrayContaining(kept));
  });

  it("replaces, renames and edits no object", async () => {
    const { world, recording } = upgrade;
    const isSettled = (object) => !isAmong([...BEING_BUILT, ...BEING_DELETED, COMMANDED])(object);
    const summary = (objects) =>
      Object.fromEntries(
        objects.filter(isSettled).map((object) => {
          const { uid, generation } = object.metadata;
          return [pathOf(object), { uid, generation, spec: object.spec }];
        }),
      );
    const now = summary(await everyObject(world.api));
    expect(Object.keys(now).sort()).toEqual(Object.keys(summary(recording.objects)).sort());
    expect(now).toMatchObject(summary(recording.objects));
    for (const name of ["staging", "production"]) {
      const cluster = upgrade.recorded("Cluster", name);
      expect(await world.api.condition(cluster, "TopologyReconciled")).toMatchObject({
        status: "True",
      });
    }
  });

  it("takes the release on from its step, with the measurement that it had", async () => {
    const { world, workload, prometheus } = upgrade;
    const run = await world.api.get(upgrade.recorded("AnalysisRun", "shop-2-step1-1"));
    expect(run.status).toMatchObject({ phase: "Successful", metricResults: [{ successful: 3 }] });
    expect(prometheus.queries).toHaveLength(2);

    const { status } = await world.api.get(upgrade.recorded("Rollout", "shop"));
    expect(status).toMatchObject({ phase: "Paused", revision: 2, currentStepIndex: 3 });
    expect(workload.writes.map(({ method, plural }) => `${method} ${plural}`)).toEqual([
      "PATCH replicasets",
      "PATCH routes",
    ]);
    expect(workload.shares()).toEqual({ v1: 40, v2: 60 });
    expect(workload.violations).toEqual([]);
  });

  it("dead-letters no message, and logs no error", () => {
    expect(upgrade.world.bus.deadLetters).toEqual([]);
    expect(upgrade.world.logs.filter((line) => JSON.parse(line).level === "error")).toEqual([]);
  });

  // An export holds no messages.
  if (source === "export") return;

  it("carries out the commands that were waiting", async () => {
    const { api, bus } = upgrade.world;
    expect(await api.get(COMMANDED)).toMatchObject(COMMANDED);
    expect(bus.sent.filter(({ queue }) => queue === REPLIES).map(({ body }) => body)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ result: "created" }),
        expect.objectContaining({ result: "reconciling" }),
      ]),
    );
    expect(await api.isReady(network("finished"))).toBe(true);
  });
});
