import { expect, test } from "vitest";
import type { Manifest } from "../../shared/model/object.ts";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { wholeCluster } from "../support/machines.ts";
import { azureCluster, identity, secret } from "../support/manifests.ts";

const STDIN = ["-f", "-"];
const APPLY = ["apply", ...STDIN];

const workers = {
  apiVersion: "cluster.x-k8s.io/v1beta1",
  kind: "MachineDeployment",
  metadata: { name: "workers" },
  spec: { clusterName: "demo", replicas: 1 },
};

const core = (kind: string, name: string, metadata: object = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, ...metadata },
});
const base64 = (text: string) => Buffer.from(text).toString("base64");
const failure = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

async function start() {
  const stack = await startLocalStack();
  return { ...stack, kubectl: new Kubectl(stack) };
}

test("a network is applied, compared, edited and deleted", async () => {
  const { kubectl, api, simulator } = await start();
  const subnets = [
    { name: "control-plane", role: "control-plane" },
    { name: "nodes", role: "node" },
  ];
  const demo = azureCluster("demo", { networkSpec: { subnets } });
  const list = { apiVersion: "v1", kind: "List", items: [identity(), demo] };

  expect(await kubectl.run([...APPLY, "--dry-run=server"], list)).toContain("server dry run");
  expect(await api.get(demo)).toBeUndefined();
  await kubectl.run(APPLY, list);
  await until(() => api.isReady(demo));

  const { metadata, spec } = await api.get(demo);
  expect(spec.networkSpec.subnets[0].id).toBeDefined();
  expect(await kubectl.run(["diff", ...STDIN], identity(), demo)).toBe("");
  await kubectl.run(APPLY, identity(), demo);
  expect((await api.get(demo)).metadata).toEqual(metadata);

  const tagged = { ...demo, spec: { ...demo.spec, additionalTags: { team: "blue" } } };
  expect((await kubectl.attempt(["diff", ...STDIN], tagged)).stdout).toMatch(/^\+ +team: blue$/m);
  await kubectl.run(APPLY, tagged);
  expect((await api.get(demo)).metadata.generation).toBe(2);

  const misspelt = azureCluster("other", { locaton: "eastus" });
  expect(await kubectl.attempt(APPLY, misspelt)).toMatchObject(failure("spec.locaton"));

  await kubectl.run(["delete", ...STDIN], demo);
  expect(await simulator.resources()).toEqual([]);
});

test("an object is created, replaced, patched, scaled and reported on", async () => {
  const { kubectl, api } = await start();
  const onWorkers = (verb: string, ...args: string[]) => [verb, "md", "workers", ...args];
  const replicas = async () => (await api.get(workers)).spec.replicas;

  await kubectl.run(["create", ...STDIN], workers);
  const unnamed = { ...workers, metadata: { generateName: "pool-" } };
  expect(await kubectl.run(["create", ...STDIN], unnamed)).toMatch(/pool-\w{5} created/);

  const read = await api.get(workers);
  await kubectl.run(["replace", ...STDIN], { ...workers, spec: { replicas: 2 } });
  expect((await api.get(workers)).spec).toEqual({ replicas: 2 });
  expect(await kubectl.attempt(["replace", ...STDIN], read)).toMatchObject(failure("(Conflict)"));

  const toThree = '{"spec": {"replicas": 3}}';
  const strategic = await kubectl.attempt(onWorkers("patch", "-p", toThree));
  expect(strategic).toMatchObject(failure("--type=merge"));
  await kubectl.run(onWorkers("patch", "--type=merge", "-p", toThree));
  expect(await replicas()).toBe(3);
  const toFour = '[{"op": "replace", "path": "/spec/replicas", "value": 4}]';
  await kubectl.run(onWorkers("patch", "--type=json", "-p", toFour));
  expect(await replicas()).toBe(4);
  const stale = '[{"op": "test", "path": "/spec/replicas", "value": 1}]';
  const refused = await kubectl.attempt(onWorkers("patch", "--type=json", "-p", stale));
  expect(refused).toMatchObject(failure("found another value"));

  await kubectl.run(onWorkers("scale", "--replicas=5"));
  await kubectl.run(onWorkers("scale", "--current-replicas=5", "--replicas=0"));
  await kubectl.run(onWorkers("annotate", "note=hello"));
  await kubectl.run(onWorkers("label", "tier=gold"));
  const report = '{"status": {"replicas": 7}}';
  await kubectl.run(onWorkers("patch", "--subresource=status", "--type=merge", "-p", report));
  expect(await api.get(workers)).toMatchObject({
    metadata: { generation: 6, annotations: { note: "hello" }, labels: { tier: "gold" } },
    spec: { replicas: 0 },
    status: { replicas: 7 },
  });
});

