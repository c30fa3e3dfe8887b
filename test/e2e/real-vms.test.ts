import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { whyNoUserNamespaces } from "../support/real-vms/cloud.ts";
import { diagnose } from "../support/real-vms/diagnostics.ts";
import { RealStack } from "../support/real-vms/real-stack.ts";

const CONTROL_PLANE = "cluster.x-k8s.io/control-plane";
const SOON = { timeout: 120_000, interval: 2_000 };

const manifest = (name: string) => resolve(`test/support/real-vms/manifests/${name}.yaml`);
const names = (objects) => objects.map(({ metadata }) => metadata.name).toSorted();
const ready = (object) => object.status?.conditions?.find(({ type }) => type === "Ready");
const isReady = (object) => ready(object)?.status === "True";

describe("a cluster of real VMs", { timeout: 20 * 60_000 }, () => {
  let stack: RealStack;
  let kubeconfig: string;
  let reasonToSkip = whyNoUserNamespaces();

  const kubectl = (...args: string[]) => stack.kubectl(kubeconfig, ...args);
  const inCluster = async (...args: string[]) =>
    JSON.parse(await kubectl("get", ...args, "--output=json")).items;
  const inSlipway = async (...args: string[]) =>
    JSON.parse(await stack.kubectl(join(stack.dataDir, "kubeconfig"), "get", ...args, "-ojson"))
      .items;
  const cluster = async () => (await inSlipway("clusters"))[0];
  const controlPlane = async () => names(await inSlipway("machines", "-l", CONTROL_PLANE));
  const vmNames = () => [...stack.vms.keys()].toSorted();

  async function etcdctl(node: string, ...args: string[]) {
    const pki = "/etc/kubernetes/pki/etcd";
    const tls = [`--cacert=${pki}/ca.crt`, `--cert=${pki}/peer.crt`, `--key=${pki}/peer.key`];
    const pod = ["--namespace=kube-system", `etcd-${node}`];
    const output = await kubectl("exec", ...pod, "--", "etcdctl", ...tls, ...args);
    return output
      .trim()
      .split("\n")
      .map((line) => line.split(", "));
  }

  async function expectEtcdMembers(nodes: string[]) {
    const rows = await etcdctl(nodes[0]!, "member", "list");
    const members = rows.map(([, state, name, , , isLearner]) => `${name} ${state} ${isLearner}`);
    expect(members.toSorted()).toEqual(nodes.map((node) => `${node} started false`));
  }

  async function etcdLeader(nodes: string[]) {
    for (const node of nodes) {
      const [[, , , , isLeader] = []] = await etcdctl(node, "endpoint", "status");
      if (isLeader === "true") return node;
    }
    return undefined;
  }

  beforeAll(async () => {
    if (reasonToSkip) return;
    stack = await RealStack.start();
    kubeconfig = join(stack.folder, "real.kubeconfig");
  });

  afterAll(() => stack?.stop());

  // Each test goes on from where the last one ended.
  beforeEach(({ skip, onTestFailed }) => {
    if (reasonToSkip) skip(reasonToSkip);
    onTestFailed(async () => {
      reasonToSkip = "an earlier step failed";
      console.error(await diagnose(stack, kubeconfig));
    });
  });

  test("every machine joins without add-ons, and the Cluster says what is lacking", async () => {
    await stack.slipway("apply", "--wait", "-f", manifest("cluster"));

    const machines = await inSlipway("machines");
    expect(machines).toHaveLength(4);
    expect(machines.map(({ status }) => status.nodeRef?.name).toSorted()).toEqual(vmNames());
    expect(ready(await cluster())).toMatchObject({
      reason: "AddonsMissing",
      message: expect.stringContaining("lack the Azure cloud provider"),
    });
  });

  test("kubectl lists the Nodes with the kubeconfig that Slipway prints", async () => {
    writeFileSync(kubeconfig, await stack.slipway("get", "kubeconfig", "real"));

    const nodes = await inCluster("nodes");
    expect(names(nodes)).toEqual(vmNames());
    for (const node of nodes) {
      expect(isReady(node)).toBe(false);
      expect(node.spec.providerID).toBeUndefined();
      expect(node.status.nodeInfo.kubeletVersion).toBe(stack.version);
    }
  });

  test("Helm installs a chart on those Nodes, and the Cluster becomes Ready", async () => {
    await stack.slipway("apply", "-f", manifest("addon"));
    await stack.until("the Cluster is Ready", async () => isReady(await cluster()));

    const nodes = await inCluster("nodes");
    const providerIds = (objects) => objects.map(({ spec }) => spec.providerID).toSorted();
    expect(nodes.map(isReady)).toEqual([true, true, true, true]);
    expect(providerIds(await inSlipway("machines"))).toEqual(providerIds(nodes));
    const releases = await inCluster("secrets", "--namespace=agents", "-l", "status=deployed");
    expect(names(releases)).toEqual(["sh.helm.release.v1.node-agent.v1"]);
    await expectEtcdMembers(await controlPlane());
  });

  test("the Helm Job's rights over the cluster end with it", async () => {
    const kinds = "jobs,secrets,serviceaccounts,clusterrolebindings";
    const left = async () =>
      names(await inCluster(kinds, "--namespace=kube-system")).filter((name) => /helm/.test(name));

    await expect.poll(left, SOON).toEqual([]);
  });

  test("a pod runs on the worker, and reads what the bootstrap commands wrote", async () => {
    await kubectl("apply", "-f", manifest("pod"));
    const pod = await stack.until("the pod has run", async () =>
      (await inCluster("pods")).find(({ status }) => status.phase === "Succeeded"),
    );

    expect(pod.spec.nodeName).toMatch(/^real-workers-/);
    expect(pod.status.podIP).toMatch(/^192\.168\./);
    expect(await kubectl("logs", "greeter")).toBe(`before: #1\nafter, on ${pod.spec.nodeName}\n`);
  });

  test("the Machine of etcd's leader is deleted and replaced, member and all", async () => {
    const before = await controlPlane();
    const leader = await stack.until("etcd has a leader", () => etcdLeader(before));

    await stack.slipway("delete", "machine", leader);
    await stack.until("another Machine has taken its place", async () => {
      const machines = await inSlipway("machines");
      const isReplaced = machines.length === 4 && !names(machines).includes(leader);
      return isReplaced && machines.every(isReady) && isReady(await cluster());
    });

    const after = await controlPlane();
    expect(after.filter((name) => before.includes(name))).toHaveLength(2);
    await expectEtcdMembers(after);
    expect(vmNames()).toHaveLength(4);
    expect(names(await inCluster("nodes"))).toEqual(vmNames());
  });

  test("deleting the Cluster leaves no VM, process or Azure resource", async () => {
    const vmProcesses = async () =>
      (await stack.cloud.processes()).filter((name) =>
        /^(kube-|kubelet|etcd|containerd|sleep)/.test(name),
      );
    expect(await vmProcesses()).toContain("kubelet");

    await stack.slipway("delete", "cluster", "real", "--wait");

    expect(await cluster()).toBeUndefined();
    expect(vmNames()).toEqual([]);
    await expect.poll(vmProcesses, SOON).toEqual([]);
    expect(await stack.azureResources()).toEqual([]);
    const made = "machines,azuremachines,kubeadmconfigs,helmreleaseproxies,secrets";
    await expect.poll(async () => names(await inSlipway(made)), SOON).toEqual([]);
  });

  test("Slipway's log has no key or join token", () => {
    const log = readFileSync(join(stack.dataDir, "slipway.log"), "utf8");

    expect(log).toContain("KubeadmConfig");
    expect(log).not.toMatch(/PRIVATE KEY|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/);
  });
});
