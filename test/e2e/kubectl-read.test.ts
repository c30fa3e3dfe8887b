import { expect, it } from "vitest";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, cluster, identity, secret } from "../support/manifests.ts";

async function start() {
  const stack = await startLocalStack();
  const kubectl = new Kubectl(stack);
  const run = (command: string) => kubectl.run(command.split(" "));
  const attempt = (command: string) => kubectl.attempt(command.split(" "));
  return { ...stack, run, attempt };
}

function configMap(name: string, namespace = "default", labels = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace, labels } };
}

const cells = (output: string) =>
  output
    .trim()
    .split("\n")
    .map((line) => line.split(/ {2,}/));

it("kubectl learns the version, the kinds and their fields", async () => {
  const { run, attempt } = await start();

  const version = await attempt("version");
  expect(version).toMatchObject({ code: 0, stderr: "" });
  expect(version.stdout).toContain("Server Version: v1.34.0+slipway");
  const resources = await run("api-resources");
  expect(resources).toMatch(/^clusters +cl +cluster.x-k8s.io\/v1beta1 +true +Cluster$/m);
  expect(resources).toMatch(/^events +ev +v1 +true +Event$/m);
  expect(await run("explain azureclusteridentity.spec")).toMatch(
    /tenantID\s+<string> -required-\s+The Microsoft Entra tenant/,
  );
  expect(await run("explain azurecluster --recursive")).toMatch(/cidrBlocks\s+<\[\]string>/);
  expect(await run("explain azurecluster.status.conditions")).toContain("observedGeneration");
  expect(await run("explain secret.metadata.labels")).toContain("<map[string]string>");
});

it("kubectl get selects, sorts and pages", async () => {
  const { api, run, attempt } = await start();
  await api.apply(
    configMap("a", "default", { env: "prod" }),
    configMap("b", "default", { env: "dev" }),
    configMap("c", "team"),
    configMap("d", "team", { env: "prod" }),
    secret("hunter2"),
    cluster(),
  );
  const column = async (command: string, index = 0) =>
    cells(await run(`${command} --no-headers`)).map((row) => row[index]);

  expect(await column("get cm")).toEqual(["a", "b"]);
  expect(await column("get cm -A")).toEqual(["default", "default", "team", "team"]);
  expect(await column("get cm -A -l env=prod --chunk-size=1", 1)).toEqual(["a", "d"]);
  expect(await column("get cm -A -l !env", 1)).toEqual(["c"]);
  expect(await column("get cm --field-selector metadata.name!=a")).toEqual(["b"]);
  expect(await column("get cm --sort-by .metadata.labels.env")).toEqual(["b", "a"]);
  expect(await run("get secrets")).toMatch(/NAME +TYPE +DATA +AGE\ncredentials +Opaque +1 +\d+s/);
  await until(() => api.condition(cluster(), "Ready"));
  expect(await run("get cl,secrets")).toMatch(
    /cluster.cluster.x-k8s.io\/demo +Provisioning +False +NotFound +AzureCluster\/demo +false/,
  );
  expect(await attempt("get cm --field-selector data.a=b")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("use metadata.name or metadata.namespace"),
  });

  expect(await column("get cm a -w")).toEqual(["a"]);
  expect(await column("get cm -w")).toEqual(["a", "b", "a", "b"]);
});

it("kubectl follows a cluster from creation to deletion", async () => {
  const { api, run } = await start();
  await api.apply(identity(), azureCluster());

  await run("wait --for=condition=Ready azurecluster/demo --timeout=120s");
  expect(await api.isReady(azureCluster())).toBe(true);
  expect(cells(await run("get azureclusters"))).toEqual([
    ["NAME", "READY", "REASON", "LOCATION", "RESOURCE GROUP", "AGE"],
    ["demo", "True", expect.any(String), "westeurope", "demo", expect.stringMatching(/^\d+[sm]$/)],
  ]);
  expect(await run("describe azurecluster demo")).toMatch(
    /Events:[^]*Normal +Created .* slipway .*demo-vnet/,
  );
  expect(await run("get events --chunk-size=3")).toMatch(
    /Normal +Created +azurecluster\/demo .*demo-vnet/,
  );
  expect(await run("events --for azurecluster/demo")).toContain("demo-vnet");
  expect(await run("describe azureclusteridentity identity")).toMatch(/Events: +<none>/);

  await run("delete azurecluster demo --timeout=120s");
  expect(await api.get(azureCluster())).toBeUndefined();
});

it("kubectl wait takes neither another object's Ready nor an earlier generation's", async () => {
  const { api, simulator, attempt } = await start();
  await api.apply(identity(), azureCluster(), azureCluster("waiting", {}, { annotations: {} }));
  await until(() => api.isReady(azureCluster()));
  await simulator.addFault({
    kind: "error",
    method: "PUT",
    times: "always",
    status: 503,
    code: "ServiceUnavailable",
  });
  await api.patch(azureCluster(), { spec: { additionalTags: { team: "a" } } });

  const waits = ["waiting", "demo"].map((name) =>
    attempt(`wait --for=condition=Ready azurecluster/${name} --timeout=3s`),
  );
  const timedOut = { code: 1, stderr: expect.stringContaining("timed out") };
  expect(await Promise.all(waits)).toMatchObject([timedOut, timedOut]);
});

it("kubectl delete returns when its object goes, though another takes the name at once", async () => {
  const { api, attempt } = await start();
  const held = configMap("held");
  await api.apply({ ...held, metadata: { ...held.metadata, finalizers: ["example.com/hold"] } });

  const deleting = attempt("delete cm held --timeout=60s");
  await until(async () => (await api.get(held)).metadata.deletionTimestamp);
  // This outlasts a whole watch, so the delete is past its first list by the time that it fails.
  expect((await attempt("wait --for=delete cm/held --timeout=3s")).stderr).toContain("timed out");
  await api.patch(held, { metadata: { finalizers: null } });
  await api.apply(held);

  expect(await deleting).toMatchObject({ code: 0, stderr: "" });
});