test("the core kinds are created from flags, and a Namespace goes only once it is empty", async () => {
  const { kubectl, api } = await start();
  const inTeam = (command: string) => kubectl.run([...command.split(" "), "-n", "team"]);
  await kubectl.run(["create", "namespace", "team"]);
  await inTeam("create secret generic login --from-literal=password=hünter2");
  await inTeam("create configmap settings --from-literal=mode=fast --from-literal=empty=");

  const login = await api.get(core("Secret", "login", { namespace: "team" }));
  expect(login).toMatchObject({ type: "Opaque", data: { password: base64("hünter2") } });
  const settings = await api.get(core("ConfigMap", "settings", { namespace: "team" }));
  expect(settings.data).toEqual({ mode: "fast", empty: "" });

  const removal = ["delete", "namespace", "team"];
  expect(await kubectl.attempt(removal)).toMatchObject(failure("Secret login, ConfigMap settings"));
  await inTeam("delete secret,configmap --all");
  await kubectl.run(removal);
  expect(await api.get(core("Namespace", "team"))).toBeUndefined();
});

test.each(["Secret", "ConfigMap", "Namespace"])(
  "applying a %s again removes what the file has lost, and keeps what others added",
  async (kind) => {
    const { kubectl, api } = await start();
    const first = core(kind, "demo", { labels: { a: "1", b: "2" }, finalizers: ["x.io/a"] });
    const second = core(kind, "demo", { labels: { b: "3" }, finalizers: ["x.io/b"] });
    await kubectl.run(APPLY, first);
    await api.patch(first, { metadata: { finalizers: ["x.io/a", "x.io/theirs"] } });

    await kubectl.run(APPLY, second);
    const { metadata } = await api.get(first);
    expect(metadata.labels).toEqual({ b: "3" });
    expect(metadata.finalizers).toEqual(["x.io/b", "x.io/theirs"]);
    await kubectl.run(APPLY, second);
    expect((await api.get(first)).metadata).toEqual(metadata);
  },
);

test("kubectl and slipway take turns on a Secret", async () => {
  const { kubectl, api } = await start();
  const holding = (data: object) => ({ ...core("Secret", "credentials"), data });
  const [one, two] = [base64("one"), base64("two")];
  const live = () => api.get(holding({}));

  await kubectl.run(APPLY, holding({ a: one, b: one }));
  await api.apply(holding({ b: two, c: two }));
  expect((await live()).data).toEqual({ b: two, c: two });
  expect(JSON.stringify((await live()).metadata)).not.toMatch(new RegExp(`${one}|${two}`));

  expect(await kubectl.run(["diff", ...STDIN], holding({ b: two, c: two }))).toBe("");
  await kubectl.run(APPLY, holding({ c: one }));
  expect((await live()).data).toEqual({ c: one });

  await api.apply(secret("hunter2"));
  const { generation } = (await live()).metadata;
  await kubectl.run(APPLY, secret("hunter2"));
  expect((await live()).data).toEqual({ clientSecret: base64("hunter2") });
  expect((await live()).metadata.generation).toBe(generation);
});

test("deleting an owner deletes what names it, and orphaning is refused with advice", async () => {
  const { kubectl, api } = await start();
  await kubectl.run(APPLY, workers);
  const { apiVersion, kind, metadata } = await api.get(workers);
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  const owned = core("ConfigMap", "owned", { ownerReferences });
  await kubectl.run(APPLY, owned);

  const removal = ["delete", "md", "workers"];
  const orphaning = await kubectl.attempt([...removal, "--cascade=orphan"]);
  expect(orphaning).toMatchObject(failure("removing the reference"));
  await kubectl.run([...removal, "--dry-run=server"]);
  expect(await api.get(workers)).toBeDefined();
  await kubectl.run([...removal, "--now"]);
  await until(async () => (await api.get(owned)) === undefined);
});

test("machines are scaled, except where an owner would set the number back", async () => {
  const { kubectl, api } = await start();
  const { cluster, controlPlane, deployment } = wholeCluster();
  const given = (object: Manifest, metadata: object) => ({
    ...object,
    metadata: { ...object.metadata, ...metadata },
  });
  const set = { ...deployment, kind: "MachineSet", metadata: { name: "pool" } };
  const { apiVersion, kind, metadata } = deployment;
  const paused = { ...cluster, spec: { ...cluster.spec, paused: true } };
  await api.apply(given(paused, { annotations: { "slipway.dev/machines": "true" } }));
  await api.apply(controlPlane, deployment, set);

  await kubectl.run(["scale", "kcp/demo-control-plane", "md/demo-md-0", "ms/pool", "--replicas=3"]);
  for (const each of [controlPlane, deployment, set])
    expect((await api.get(each)).spec.replicas).toBe(3);
  const even = await kubectl.attempt(["scale", "kcp/demo-control-plane", "--replicas=2"]);
  expect(even).toMatchObject(failure("spec.replicas"));

  const { uid } = (await api.get(deployment)).metadata;
  await api.apply(
    given(set, {
      name: "owned",
      annotations: { "machines.slipway.dev/given-replicas": "1" },
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid, controller: true }],
    }),
  );
  const owned = await kubectl.attempt(["scale", "ms/owned", "--replicas=0"]);
  expect(owned).toMatchObject(failure("comes from MachineDeployment demo-md-0"));
});
