import picocolors from "picocolors";
import { expect, test } from "vitest";
import { groupWarnings } from "../../cli/apply/store.ts";
import { renderPlan } from "../../cli/render/plan.ts";
import { hasChanges, type Plan } from "../../shared/model/preview.ts";
import { kindNamed } from "./objects.ts";

const plain = picocolors.createColors(false);
const nat = (group: string) => ({ id: `/subscriptions/s/resourceGroups/${group}/natGateways/nat` });
const rule = {
  name: "web",
  etag: "1",
  properties: {
    access: "Allow",
    direction: "Inbound",
    protocol: "Tcp",
    priority: 100,
    sourceAddressPrefixes: ["192.0.2.0/24", "198.51.100.0/24"],
    sourcePortRange: "*",
    destinationAddressPrefix: "*",
    destinationPortRange: "443",
  },
};
const RULE = "Allow Inbound Tcp from 192.0.2.0/24, 198.51.100.0/24 to * port 443, priority 100";

function planOf(fields: Partial<Plan["resources"][number]>, warnings: string[] = []): Plan {
  const place = { type: "Microsoft.Network/things", name: "a", resourceGroup: "rg", id: "" };
  return {
    resources: [{ object: "AzureCluster n/a", action: "change", ...place, ...fields }],
    warnings,
  };
}

const details = (plan: Plan) =>
  renderPlan(plan, plain)
    .slice(2, -2)
    .map((line) => line.trim());

test.each([
  [{ field: "idle", from: 4, to: 10 }, ["~ idle: 4 -> 10"]],
  [{ field: "tags[team]", to: "net" }, ["+ tags[team]: net"]],
  [{ field: "natGateway", from: nat("a") }, ["- natGateway: nat"]],
  [{ field: "securityRules[web]", to: rule }, [`+ securityRules[web]: ${RULE}`]],
  [{ field: "ranges", from: ["a", "b"], to: ["b", "c"] }, ["- ranges: a", "+ ranges: c"]],
  [{ field: "nat", from: nat("a"), to: nat("b") }, [expect.stringMatching(/\/a\/.* -> .*\/b\//)]],
])("a change to $field reads as its old and new values", (change, lines) => {
  expect(details(planOf({ changes: [change] }))).toEqual(lines);
});

test.each([
  [{ natGateway: nat("a"), serviceEndpoints: [] }, "natGateway: nat"],
  [{ dnsSettings: { domainNameLabel: "demo" } }, "dnsSettings.domainNameLabel: demo"],
  [{ securityRules: [rule] }, `securityRules[web]: ${RULE}`],
])("a new resource shows what matters of %j", (properties, line) => {
  const body = { location: "westeurope", tags: { team: "net" }, properties };
  expect(details(planOf({ action: "create", body }))).toEqual([line]);
});

test.each([
  [{ action: "delete" }, "- delete things/a in rg", "Plan: 0 to create, 0 to change, 1 to delete."],
  [
    { action: "leave", reason: "it is theirs" },
    "  leave things/a in rg alone: it is theirs",
    "No changes in Azure; 1 left alone.",
  ],
] as const)("%j is listed under its object, and counted", (fields, line, summary) => {
  expect(renderPlan(planOf(fields), plain)).toEqual(["AzureCluster n/a", line, "", summary]);
});

test("routine warnings are grouped, and come before those that matter", () => {
  const warnings = [
    "AzureCluster n/a: SSH is open",
    "MachinePool n/a: MachinePool is stored only: no machines",
    "Machine n/b: Machine is stored only: no machines",
  ];
  expect(renderPlan({ resources: [], warnings }, plain)).toEqual([
    "Warning: stored only: no machines (MachinePool n/a, Machine n/b)",
    "Warning: AzureCluster n/a: SSH is open",
    "",
    "No changes in Azure.",
  ]);
});

test("no text in a plan can drive the terminal or pose as a line", () => {
  const text = "\u001b[2J\nNo changes";
  const plan = planOf({ object: text, name: text, changes: [{ field: text, to: text }] }, [text]);
  expect(renderPlan(plan, plain).join("")).not.toMatch(/\p{Cc}/u);
});

test("apply warns once of an overlap that both a Cluster and its AzureCluster report", () => {
  const written = (kind: string, warning: string) => ({
    address: { kind: kindNamed(kind), namespace: "n", name: "a" },
    warnings: [warning],
  });
  const cluster = written("Cluster", "AzureCluster n/a: it overlaps");
  expect(groupWarnings([cluster])).toEqual(cluster.warnings);
  expect(groupWarnings([cluster, written("AzureCluster", "it overlaps")])).toEqual(
    cluster.warnings,
  );
});

test.each([
  ["release", true, "~ release a new revision", "0 to deploy, 1 to release"],
  ["create", true, "+ deploy for the first time", "1 to deploy, 0 to release"],
  ["none", false, "no new release", "1 with no new release"],
] as const)("a Rollout's %s shows pods and weights per step", (action, changes, title, sum) => {
  const steps = [
    { step: 0, description: "setWeight 20", canaryPods: 1, stablePods: 5, weight: 20 },
    { description: "done", canaryPods: 5, stablePods: 0, weight: 100 },
  ];
  const releases = [{ object: "Rollout n/a", action, routed: true, steps }];
  const plan = { resources: [], warnings: [], releases };

  expect(hasChanges(plan)).toBe(changes);
  expect(renderPlan(plan, plain).map((line) => line.trim().replaceAll(/ +/g, " "))).toEqual([
    "Rollout n/a",
    expect.stringContaining(title),
    "STEP CANARY PODS STABLE PODS CANARY WEIGHT",
    "0 setWeight 20 1 5 20%",
    "end done 5 0 100%",
    "",
    expect.stringContaining(sum),
    "No changes in Azure.",
  ]);
});
