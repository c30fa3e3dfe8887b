import { readManifests } from "../../../../../cli/manifests/read.ts";
import type { World } from "../../../../support/world.ts";

/** The objects of a file in test/fixtures/cases, by kind, with the Cluster last. */
export async function objectsIn(name: string) {
  const files = [`test/fixtures/cases/${name}.yaml`];
  const { entries } = await readManifests({ files, envFiles: [], environment: {} });
  return Object.fromEntries(entries.map(({ value }) => [value.kind, value]));
}

/** The machine template that a deployment's machines are made from. */
export async function machineTemplateOf(world: World, deployment) {
  const { name } = (await world.api.get(deployment)).spec.template.spec.infrastructureRef;
  const apiVersion = "infrastructure.cluster.x-k8s.io/v1beta1";
  return world.api.get({ apiVersion, kind: "AzureMachineTemplate", metadata: { name } });
}
