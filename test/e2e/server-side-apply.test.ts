import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { LAST_APPLIED } from "../../shared/model/admission/apply-record.ts";
import { slipway as cli } from "../cli/slipway.ts";
import { SAMPLES, type Sample } from "../support/field-management/samples.ts";
import { comparable, Server } from "../support/field-management/server.ts";
import { sequenceOf, type Write } from "../support/field-management/steps.ts";
import { KubeCluster } from "../support/kube-cluster.ts";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity } from "../support/manifests.ts";

const { SLIPWAY_APPLY_SEQUENCES = "3", SLIPWAY_SEED = "1", SLIPWAY_REFERENCE_DATA } = process.env;
const FIRST_SEED = SLIPWAY_SEED === "random" ? Date.now() % 2 ** 30 : Number(SLIPWAY_SEED);
const SEEDS = Array.from({ length: Number(SLIPWAY_APPLY_SEQUENCES) }, (_, n) => FIRST_SEED + n);
const STEPS = 30;
const DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

const cluster = new KubeCluster();
beforeAll(() => cluster.start());
afterAll(() => cluster.stop());

async function start() {
  const stack = await startLocalStack();
  const { api: server, ca, token } = stack.endpoints;
  return { stack, slipway: new Server({ server, ca, token }), kube: new Server(cluster) };
}

function collectionOf({ apiVersion, plural }: Sample) {
  return `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}/namespaces/default/${plural}`;
}

/** Cluster API's own definition where the reference data is at hand, and else the one that Slipway serves. */
async function define(slipway: Server, sample: Sample) {
  const { plural } = sample;
  const file = join(SLIPWAY_REFERENCE_DATA ?? "", "crds", `cluster.x-k8s.io_${plural}.yaml`);
  const { metadata, spec } = existsSync(file)
    ? parse(await readFile(file, "utf8"))
    : await slipway.get(`${DEFINITIONS}/${plural}.cluster.x-k8s.io`);
  // Without Cluster API's webhook, kube-apiserver cannot convert between versions.
  const versions = spec.versions
    .filter(({ name }) => sample.apiVersion.endsWith(name))
    .map((version) => ({ ...version, storage: true }));
  const definition = { metadata: { name: metadata.name }, spec: { ...spec, versions } };
  await cluster.request("POST", DEFINITIONS, definition);
  await until(() => cluster.request("GET", collectionOf(sample)).catch(() => false));
}

/** Makes a write, and returns the object as it then is and all that can be compared. */
async function outcomeOf(server: Server, path: string, write: Write, before?) {
  const target = write.method === "POST" ? path.replace(/\/[^/]+$/, "") : path;
  const { code, body } = await server.send(target, write);
  const live = await server.get(path);
  const isObject = code < 300 && body.kind !== "Scale";
  const causes = body.details?.causes?.map(
    (each) => `${each.reason} ${each.field} ${each.message}`,
  );
  const outcome = {
    code,
    answer: isObject ? comparable(body) : undefined,
    conflicts: causes?.toSorted(),
    stored: comparable(live),
    isWritten: live.metadata.resourceVersion !== before?.metadata.resourceVersion,
  };
  return { live, outcome, message: body.message };
}

test(
  "the same writes give the same objects, owners and conflicts as on kube-apiserver",
  { timeout: 300_000 + SEEDS.length * 20_000 },
  async () => {
    const { slipway, kube } = await start();
    const tally = { written: 0, unchanged: 0, conflicts: 0, invalid: 0 };
    for (const sample of SAMPLES) {
      if (sample.apiVersion !== "v1") await define(slipway, sample);
      for (const seed of SEEDS) {
        const name = `seed-${seed}`;
        const path = `${collectionOf(sample)}/${name}`;
        const { create, steps } = sequenceOf(sample, name, seed, STEPS);
        const trace = [`${sample.kind}, SLIPWAY_SEED=${seed}`];
        let ours, theirs;
        for (const step of [() => create, ...steps]) {
          const write = step(theirs?.live);
          const expected = await outcomeOf(kube, path, write, theirs?.live);
          // kube-apiserver refuses to leave a map or a list of these CRDs empty, and Slipway does not.
          if (expected.outcome.code === 422) {
            tally.invalid += 1;
            continue;
          }
          trace.push(`${write.method} ${write.suffix} ${write.type} ${JSON.stringify(write.body)}`);
          theirs = expected;
          ours = await outcomeOf(slipway, path, step(ours?.live), ours?.live);
          expect(ours.outcome, [...trace, ours.message].join("\n")).toEqual(theirs.outcome);
          const { code, isWritten } = ours.outcome;
          tally[code === 409 ? "conflicts" : isWritten ? "written" : "unchanged"] += 1;
        }
      }
    }
    console.log(`from seed ${FIRST_SEED}:`, tally);
    const all = SAMPLES.length * SEEDS.length * STEPS;
    expect(Math.min(tally.written, tally.unchanged, tally.conflicts)).toBeGreaterThan(all / 30);
    expect(tally.invalid).toBeLessThan(all / 10);
  },
);

