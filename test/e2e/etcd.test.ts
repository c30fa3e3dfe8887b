import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { slipway } from "../cli/slipway.ts";
import { readiness } from "../shared/jobs/etcd/etcds.ts";
import { KubeCluster } from "../support/kube-cluster.ts";
import { workloadCluster } from "../support/kubeconfig.ts";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack, until } from "../support/local-stack.ts";

const NAMESPACE = "shoot--retail--shop";
const ACCESS = "examples/workload-cluster/etcd-reader.yaml";
const ETCDS = `/apis/druid.gardener.cloud/v1alpha1/namespaces/${NAMESPACE}/etcds`;
const seed = new KubeCluster();

beforeAll(async () => {
  await seed.start();
  const names = {
    group: "druid.gardener.cloud",
    version: "v1alpha1",
    kind: "Etcd",
    plural: "etcds",
  };
  await seed.defineKind("druid.gardener.cloud_etcds.yaml", names);
  await seed.request("POST", "/api/v1/namespaces", { metadata: { name: NAMESPACE } });
});
afterAll(() => seed.stop());

async function addEtcd(name: string, labels: object) {
  const spec = { replicas: 1, labels: {}, etcd: {}, backup: {} };
  const type = { apiVersion: "druid.gardener.cloud/v1alpha1", kind: "Etcd" };
  await seed.request("POST", ETCDS, { ...type, metadata: { name, labels }, spec });
}

/** As etcd-druid would. */
function report(name: string, status: object) {
  const body = { status: { observedGeneration: 1, ...status } };
  return seed.request("PATCH", `${ETCDS}/${name}/status`, body);
}

async function connectedStack() {
  await new Kubectl(seed).run(["apply", "-n", NAMESPACE, "-f", ACCESS]);
  const stack = await startLocalStack();
  await stack.api.apply(
    ...workloadCluster(await seed.kubeconfigOf(NAMESPACE, "slipway"), {}, "seed"),
  );
  const apply = (file: string) =>
    slipway(["apply", "-f", file, "--wait", "--kubeconfig", "kubeconfig"], { cwd: stack.dataDir });
  const applyWait = async (spec: object) => {
    const file = join(stack.dataDir, "wait.json");
    const target = { workloadClusterRef: { name: "seed" }, namespace: NAMESPACE };
    await writeFile(file, JSON.stringify(readiness({ ...target, interval: "1s", ...spec })));
    return apply(file);
  };
  return { ...stack, apply, applyWait };
}

test("the docs show the Role that these tests run under", async () => {
  const [, role] = (await readFile(ACCESS, "utf8")).split("---\n");

  expect(await readFile("docs/etcd.md", "utf8")).toContain(role);
});

test("the example follows two Etcd objects until they are ready", async () => {
  const stack = await connectedStack();
  const shop = readiness({}, "shop");
  const finds = (text: string) =>
    until(async () => (await stack.api.condition(shop))?.message?.includes(text));
  await addEtcd("etcd-main", { "gardener.cloud/role": "controlplane" });
  const applying = stack.apply(resolve("examples/etcd-readiness.yaml"));
  await finds("1 of 2 found");

  await addEtcd("etcd-events", { "garden.sapcloud.io/role": "controlplane" });
  const at = "2026-01-01T00:00:00Z";
  const rest = { reason: "Rolling", message: "1 of 3", lastTransitionTime: at, lastUpdateTime: at };
  await report("etcd-events", { ready: true });
  await report("etcd-main", {
    ready: true,
    conditions: [{ type: "AllMembersUpdated", status: "False", ...rest }],
  });
  await finds("Etcd etcd-main has AllMembersUpdated=False (1 of 3)");

  const args = ["wait", "--for=condition=Ready", "etcdreadiness/shop", "--timeout=2m"];
  const waiting = new Kubectl(stack).run(args);
  await report("etcd-main", { conditions: null });
  expect(await waiting).toContain("condition met");
  const { code, stdout, stderr } = await applying;
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("EtcdReadiness default/shop is ready.");
});

test("apply --wait fails with the findings", async () => {
  const { applyWait } = await connectedStack();
  const selector = { matchLabels: { role: "broken" } };
  await addEtcd("broken", selector.matchLabels);
  const failure = (text: RegExp) => ({ code: 1, stderr: expect.stringMatching(text) });

  expect(await applyWait({ selector, count: 1, timeout: "2s" })).toMatchObject(
    failure(/TimedOut: not ready after 2s: Etcd broken has no observedGeneration/),
  );
  const error = { code: "ERR_SYNC", description: "disk full", observedAt: "2026-01-01T00:00:00Z" };
  await report("broken", { lastErrors: [error] });
  expect(
    await applyWait({ selector, count: 1, timeout: "5m", severeThreshold: "2s" }),
  ).toMatchObject(failure(/EtcdError: Etcd broken reports an error: ERR_SYNC: disk full/));
  expect(await applyWait({ namespace: "default" })).toMatchObject(
    failure(/ListFailed: .*403.*cannot list resource "etcds"/),
  );
});
