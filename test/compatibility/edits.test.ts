import { readFileSync } from "node:fs";
import { beforeEach, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { made, named } from "../shared/jobs/topology/pipeline/scenes.ts";
import { pathOf } from "../support/api-client.ts";
import { everyObject, network, RELEASE_1 } from "./fixture.ts";
import { Upgrade } from "./upgrade.ts";

const STANDALONE = "slipway.dev/standalone";

let upgrade: Upgrade;

beforeEach(async () => {
  upgrade = await Upgrade.ofDataFolder(RELEASE_1);
  await upgrade.world.pass(9 * MINUTE);
});

const uidsOf = (objects) => objects.map(({ metadata }) => metadata.uid).sort();

it("takes a label on every object, and the old manifests again, with no write", async () => {
  const { world, workload } = upgrade;
  const objects = await everyObject(world.api);
  const manifests = ["networks", "clusters"]
    .flatMap((name) =>
      parseAllDocuments(readFileSync(`test/compatibility/recording/${name}.yaml`, "utf8")),
    )
    .map((document) => document.toJS())
    .filter(({ metadata }) => !["half-deleted", "group-deleting"].includes(metadata.name));
  for (const { kind, metadata } of manifests) {
    // As `slipway apply` marks an AzureCluster that comes with no Cluster.
    const standalone = upgrade.recorded(kind, metadata.name).metadata.annotations?.[STANDALONE];
    if (standalone) metadata.annotations = { [STANDALONE]: standalone };
  }
  workload.writes.length = 0;

  const writes = await upgrade.writesAfter(async () => {
    for (const object of objects) {
      const labelled = await world.api.patch(object, { metadata: { labels: { edited: "yes" } } });
      expect(labelled.metadata.generation, pathOf(object)).toBe(object.metadata.generation);
    }
    await world.api.apply(...manifests);
  });

  expect(writes).toEqual([]);
  expect(workload.writes).toEqual([]);
  expect(uidsOf(await everyObject(world.api))).toEqual(uidsOf(objects));
});

it("acts on edits to networks, clusters and the release, and on no more than was edited", async () => {
  const { world, workload } = upgrade;
  const { api } = world;
  const rendered = await made(world);
  const [staging, shop] = [
    upgrade.recorded("Cluster", "staging"),
    upgrade.recorded("Rollout", "shop"),
  ];
  const infra = upgrade.recorded("Infrastructure", "infra");
  const zone = { name: 2, cidr: "10.250.32.0/19", serviceEndpoints: ["Microsoft.Storage"] };
  const zones = infra.spec.providerConfig.networks.zones.with(1, zone);

  const writes = await upgrade.writesAfter(async () => {
    const vnet = { cidrBlocks: ["10.0.0.0/8", "192.168.0.0/24"] };
    await api.patch(network("finished"), { spec: { networkSpec: { vnet } } });
    await api.patch(infra, { spec: { providerConfig: { networks: { zones } } } });
    await api.annotate(infra, { "gardener.cloud/operation": "reconcile" });
    await api.patch(staging, { spec: { topology: { controlPlane: { replicas: 3 } } } });
    await api.patch(upgrade.recorded("MachineDeployment", "classless"), { spec: { replicas: 4 } });
    await api.request("POST", `${pathOf(shop)}/promote`, { revision: 2, step: 3 });
  });

  expect(writes.sort()).toEqual(["PUT finished-vnet", "PUT shoot--a--b-nodes-z2"]);
  expect((await api.get(named("KubeadmControlPlane", "staging"))).spec.replicas).toBe(3);
  expect(uidsOf(await made(world))).toEqual(uidsOf(rendered));
  expect((await api.get(shop)).status.phase).toBe("Healthy");
  expect(workload.pods).toEqual({ v2: 5 });
  expect(workload.violations).toEqual([]);
});

it("lets a misspelt machine template be corrected, and passes that on to its clusters", async () => {
  const { world } = upgrade;
  const spec = { vmSzie: null, osDisk: { diskSizeGB: 64 } };
  const template = upgrade.recorded("AzureMachineTemplate", "misspelt");

  const writes = await upgrade.writesAfter(() =>
    world.api.patch(template, { spec: { template: { spec } } }),
  );

  expect(writes).toEqual([]);
  const { spec: deployment } = await world.api.get(named("MachineDeployment", "staging-general"));
  const copy = named("AzureMachineTemplate", deployment.template.spec.infrastructureRef.name);
  const machine = (await world.api.get(copy)).spec.template.spec;
  expect(machine.osDisk.diskSizeGB).toBe(64);
  expect(machine).not.toHaveProperty("vmSzie");
});

it("deletes all that the release made in Azure, and nothing of anyone else's", async () => {
  const { world, recording } = upgrade;
  for (const kind of ["Cluster", "AzureCluster", "Infrastructure"]) {
    for (const object of recording.objects.filter((each) => each.kind === kind)) {
      const isOwned = object.metadata.ownerReferences?.length > 0;
      if (!isOwned && (await world.api.get(object))) await world.api.delete(object);
    }
  }
  await world.pass(20 * MINUTE);

  expect(world.portal.names()).toEqual(["corp", "corp", "corp-nat", "half-deleted", "store"]);
  const kinds = (await everyObject(world.api)).map(({ kind }) => kind);
  expect(kinds.filter((kind) => /^(Cluster|AzureCluster|Infrastructure)$/.test(kind))).toEqual([]);
});
