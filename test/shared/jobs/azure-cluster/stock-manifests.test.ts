import { describe, expect, it, type TestContext } from "vitest";
import { readManifests } from "../../../../cli/manifests/read.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { networkId } from "../../../support/manifests.ts";
import { referenceData } from "../../../support/reference-data.ts";
import { World } from "../../../support/world.ts";
import {
  addGroup,
  applied,
  demo,
  location,
  reconciled,
  shapeOf,
} from "../../azure/reconcile/scenes.ts";

async function template(context: TestContext, name: string) {
  const path = (file: string) => referenceData(context, "manifests", "clusters", file);
  const { entries, problems } = await readManifests({
    files: [path(`capz-${name}.yaml`)],
    envFiles: [path("example.env")],
    environment: {},
  });
  expect(problems).toEqual([]);
  return entries.map(({ value }) => value as Manifest);
}

async function liveAndDie(world: World, manifests: Manifest[]) {
  const before = shapeOf(world);
  await applied(world, ...manifests);
  const ready = await world.api.condition(demo);
  const inSync = await world.api.condition(demo, "InSync");
  const laterWrites = [...(await reconciled(world)), ...(await applied(world, ...manifests))];

  await world.api.delete(manifests.find(({ kind }) => kind === "Cluster")!);
  await world.settle();
  expect(shapeOf(world)).toEqual(before);
  return { ready: ready?.status, inSync, laterWrites, remains: await world.api.get(demo) };
}

const CLEAN = { ready: "True", inSync: undefined, laterWrites: [], remains: undefined };

describe("CAPZ's own template, unedited, is built, rests, and goes:", () => {
  it.for(["default", "custom-vnet", "ipv6", "dual-stack", "private", "bastion"])(
    "%s",
    async (name, context) => {
      const manifests = await template(context, name);

      expect(await liveAndDie(new World(), manifests)).toEqual(CLEAN);
    },
  );

  it("custom-vnet, with its VNet there beforehand", async (context) => {
    const manifests = await template(context, "custom-vnet");
    const world = new World();
    await addGroup(world, "shared-network");
    const subnets = [
      { name: "shared-vnet-controlplane-subnet", properties: { addressPrefix: "10.0.0.0/24" } },
      { name: "shared-vnet-node-subnet", properties: { addressPrefix: "10.0.1.0/24" } },
    ];
    await world.portal.put(networkId("shared-network", "virtualNetworks/shared-vnet"), {
      location,
      properties: { addressSpace: { addressPrefixes: ["10.0.0.0/16"] }, subnets },
    });

    expect(await liveAndDie(world, manifests)).toEqual(CLEAN);
  });
});
