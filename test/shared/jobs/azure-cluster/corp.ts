import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { azureCluster, networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { addGroup, built } from "../../azure/reconcile/scenes.ts";

export const tern = azureCluster("tern");
export const CORP_NAT = networkId("corp", "natGateways/corp-nat");

/** The objects of a file in test/fixtures/cases, in the default namespace, needing no Cluster. */
export function manifestsIn(name: string) {
  const text = readFileSync(
    new URL(`../../../fixtures/cases/${name}.yaml`, import.meta.url),
    "utf8",
  );
  return parseAllDocuments(text).map((document) => {
    const object = document.toJS();
    const annotations = object.kind === "AzureCluster" ? tern.metadata.annotations : undefined;
    return { ...object, metadata: { namespace: "default", annotations, ...object.metadata } };
  });
}

/** Someone else's VNet and NAT gateway, in their group `corp`. */
export async function withCorp() {
  const world = await built();
  const location = "northeurope";
  const addressSpace = { addressPrefixes: ["172.20.0.0/16"] };
  await addGroup(world, "corp");
  await world.portal.put(networkId("corp", "virtualNetworks/corp"), {
    location,
    properties: { addressSpace },
  });
  await world.portal.put(CORP_NAT, { location, sku: { name: "Standard" } });
  return world;
}

export function rulesIn({ portal }: World, group: string) {
  return portal.find(group).properties.securityRules.map(({ name }: { name: string }) => name);
}
