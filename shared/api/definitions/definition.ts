import { apiVersionOf, type Kind, type ScalePaths } from "../../model/kind.ts";
import type { Stored } from "../../model/object.ts";
import { digest } from "../../store/keys.ts";
import { categoriesOf } from "../discovery/resources.ts";
import { schemaOf } from "../discovery/schemas.ts";
import { definitionKind, type DefinitionContent } from "./kind.ts";
import { structural } from "./structural.ts";

type Definition = Stored<DefinitionContent>;

/** Nobody made it, and every instance must give the same answer. */
const ALWAYS = "1970-01-01T00:00:00Z";
const AGE = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

/** The CustomResourceDefinition that would describe this kind on Kubernetes. */
export function definitionOf(kind: Kind): Definition {
  const name = `${kind.plural}.${kind.group}`;
  const names = {
    plural: kind.plural,
    singular: kind.kind.toLowerCase(),
    kind: kind.kind,
    listKind: `${kind.kind}List`,
    shortNames: kind.shortNames,
    categories: categoriesOf(kind),
  };
  const spec: Definition["spec"] = {
    group: kind.group,
    names,
    scope: kind.namespaced ? "Namespaced" : "Cluster",
    versions: kind.versions.map((version) => versionOf(kind, version)),
  };
  const conditions = ["NamesAccepted", "Established"].map((type) => {
    return { type, status: "True", reason: "BuiltIn", lastTransitionTime: ALWAYS };
  });
  return {
    apiVersion: apiVersionOf(definitionKind),
    kind: definitionKind.kind,
    metadata: {
      name,
      uid: digest(name).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"),
      // It changes when a release changes the kind, so that a watch notices.
      resourceVersion: String(Number.parseInt(digest(JSON.stringify(spec)).slice(0, 12), 16)),
      generation: 1,
      creationTimestamp: ALWAYS,
    },
    spec,
    status: { acceptedNames: names, conditions, storedVersions: kind.versions },
  };
}

function versionOf(kind: Kind, version: string): Definition["spec"]["versions"][number] {
  const { properties, ...schema } = structural(schemaOf(kind, version));
  const columns = (kind.columns ?? [])
    .filter((column) => column.jsonPath && (column.version ?? version) === version)
    .map(({ name, description, priority, jsonPath }) => {
      return { name, description, priority, type: "string", jsonPath };
    });
  return {
    name: version,
    served: true,
    storage: version === kind.versions[0],
    schema: {
      // A CRD may not describe metadata, which is the same for every kind.
      openAPIV3Schema: {
        ...schema,
        properties: Object.assign({}, properties, { metadata: { type: "object" } }),
      },
    },
    subresources: { status: kind.status && {}, scale: kind.scale && scaleOf(kind.scale) },
    additionalPrinterColumns: [...columns, AGE],
  };
}

function scaleOf({ desired, observed, selector }: ScalePaths): object {
  return {
    specReplicasPath: `.${desired.join(".")}`,
    statusReplicasPath: `.${observed.join(".")}`,
    labelSelectorPath: `.${selector.join(".")}`,
  };
}
