import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { readKubeconfig } from "../../cli/client/kubeconfig.ts";
import type { ClusterReport } from "../../cli/import/report.ts";
import { RealSource } from "../cli/import/real-source.ts";
import { activeAtSource, clusterOf, type Held } from "../cli/import/source-controllers.ts";
import { slipway } from "../cli/slipway.ts";
import { capzAksCluster } from "../support/capz/aks/aks.ts";
import { capzClass } from "../support/capz/class/class.ts";
import { capzClassCluster } from "../support/capz/class/cluster.ts";
import { capzIdentity } from "../support/capz/identity.ts";
import { servedCloud } from "../support/capz/kubeadm/cloud.ts";
import { capzKubeadmCluster } from "../support/capz/kubeadm/cluster.ts";
import { KubeCluster } from "../support/kube-cluster.ts";
import { dataFolder, type AtEnd } from "../support/local-stack.ts";
import { serveMachines } from "../support/serve-machines.ts";
import { clientsFor } from "../support/stack-clients.ts";

const MOVED = ["aks", "classy", "plain"];

/** Some conditions list every kind, so they are not asked often. */
const until = (condition: () => Promise<boolean>) =>
  vi.waitUntil(condition, { timeout: 240_000, interval: 1000 });

/** Slipway over an Azure that CAPZ has filled, and the management cluster that did so. */
async function setUp(atEnd: AtEnd) {
  const cwd = dataFolder(atEnd);
  const kube = new KubeCluster();
  atEnd(() => kube.stop());
  const [{ api, endpoints }] = await Promise.all([
    serveMachines(cwd, 200, atEnd),
    kube.start({ controllers: true }),
  ]);
  const { addressMap } = await readKubeconfig(join(cwd, ".slipway/kubeconfig"));
  const cloud = servedCloud(endpoints, addressMap!);
  const identity = capzIdentity({ secretNamespace: "vault" });
  const from = capzClass({ identity });
  const fixtures = await Promise.all([
    capzKubeadmCluster(cloud, { name: "plain", identity }),
    capzClassCluster(cloud, { name: "classy", from }),
    capzAksCluster(cloud, { name: "aks", api: "aso" }),
    capzClassCluster(cloud, { name: "stays", from, workers: 0 }),
  ]);
  const source = new RealSource(kube);
  await source.fill([...from.objects, ...fixtures.flatMap(({ objects }) => objects)]);

  const run = async (...args: string[]) => {
    const command = ["import", "--from", join(kube.dataDir, "kubeconfig"), "-o", "json", ...args];
    const { code, stdout, stderr } = await source.during(slipway(command, { cwd }));
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout).clusters as ClusterReport[];
  };
  const { simulator } = clientsFor(endpoints);
  const [plain, classy, aks] = fixtures;
  const before = await source.objects();
  const mark = (await simulator.writes()).length;
  // AKS hands out a kubeconfig in answer to a POST.
  const writes = async () =>
    (await simulator.writes()).slice(mark).filter((each) => !each.startsWith("POST list"));
  const vms = async () => {
    const all = await simulator.resources();
    return all
      .filter(({ type }) => String(type).endsWith("/virtualMachines"))
      .map(({ name }) => name);
  };
  const isLeft = (object: Held) => !MOVED.includes(clusterOf(object, before)?.metadata.name);
  return { kube, api, source, plain, classy, aks, before, run, writes, vms, isLeft };
}

// The tests are the steps of one move, and each goes on from the last.
let scene: Awaited<ReturnType<typeof setUp>>;
const cleanUps: Parameters<AtEnd>[0][] = [];

beforeAll(async () => {
  scene = await setUp((cleanUp) => cleanUps.unshift(cleanUp));
}, 300_000);

afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

it("copies the clusters of a real kube-apiserver, and changes nothing there", async () => {
  const { source, before, run } = scene;
  const observed = await run();
  expect(observed.map(({ name, outcome }) => `${name} ${outcome}`)).toEqual(
    [...MOVED, "stays"].map((name) => `${name} observed`),
  );
  expect(
    observed.flatMap(({ plan }) => plan!.resources).filter(({ action }) => action !== "leave"),
  ).toEqual([]);
  expect(observed[2]!.notes.join()).toContain("Secret vault/cluster-identity-secret");
  expect(await source.objects()).toEqual(before);
});

it("takes them over with no write to Azure, and leaves one that shares their class", async () => {
  const { api, source, plain, classy, aks, before, run, writes, isLeft } = scene;
  expect(await run(...MOVED, "--take-over")).toMatchObject(
    MOVED.map(() => ({ outcome: "taken-over" })),
  );
  for (const { cluster } of [plain, classy, aks]) await until(() => api.isReady(cluster));
  expect(await writes()).toEqual([]);
  const after = await source.objects();
  expect(after.filter(isLeft)).toEqual(before.filter(isLeft));
  expect(MOVED.flatMap((name) => activeAtSource(after, name))).toEqual([]);
  expect(activeAtSource(after, "stays")).toEqual(activeAtSource(before, "stays"));
});

it("hands one back, and takes it over again", async () => {
  const { source, before, run, writes } = scene;
  // Nothing that Slipway did in adopting it may look like an edit.
  expect(await run("classy", "--undo")).toMatchObject([{ outcome: "handed-back" }]);
  expect(activeAtSource(await source.objects(), "classy")).toEqual(
    activeAtSource(before, "classy"),
  );
  await run("classy", "--take-over");
  expect(await writes()).toEqual([]);
});

it("scales each of them, and replaces no VM", async () => {
  const { api, plain, classy, aks, writes, vms } = scene;
  const vmsBefore = await vms();
  await api.patch(plain.deployment, { spec: { replicas: 2 } });
  await api.patch(aks.machinePools[0]!, { spec: { replicas: 3 } });
  const [workers] = (await api.get(classy.cluster)).spec.topology.workers.machineDeployments;
  const machineDeployments = [{ ...workers, replicas: 2 }];
  await api.patch(classy.cluster, { spec: { topology: { workers: { machineDeployments } } } });
  for (const { deployment } of [plain, classy]) {
    await until(async () => (await api.get(deployment)).status?.replicas === 2);
  }
  await until(async () => (await api.get(aks.machinePools[0]!)).status?.replicas === 3);
  // Each new VM has joined its cluster, with the imported authorities.
  await until(async () => {
    const { body } = await api.request("GET", "/apis/cluster.x-k8s.io/v1beta2/machines");
    const joined = body.items.filter(({ status }: Held) => status?.nodeRef);
    return joined.length === 6;
  });
  expect(await vms()).toHaveLength(vmsBefore.length + 2);
  expect((await writes()).filter((each) => each.startsWith("DELETE"))).toEqual([]);
});

it("lets one be retired at the source as docs/moving-in.md says", async () => {
  const { kube, api, source, plain, before, run, isLeft } = scene;
  const path = "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/clusters/plain";
  const isOfPlain = ({ metadata }: Held) => metadata.name.startsWith("plain");
  await kube.request("DELETE", `${path}?propagationPolicy=Foreground`);
  await until(async () =>
    (await source.objects()).some(
      (each) => each.kind === "Machine" && each.metadata.deletionTimestamp,
    ),
  );
  await run("plain", "--take-over");
  await until(async () => !(await source.objects()).some(isOfPlain));
  expect((await source.objects()).filter(isLeft).filter((each) => !isOfPlain(each))).toEqual(
    before.filter(isLeft).filter((each) => !isOfPlain(each)),
  );
  expect(await api.get(plain.cluster)).toBeDefined();
});
