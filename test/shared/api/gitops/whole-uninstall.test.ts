import { expect, it } from "vitest";
import { pathOf } from "../../../support/api-client.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../../support/machines.ts";
import { groupId, identity, secret } from "../../../support/manifests.ts";

const POLICY = "slipway.dev/deletion-policy";

it("deleting in Helm's order keeps a protected cluster whole, and otherwise leaves nothing", async () => {
  const world = await worldWithMachines();
  const { api } = world;
  const principal = identity(
    { type: "ServicePrincipal", clientSecret: { name: "credentials" } },
    "principal",
  );
  const demo = wholeCluster({ network: { identityRef: { name: "principal" } } });
  // Helm deletes the kinds that it knows first, and then the others by the names of their kinds.
  const release = [
    secret("a-password"),
    ...[principal, ...demo].toSorted((a, b) => a.kind.localeCompare(b.kind)),
  ];
  const uninstall = async () => {
    const refused = [];
    for (const each of release) {
      const { status } = await api.request("DELETE", pathOf(each), {
        propagationPolicy: "Background",
      });
      if (status !== 200) refused.push(each);
      await world.pass(1000);
    }
    return refused;
  };
  const nodes = () => workloadCluster(world).nodes().length;
  await api.apply(...release);
  await world.until(() => nodes() === 2);

  await api.annotate(demo.cluster, { [POLICY]: "protect" });
  expect(new Set(await uninstall())).toEqual(new Set(release));
  await expect(api.delete(demo.deployment)).rejects.toThrow(
    "is part of Cluster default/demo, which is protected",
  );
  await api.patch(demo.deployment, { spec: { replicas: 2 } });
  await world.until(() => nodes() === 3);

  const dryRun = async (each) => (await api.request("DELETE", `${pathOf(each)}?dryRun=All`)).status;
  const authority = { apiVersion: "v1", kind: "Secret", metadata: { name: "demo-ca" } };
  const healthCheck = {
    apiVersion: "cluster.x-k8s.io/v1beta1",
    kind: "MachineHealthCheck",
    metadata: { name: "all" },
    spec: { clusterName: "demo", selector: { matchLabels: { pool: "none" } } },
  };
  await api.apply(healthCheck);
  expect([await dryRun(authority), await dryRun(healthCheck)]).toEqual([409, 409]);
  const spare = { ...demo.workerTemplate, metadata: { name: "spare" } };
  await api.apply(spare);
  await api.annotate(demo.deployment, { [POLICY]: "delete" });
  expect([await dryRun(spare), await dryRun(demo.deployment)]).toEqual([200, 200]);

  await api.annotate(demo.cluster, { [POLICY]: null });
  expect(await uninstall()).toEqual([]);
  await world.until(async () =>
    (await Promise.all(release.map((each) => api.get(each)))).every((each) => !each),
  );
  expect(world.azure.resources().filter(({ id }) => id.startsWith(groupId("demo")))).toEqual([]);
  await world.settle();
  expect((await api.request("GET", "/api/v1/secrets")).body.items).toEqual([]);
});
