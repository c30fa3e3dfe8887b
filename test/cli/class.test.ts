import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { loadDrafts } from "../../cli/apply/load.ts";
import { review } from "../../cli/apply/review.ts";
import { store } from "../../cli/apply/store.ts";
import { waitUntilReady } from "../../cli/apply/wait.ts";
import { topologyObjectFinder } from "../../cli/cluster/topology-objects.ts";
import { describe as describeObjects } from "../../cli/commands/describe.ts";
import { remove } from "../../cli/delete/remove.ts";
import { planOffline } from "../../cli/plan/offline.ts";
import { renderResult } from "../../cli/render/network.ts";
import { hasChanges, type Plan } from "../../shared/model/preview.ts";
import { clusterOf, shape as exampleShape } from "../shared/jobs/topology/pipeline/scenes.ts";
import { World } from "../support/world.ts";
import { commandIn } from "./command.ts";
import { kindNamed } from "./objects.ts";

const example = await readFile("examples/class.yaml", "utf8");
const [staging = "", , ...shape] = example.split("---\n");
const three = `${example}---\n${staging.replace("name: staging", "name: testing")}`;
const classOnly = shape.join("---\n");

async function draftsIn(text: string) {
  const folder = await mkdtemp(join(tmpdir(), "slipway-class-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "class.yaml");
  await writeFile(file, text);
  return loadDrafts({ filename: [file] }, commandIn(new World()).terminal);
}

async function plan(world: World, text: string) {
  return world.api.plan(...(await draftsIn(text)).drafts.map(({ manifest }) => manifest));
}

/** As `apply --wait`. Gives all that it prints. */
async function apply(world: World, text: string) {
  const { client, terminal, wait, lines } = commandIn(world);
  const applied = await store(client, await review(client, await draftsIn(text)), terminal);
  for (const object of await waitUntilReady(client, applied, wait)) {
    terminal.print(renderResult(object, terminal.colors));
  }
  return lines.join("\n");
}

const writesOf = ({ resources }: Plan) => resources.map(({ name }) => `PUT ${name}`).toSorted();

test("three clusters are planned offline, down to the resources that apply then makes", async () => {
  const world = new World();
  const offline = await planOffline(await draftsIn(three), commandIn(world).terminal);
  expect(offline.clusters).toHaveLength(3);
  expect(offline.resources).toHaveLength(33);

  await apply(world, three);
  await world.settle();
  expect(world.writesSince().toSorted()).toEqual(writesOf(offline));
  for (const { action, body } of offline.objects!) {
    if (action !== "create") continue;
    const { spec, ...named } = body;
    // A network's run adds what Azure chose, such as the endpoint.
    expect((await world.api.get(named)).spec).toMatchObject(spec);
  }
  expect(hasChanges(await plan(world, three))).toBe(false);
});

test("a class edit is previewed for each cluster, and apply does just that", async () => {
  const world = new World();
  await apply(world, three);
  await world.settle();
  const mark = world.azure.requests().length;
  expect((await plan(world, classOnly)).clusters).toMatchObject(Array(3).fill({ changed: false }));
  expect(world.requestsSince(mark)).toEqual([]);

  const newDefault = classOnly.replace("default: Standard_D2s_v5", "default: Standard_D4s_v5");
  expect(hasChanges(await plan(world, newDefault))).toBe(false);
  const edited = classOnly.replace(/diskSizeGB: \d+/, "diskSizeGB: 512");
  expect((await plan(world, edited)).clusters).toMatchObject(Array(3).fill({ changed: true }));

  const both = edited.replace("203.0.113.0/24", "198.51.100.0/24");
  const planned = await plan(world, both);
  expect(planned.resources).toHaveLength(3);
  await apply(world, both);
  await world.settle();
  expect(world.writesSince(mark).toSorted()).toEqual(writesOf(planned));
  for (const { action, kind, name } of planned.objects!) {
    const { group, versions } = kindNamed(kind);
    const named = { apiVersion: `${group}/${versions[0]}`, kind, metadata: { name } };
    expect(Boolean(await world.api.get(named)), `${action} ${name}`).toBe(action !== "delete");
  }
  expect(hasChanges(await plan(world, both))).toBe(false);
});

test("a class edit that breaks clusters fails the plan, and names each of them", async () => {
  const broken = three.replace("variable: workerSize", "variable: costCentre");
  const planning = planOffline(await draftsIn(broken), commandIn(new World()).terminal);
  await expect(planning).rejects.toMatchObject({
    lines: [
      expect.stringMatching(/^Cluster default\/staging cannot be planned: .*worker-size/),
      expect.stringMatching(/^Cluster default\/testing cannot be planned: .*worker-size/),
    ],
  });
});

test("a cluster is applied after its class, followed, described, and deleted whole", async () => {
  const world = new World();
  const text = `${staging}---\n${classOnly}`;
  const output = await apply(world, text);
  expect(output).toMatch(/Template \S+ created\nClusterClass \S+ created\nCluster \S+ created/);
  expect(output).toMatch(/AzureCluster default\/staging {2}Load balancers: Ready/);
  expect(output).toMatch(/done its part.\nAPI endpoint: staging-.*\n.*a machine provider.*$/);

  const { client, terminal, wait, lines } = commandIn(world);
  const kind = kindNamed("Cluster");
  const object = await client.get({ kind, namespace: "default", name: "staging" });
  const made = (await topologyObjectFinder(client)(object)).map((one) => one.object);
  const selection = { kind, namespace: "default", name: "staging" };
  const describing = async (cluster) => {
    await describeObjects({ client, selection, objects: [cluster] }, terminal);
    return lines.splice(0).join("\n");
  };
  const description = await describing(object);
  expect(description).toMatch(/Class: +standard\nVersion: +v1.34.1/);
  expect(description).toMatch(/MachineDeployment +staging-general +2 +v1.34.1/);
  expect(made).toHaveLength(6);
  const table = description.split("Objects made:")[1].split("\n\n")[0];
  for (const one of made) expect(table).toMatch(new RegExp(`${one.kind} +${one.metadata.name}`));

  const neverStored = { apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "AWSCluster" };
  const elsewhere = { ...object, spec: { ...object.spec, infrastructureRef: neverStored } };
  expect(await describing(elsewhere)).toMatch(/MachineDeployment +staging-general/);

  const addresses = (await draftsIn(text)).drafts.map(({ address }) => address);
  await remove(client, addresses, { wait }, terminal);
  expect(lines[0]).toMatch(/^Cluster default\/staging: deletion has begun/);
  for (const one of made) expect(await world.api.get(one)).toBeUndefined();
  expect(world.portal.names()).toEqual([]);
});

test.each([
  ["its identity", "list: [default]", "list: [other]", /AzureCluster default\/staging is not/],
  ["its class", "variable: workerSize", "variable: costCentre", /^Cluster .*worker-size/],
])(
  "a fault in %s fails the apply, and the apply that mends it does not",
  async (_, good, bad, cause) => {
    const world = new World();
    const text = `${staging}---\n${classOnly}`;
    await expect(apply(world, text.replace(good, bad))).rejects.toThrow(cause);
    expect(await apply(world, text)).toContain(
      "Cluster default/staging: Slipway has done its part.",
    );
  },
);

describe("an edit that would break a class's clusters is refused, and nothing is stored:", () => {
  const world = new World();
  beforeAll(async () => {
    await world.api.apply(...Object.values(exampleShape()), clusterOf("staging"));
    await world.settle();
  });

  test.each([
    ["a worker class in use", "class: worker", "class: other", /"worker" cannot be removed while/],
    ["a patch", "variable: workerSize", "variable: costCentre", /staging.*worker-size/],
    [
      "a template's fixed field",
      "identityRef:",
      "resourceGroup: x\n      identityRef:",
      /resourceGroup/,
    ],
  ])("%s", async (_, good, bad, cause) => {
    const edited = classOnly.replaceAll("[worker]", '["*"]').replace(good, bad);
    const { client } = commandIn(world);
    const refusal = await review(client, await draftsIn(edited)).catch((thrown) => thrown);
    expect([refusal.message, refusal.lines].flat().join("\n")).toMatch(cause);
  });
});

test("a worker class can be renamed together with the Cluster that uses it", async () => {
  const world = new World();
  const text = `${staging}---\n${classOnly}`;
  await apply(world, text);
  const renamed = text.replaceAll("class: worker", "class: node").replaceAll("[worker]", "[node]");

  expect(await apply(world, renamed)).toMatch(
    /Cluster \S+ configured\nClusterClass \S+ configured/,
  );
});

test("the wait follows the clusters of a class whose template is applied", async () => {
  const world = new World();
  await apply(world, `${staging}---\n${classOnly}`);
  const template = shape.find((each) => /^kind: AzureClusterTemplate/m.test(each))!;
  const output = await apply(world, template.replace("203.0.113.0/24", "198.51.100.0/24"));

  expect(output).toContain("Cluster default/staging: Slipway has done its part.");
  expect(JSON.stringify(world.portal.find("staging-controlplane-nsg"))).toContain(
    "198.51.100.0/24",
  );
});

test("a Cluster may come before its class, and what it is to adopt comes before it", async () => {
  const theirs = await readFile("test/fixtures/cases/takeover-named-deployment.yaml", "utf8");
  const writes = await review(
    commandIn(new World()).client,
    await draftsIn(`${staging}---\n${theirs}`),
  );

  expect(writes.map(({ address }) => address.kind.kind)).toEqual(["MachineDeployment", "Cluster"]);
});
