import { describe, expect, it } from "vitest";
import { z } from "zod";
import { NO_WARM_UPS } from "../../../shared/engine/warming/warmer.ts";
import { Engine } from "../../../shared/engine/engine.ts";
import { onBehalfOf } from "../../../shared/engine/writes/object-writer.ts";
import { Admission } from "../../../shared/model/admission/revise.ts";
import { keyOf } from "../../../shared/model/object.ts";
import { Cipher } from "../../../shared/store/cipher.ts";
import { ConflictError } from "../../../shared/store/errors.ts";
import { SuspensionStore } from "../../../shared/store/suspension.ts";
import { Store } from "../../../shared/store/store.ts";
import { MemoryBus } from "../../support/memory-bus.ts";
import { World } from "../../support/world.ts";

const widget = (name: string, spec: object = {}, namespace = "default") => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name, namespace },
  spec,
});

/** Its run patches `spec.uses` from `spec.resolvesTo`, as a job fills in what it has resolved. */
const widgetKind = {
  group: "example.com",
  versions: ["v1"],
  kind: "Widget",
  plural: "widgets",
  namespaced: true,
  finalizer: "example.com/widget",
  schema: z.strictObject({
    spec: z.strictObject({
      size: z.int().default(1),
      uses: z.string().optional(),
      resolvesTo: z.string().optional(),
      privileged: z.boolean().optional(),
    }),
  }),
  references: ({ spec }) => (spec.uses ? [{ target: keyOf(widget(spec.uses)) }] : []),
  privilege: ({ spec }) => (spec.privileged ? "a privileged Widget" : undefined),
  conflicts: async ({ spec }) => (spec.size === 0 ? [{ path: [], message: "it is in use" }] : []),
  job: {
    newCheckpoint: () => ({}),
    reconcile: {
      name: "widget",
      phases: [],
      refresh() {},
      report: ({ object }) => ({
        object: { ...object, spec: { uses: object.spec.resolvesTo, ...object.spec } },
        outcome: "Succeeded",
      }),
    },
  },
};

async function runOf(spec: object = {}) {
  const { clock, tables, settings } = new World();
  const { timing } = settings;
  const kinds = [widgetKind];
  const log = { info() {}, warn() {}, error() {} };
  const store = new Store(tables, new Cipher(Buffer.alloc(32)), () => false);
  const bus = new MemoryBus(clock, async () => {});
  const environment = { kinds, store, bus, warmer: NO_WARM_UPS, clock, timing, log };
  const engine = new Engine(environment, new SuspensionStore(tables.index, clock, timing.call));
  const actor = await engine.save(new Admission(kinds, clock).revise(widget("actor", spec)).next);
  const objects = onBehalfOf(environment, actor);
  return {
    actor,
    objects,
    close: async () => {
      await engine.takeStep(bus.sent.find(({ queue }) => queue === "update-status").body);
    },
    referrersOf: async (name: string) => {
      const names: string[] = [];
      for await (const { metadata } of objects.referrers(keyOf(widget(name)))) {
        names.push(metadata.name);
      }
      return names;
    },
  };
}

describe("an object that a phase applies", () => {
  it("gets the defaults, the metadata and the index entries of a user's", async () => {
    const { objects, referrersOf } = await runOf();
    await objects.apply(widget("part", { uses: "base" }));

    expect(await objects.get(keyOf(widget("part")))).toMatchObject({
      metadata: { uid: expect.any(String), generation: 1, finalizers: ["example.com/widget"] },
      spec: { size: 1 },
    });
    expect(await referrersOf("base")).toEqual(["part"]);
  });

  it("gets a new generation for a new spec, and is not written for the same one", async () => {
    const { objects } = await runOf();
    const live = await objects.apply(widget("part"));

    expect(await objects.apply(widget("part"), live)).toBe(live);
    expect((await objects.apply(widget("part", { size: 2 }), live)).metadata.generation).toBe(2);
    await expect(objects.apply(widget("part", { size: 3 }), live)).rejects.toThrow(ConflictError);
  });

  it("keeps its generation if it is the run's own", async () => {
    const { objects, actor } = await runOf();

    expect(await objects.apply(widget("actor", { size: 2 }), actor)).toMatchObject({
      metadata: { generation: 1 },
      spec: { size: 2 },
    });
  });

  it.each([
    ["InvalidObject", "spec.size: must be a number", widget("part", { size: "big" })],
    ["InvalidObject", "metadata.name: must be", widget("Part")],
    ["Forbidden", "may not write Widget default/part", widget("part", { privileged: true })],
    ["Forbidden", "may not write Widget other/part", widget("part", {}, "other")],
  ])("is refused as %s: %s", async (reason, message, manifest) => {
    const { objects } = await runOf();

    await expect(objects.apply(manifest)).rejects.toMatchObject({
      reason,
      message: expect.stringContaining(message),
    });
    expect(await objects.get(keyOf(manifest))).toBeUndefined();
  });

  it("is refused if the edit would break the objects that use it", async () => {
    const { objects } = await runOf();
    const live = await objects.apply(widget("part"));

    await expect(objects.apply(widget("part", { size: 0 }), live)).rejects.toThrow("it is in use");
  });
});

it("indexes a reference that a run patches into its spec as it closes", async () => {
  const { close, referrersOf } = await runOf({ resolvesTo: "base" });
  expect(await referrersOf("base")).toEqual([]);

  await close();
  expect(await referrersOf("base")).toEqual(["actor"]);
});

describe("a phase's report on another object", () => {
  const counted = (object) => ({
    ...object,
    spec: { ...object.spec, resolvesTo: "base" },
    status: { seen: object.spec.size },
  });

  it("keeps an edit made meanwhile, starts no generation, and is not written twice", async () => {
    const { objects } = await runOf();
    const live = await objects.apply(widget("part"));
    await objects.apply(widget("part", { size: 2 }), live);

    await objects.report(live, counted);
    const reported = await objects.get(keyOf(live));
    expect(reported).toMatchObject({
      metadata: { generation: 2 },
      spec: { size: 2, resolvesTo: "base" },
      status: { seen: 2 },
    });
    await objects.report(live, counted);
    expect(await objects.get(keyOf(live))).toEqual(reported);
  });

  it("reaches neither a successor of the same name nor another namespace", async () => {
    const { objects } = await runOf();
    const live = await objects.apply(widget("part"));

    await objects.report({ ...live, metadata: { ...live.metadata, uid: "earlier" } }, counted);
    expect(await objects.get(keyOf(live))).toEqual(live);
    await expect(objects.report(widget("part", {}, "other"), counted)).rejects.toThrow(
      "may not report on",
    );
  });
});
