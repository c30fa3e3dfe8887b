import { expect, test } from "vitest";
import { driftWarnings } from "../../cli/render/conditions.ts";
import { renderDescription } from "../../cli/render/description.ts";
import { renderList } from "../../cli/render/list.ts";
import { clusterWith, condition, CREATED, kindNamed, storedObject } from "./objects.ts";

const paused = condition("Paused", { status: "True", reason: "Paused", message: "told to" });
const inUse = storedObject(
  "AzureClusterIdentity",
  { status: { conditions: [condition("Ready", { reason: "InUse" })] } },
  { deletionTimestamp: CREATED, finalizers: ["slipway.dev/dependents"] },
);

test.each([
  ["paused", clusterWith(condition("Ready"), paused), /True +Paused/, /Paused: +told to/],
  ["being deleted", inUse, /Deleting,InUse/, /Held by: +slipway.dev\/dependents/],
])("get and describe show that an object is %s", (_, object, row, heading) => {
  const kind = kindNamed(object.kind);
  expect(renderList(kind, [object], { withNamespace: false, now: 0 })[1]).toMatch(row);
  expect(renderDescription({ kind, object, runs: [], events: [] }, 0).join("\n")).toMatch(heading);
});

test("drift that needs a replacement is a warning", () => {
  const drift = condition("InSync", { reason: "ReplacementRequired", message: "the zone" });
  expect(driftWarnings([clusterWith(condition("Ready"), drift), clusterWith()])).toEqual([
    "AzureCluster default/demo differs from its spec: ReplacementRequired: the zone",
  ]);
});
