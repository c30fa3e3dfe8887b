import { expect, test } from "vitest";
import { z } from "zod";
import { previewWrite } from "../../../shared/engine/previews/object-changes.ts";
import { NO_OBJECTS, overlay } from "../../../shared/engine/previews/overlay.ts";
import type { ManagedKind } from "../../../shared/engine/pipeline.ts";
import { previewObjects } from "../../../shared/engine/previews/preview.ts";
import { keyOf, type StoredObject } from "../../../shared/model/object.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";

const key = (kind: string, name: string) => ({ group: "toy.dev", kind, namespace: "n", name });

function toy(kind: string, name: string, spec: object = {}, metadata: object = {}): StoredObject {
  const origin = { uid: name, generation: 1, resourceVersion: "1", creationTimestamp: "" };
  return {
    apiVersion: "toy.dev/v1",
    kind,
    metadata: { name, namespace: "n", ...origin, ...metadata },
    spec,
  };
}

function kindOf(kind: string, fields: Partial<ManagedKind<never>> = {}): ManagedKind<never> {
  return {
    group: "toy.dev",
    versions: ["v1"],
    kind,
    plural: "",
    namespaced: true,
    schema: z.any(),
    ...fields,
  };
}

const watching = (kind: string, name: string) => () => [{ target: key(kind, name), watches: true }];

/** An Order makes a Part in the Mould's size, unless it has its own. Only a Part is previewed. */
function workshop(stored: StoredObject[]) {
  const previewed: string[] = [];
  const kinds = [
    kindOf("Mould"),
    kindOf("Design", { relaysChanges: true, references: watching("Mould", "mould") }),
    kindOf("Order", {
      references: watching("Design", "design"),
      job: {
        newCheckpoint: () => ({}),
        async derive({ metadata: { name }, spec }, objects) {
          const size = spec.size ?? (await objects.get(key("Mould", "mould"))).spec.size;
          if (size < 0) throw new Error("its size is negative");
          const live = await objects.get(key("Part", name));
          const next = toy("Part", name, { size }, { generation: 2 });
          return { writes: [{ live, next }], deletions: [], warnings: [] };
        },
      },
    }),
    kindOf("Part", {
      references: watching("Design", "design"),
      job: {
        newCheckpoint: () => ({}),
        async preview({ object }) {
          previewed.push(`${object.metadata.name} at ${object.spec.size}`);
          return { resources: [], warnings: [] };
        },
      },
    }),
  ];
  const sources = {
    kinds,
    stored: overlay(kinds, NO_OBJECTS, stored),
    services: undefined,
    clock: systemClock,
    signal: new AbortController().signal,
    checkpointOf: async () => undefined,
  };
  return {
    kinds,
    previewed,
    plan: (...admitted: StoredObject[]) => previewObjects(sources, admitted),
  };
}

const mould = (size: number) => toy("Mould", "mould", { size });
const fleet = [
  mould(1),
  toy("Design", "design"),
  ...["a", "b"].flatMap((name) => [toy("Order", name), toy("Part", name, { size: 1 })]),
  toy("Order", "own", { size: 9 }),
  toy("Part", "own", { size: 9 }),
];

test("an edit reaches through a kind that relays it, and only what changes is previewed", async () => {
  const { plan, previewed } = workshop(fleet);
  const { clusters, objects } = await plan(mould(2));

  expect(clusters!.map(({ changed }) => changed)).toEqual([true, true, false]);
  expect(objects![0]).toEqual({
    action: "change",
    kind: "Part",
    namespace: "n",
    name: "a",
    object: "Order n/a",
    changes: [{ field: "spec.size", from: 1, to: 2 }],
  });
  expect(previewed).toEqual(["a at 2", "b at 2"]);
});

test("an unchanged object has none of its watchers previewed", async () => {
  const { plan, previewed } = workshop(fleet);
  expect((await plan(mould(1))).objects).toEqual([]);
  expect(previewed).toEqual([]);
});

test("an edit that breaks several objects names every one", async () => {
  await expect(workshop(fleet).plan(mould(-1))).rejects.toThrow(
    /^Order n\/a cannot be planned: its size is negative; Order n\/b cannot be planned: [^;]*$/,
  );
});

test("an object that is only on paper is a referrer of its owner", async () => {
  const ownerReferences = [{ apiVersion: "toy.dev/v1", kind: "Order", name: "a", uid: "a" }];
  const part = toy("Part", "a", {}, { ownerReferences });
  const found = [];
  const objects = overlay(workshop([]).kinds, NO_OBJECTS, [part]);
  for await (const referrer of objects.referrers(key("Order", "a"))) found.push(keyOf(referrer));
  expect(found).toEqual([key("Part", "a")]);
});

test.each([
  [{ tags: { "a.b": "1" } }, { tags: {} }, [{ field: 'spec.tags["a.b"]', from: "1" }]],
  [
    { rules: [{ name: "ssh", port: 22 }] },
    { rules: [{ name: "web" }, { name: "ssh", port: 2 }] },
    [
      { field: "spec.rules[ssh].port", from: 22, to: 2 },
      { field: "spec.rules[web]", to: { name: "web" } },
    ],
  ],
  [
    { steps: [{ name: "a" }, { name: "b" }] },
    { steps: [{ name: "b" }, { name: "a" }] },
    [expect.objectContaining({ field: "spec.steps" })],
  ],
])("a change from %j to %j is told field by field", (before, after, changes) => {
  expect(previewWrite(toy("Part", "a", before), toy("Part", "a", after))?.changes).toEqual(changes);
});

test("bookkeeping is no change, and is not shown of a new object", () => {
  const annotations = { "topology.slipway.dev/last-rendered": "{}" };
  const next = toy("Part", "a", {}, { annotations, generation: 7 });
  expect(previewWrite(toy("Part", "a"), next)).toBeUndefined();
  expect(JSON.stringify(previewWrite(undefined, next))).not.toMatch(/uid|generation|rendered/);
});
