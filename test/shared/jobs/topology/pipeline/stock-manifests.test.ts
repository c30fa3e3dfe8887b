import { describe, expect, it, type TestContext } from "vitest";
import { readManifests } from "../../../../../cli/manifests/read.ts";
import { referenceData } from "../../../../support/reference-data.ts";
import { World } from "../../../../support/world.ts";
import { applied, named, reconciledCondition } from "./scenes.ts";

async function pair(context: TestContext, name: string) {
  const path = (file: string) => referenceData(context, "manifests", "clusters", file);
  const { entries, problems } = await readManifests({
    files: [path(`${name}-topology.yaml`), path(`${name}-clusterclass.yaml`)],
    envFiles: [path("example.env")],
    environment: {},
  });
  expect(problems).toEqual([]);
  const manifests = entries.map(({ value }) => value);
  const world = await applied(new World(), ...manifests);
  expect(await world.api.condition(manifests[0], "MachineFieldsValid")).toBeUndefined();
  return { cluster: manifests[0], manifests, world };
}

describe("an upstream class and topology, unedited,", () => {
  it.for(["capz", "capz-ci"])(
    "%s: reaches a ready network, rests, and goes",
    async (name, context) => {
      const { world, cluster, manifests } = await pair(context, name);
      expect(await reconciledCondition(world, cluster)).toMatchObject({ status: "True" });
      expect(await world.api.isReady(named("AzureCluster"))).toBe(true);

      const before = await world.api.get(named("AzureCluster"));
      await applied(world, ...manifests);
      await world.api.reconcile(cluster);
      await world.settle();
      expect(await world.api.get(named("AzureCluster"))).toEqual(before);

      await world.api.delete(cluster);
      await world.settle();
      expect(await world.api.get(cluster)).toBeUndefined();
      expect(world.portal.names()).toEqual([]);
    },
  );

  it.for(["capi-v1beta1", "capi-v1beta2"])(
    "%s: gets its objects, and waits for its provider",
    async (name, context) => {
      const { world, cluster } = await pair(context, name);

      expect(await reconciledCondition(world, cluster)).toMatchObject({
        status: "True",
      });
      expect(await world.api.get(named("KubeadmControlPlane"))).toBeDefined();
      expect(await world.api.get(named("MachineDeployment", "demo-md-0"))).toBeDefined();
      expect(await world.api.condition(cluster, "InfrastructureReady")).toMatchObject({
        reason: "WaitingForProvider",
      });
    },
  );
});