const APPLY = ["apply", "-f", "-"];
const SERVER_SIDE = [...APPLY, "--server-side"];

/** Moves a ConfigMap to server-side apply and back. Returns kubectl's output and the object at each step. */
async function migrate(kubectl: Kubectl, server: Server) {
  const path = "/api/v1/namespaces/default/configmaps/settings";
  const settings = (data: object) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "settings" },
    data,
  });
  const steps: [string[], object][] = [
    [APPLY, { a: "1", b: "1", c: "1" }],
    [SERVER_SIDE, { a: "2", b: "1" }],
    [[...SERVER_SIDE, "--field-manager=team"], { b: "2", d: "1" }],
    [[...SERVER_SIDE, "--field-manager=team", "--force-conflicts"], { b: "2", d: "1" }],
    [SERVER_SIDE, { a: "3" }],
    [APPLY, { e: "1" }],
  ];
  const seen: Record<string, unknown>[] = [];
  for (const [args, data] of steps) {
    const { code, stdout, stderr } = await kubectl.attempt(args, settings(data));
    const live = await server.get(path);
    const record = JSON.parse(live.metadata.annotations[LAST_APPLIED]).data;
    const error = stderr.split("\n").find((line) => line.startsWith("error"));
    seen.push({ code, stdout, error, record, data: live.data, owners: comparable(live).owners });
  }
  return seen;
}

test("kubectl moves an object between client-side and server-side apply", async () => {
  const { stack, slipway, kube } = await start();
  const kubectl = new Kubectl(stack);
  const seen = await migrate(kubectl, slipway);
  expect(seen.map(({ error, data }) => error ?? data)).toEqual([
    { a: "1", b: "1", c: "1" },
    { a: "2", b: "1" },
    'error: Apply failed with 1 conflict: conflict with "kubectl": .data.b',
    { a: "2", b: "2", d: "1" },
    { a: "3", b: "2", d: "1" },
    { b: "2", d: "1", e: "1" },
  ]);
  expect(seen).toEqual(await migrate(new Kubectl(cluster), kube));

  // A network that `slipway apply` made, and that a job has since written to.
  const tagged = (additionalTags: object) => azureCluster("demo", { additionalTags });
  const file = join(stack.dataDir, "network.json");
  const items = [identity(), tagged({ team: "blue", old: "yes" })];
  await writeFile(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const kubeconfig = join(stack.dataDir, "kubeconfig");
  expect(
    await cli(["apply", "-f", file, "--wait", "--kubeconfig", kubeconfig], { cwd: stack.dataDir }),
  ).toMatchObject({ code: 0 });
  const before = await stack.api.get(tagged({}));

  await kubectl.run(SERVER_SIDE, tagged({ team: "red" }));
  const after = await stack.api.get(tagged({}));
  expect(after.spec).toEqual({ ...before.spec, additionalTags: { team: "red" } });
  expect(after.metadata.managedFields.map(({ manager }) => manager)).not.toContain("slipway");
  await until(() => stack.api.isReady(after));
  expect(await kubectl.run(["diff", "--server-side", "-f", "-"], tagged({ team: "red" }))).toBe("");
});

test("kube-apiserver accepts every CRD that Slipway serves", async () => {
  const { slipway, kube } = await start();
  const { items } = await slipway.get(DEFINITIONS);

  const refusals = [];
  for (const { apiVersion, kind, metadata, spec } of items) {
    const body = { apiVersion, kind, metadata: { name: metadata.name }, spec };
    const write = { method: "POST", type: "application/json", suffix: "?dryRun=All", body };
    const answer = await kube.send(DEFINITIONS, write);
    // The other tests have defined some of them, and a name is checked after the schema.
    if (![201, 409].includes(answer.code)) refusals.push(answer.body.message);
  }

  expect(refusals).toEqual([]);
  expect(items.length).toBeGreaterThan(30);
});
