import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { schemaOf } from "../../../../shared/api/discovery/schemas.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { findKind } from "../../../../shared/model/kind.ts";
import { referenceData } from "../../../support/reference-data.ts";

/** The markers of a schema by path, as far as they can matter: nothing below an atomic value does. */
function markersOf(schema, path: string[] = []): Record<string, unknown> {
  const here = path.join(".");
  const listType = schema["x-kubernetes-list-type"];
  if (schema["x-kubernetes-map-type"] === "atomic") return { [here]: "atomic" };
  if (listType === "set") return { [here]: "set" };
  if (listType === "map") {
    const keys = schema["x-kubernetes-list-map-keys"];
    return { [here]: { keys }, ...markersOf(schema.items, [...path, "*"]) };
  }
  const fields = Object.entries(schema.properties ?? {});
  return Object.assign({}, ...fields.map(([name, each]) => markersOf(each, [...path, name])));
}

it("declares the list and map types of upstream's CRDs, in every version", (context) => {
  const folder = referenceData(context, "crds");
  const [declared, upstream] = [{}, {}];
  for (const file of readdirSync(folder).filter((name) => name.includes("cluster.x-k8s.io_"))) {
    // The descriptions are most of each file, and parsing them would take seconds.
    const text = readFileSync(join(folder, file), "utf8");
    const { spec } = parse(text.replaceAll(/^( +)description: \|-?\n(\1 .*\n|\n)*/gm, ""));
    const kind = findKind(kinds, { group: spec.group, kind: spec.names.kind });
    for (const { name, schema } of spec.versions) {
      if (!kinds.includes(kind) || !kind.versions.includes(name)) continue;
      declared[`${kind.kind} ${name}`] = kind.mergeTypes?.[name] ?? {};
      upstream[`${kind.kind} ${name}`] = markersOf(schema.openAPIV3Schema);
    }
  }

  expect(Object.keys(upstream).length).toBeGreaterThan(30);
  expect(declared).toEqual(upstream);
}, 60_000);

it.each([
  ["Cluster", "v1beta1"],
  ["Cluster", "v1beta2"],
  ["ClusterClass", "v1beta1"],
  ["ClusterClass", "v1beta2"],
  ["AzureCluster", "v1beta1"],
  ["AzureClusterIdentity", "v1beta1"],
  ["KubeadmControlPlaneTemplate", "v1beta2"],
  ["Infrastructure", "v1alpha1"],
])("publishes each type of the spec of %s %s at a field that exists", (name, version) => {
  const kind = kinds.find((each) => each.kind === name)!;
  const ofSpec = (types: object) =>
    Object.fromEntries(Object.entries(types).filter(([path]) => path.startsWith("spec.")));
  const published = markersOf(schemaOf(kind, version));

  expect(ofSpec(published)).toEqual(ofSpec(kind.mergeTypes[version]));
  expect(published).toMatchObject({ "metadata.ownerReferences": { keys: ["uid"] } });
});
