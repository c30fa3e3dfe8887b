import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../../support/machines.ts";
import { referenceData } from "../../../support/reference-data.ts";
import { releasesIn } from "./bare-cluster.ts";

test("CAPZ's own add-ons make a new cluster's Nodes Ready, and go with the Cluster", async (context) => {
  const addons = ["calico", "cloud-provider"].map((name) => {
    const file = referenceData(context, "manifests", "clusters", `capz-addon-${name}.yaml`);
    return parse(readFileSync(file, "utf8").replace("${CALICO_VERSION}", "v3.30.3"));
  });
  const world = await worldWithMachines();
  const manifests = wholeCluster({ labels: { cni: "calico", "cloud-provider": "azure" } });

  await world.api.apply(...manifests, ...addons);
  await world.until(() => world.api.isReady(manifests.cluster));

  const { spec } = await world.api.get(manifests.cluster);
  const releases = await releasesIn(world);
  expect(Object.assign({}, ...releases.map((release) => parse(release.spec.values)))).toMatchObject(
    {
      installation: { calicoNetwork: { ipPools: [{ cidr: "192.168.0.0/16" }] } },
      kubernetesServiceEndpoint: { host: spec.controlPlaneEndpoint.host, port: "6443" },
      cloudControllerManager: { clusterCIDR: "192.168.0.0/16" },
    },
  );
  expect(releases.map(({ status }) => status.revision)).toEqual([1, 1]);
  expect(
    workloadCluster(world)
      .nodes()
      .map((node) => node.spec.providerID),
  ).toEqual([expect.stringContaining("azure://"), expect.stringContaining("azure://")]);

  await world.api.delete(manifests.cluster);
  await world.until(async () => !(await world.api.get(manifests.cluster)));
  await world.settle();
  expect(await releasesIn(world)).toEqual([]);
});
