import picocolors from "picocolors";
import { expect, test } from "vitest";
import { renderPlan } from "../../cli/render/plan.ts";
import { hasChanges, type Plan } from "../../shared/model/preview.ts";

const plain = picocolors.createColors(false);

/** Each cluster's AzureCluster gets the tag that is given for it, or stays as it is. */
function planOf(tags: Record<string, string | undefined>): Plan {
  const all = Object.entries(tags).map(([name, to]) => ({ name, to, object: `Cluster n/${name}` }));
  const changed = all.filter(({ to }) => to);
  return {
    warnings: [],
    clusters: all.map(({ object, to }) => ({ object, namespace: "n", changed: Boolean(to) })),
    objects: changed.map(({ name, to, object }) => ({
      action: "change",
      kind: "AzureCluster",
      namespace: "n",
      name,
      object,
      changes: [{ field: "spec.additionalTags.team", from: "old", to }],
    })),
    resources: changed.map(({ name, to }) => ({
      action: "change",
      type: "Microsoft.Network/virtualNetworks",
      name: `${name}-vnet`,
      resourceGroup: name,
      id: "",
      object: `AzureCluster n/${name}`,
      changes: [{ field: "tags[team]", from: "old", to }],
    })),
  };
}

test("a cluster's objects and Azure resources are shown together, and the others named", () => {
  expect(renderPlan(planOf({ quay: "new", dock: undefined }), plain)).toEqual([
    "Cluster n/quay",
    "~ change AzureCluster quay",
    "    ~ spec.additionalTags.team: old -> new",
    "~ change virtualNetworks/quay-vnet in quay",
    "    ~ tags[team]: old -> new",
    "",
    "Clusters whose objects stay as they are:",
    "  n/dock",
    "",
    "Plan: 1 of 2 clusters would change.",
    "Objects: 0 to create, 1 to change, 0 to delete.",
    "In Azure: 0 to create, 1 to change, 0 to delete.",
  ]);
});

test("the same change to 200 clusters is shown once, and the odd one out in full", () => {
  const names = Array.from({ length: 200 }, (_, index) => `c${index}`);
  const tags = { ...Object.fromEntries(names.map((name) => [name, "new"])), odd: "other" };
  const lines = renderPlan(planOf(tags), plain);

  expect(lines.length).toBeLessThan(40);
  expect(lines).toContain("The same, under their own names, for 199 more clusters:");
  expect(lines).toContain("    ~ tags[team]: old -> other");
  expect(lines.join("\n").match(/n\/c\d+/g)).toHaveLength(200);
});

test("a change to objects alone counts as a change", () => {
  expect(hasChanges({ ...planOf({ quay: "new" }), resources: [] })).toBe(true);
  expect(hasChanges(planOf({ quay: undefined }))).toBe(false);
});
