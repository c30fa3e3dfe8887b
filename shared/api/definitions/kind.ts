import { z } from "zod";
import type { Kind } from "../../model/kind.ts";

const schema = z
  .object({
    spec: z
      .looseObject({
        group: z.string().describe("The kind's API group."),
        names: z.looseObject({ kind: z.string() }).describe("What the kind is called."),
        scope: z.enum(["Namespaced", "Cluster"]).describe("Whether its objects have a namespace."),
        versions: z
          .array(z.looseObject({ name: z.string() }))
          .describe("Each version, with its schema, subresources and columns."),
      })
      .describe("The kind, as Slipway serves it."),
  })
  .describe("Describes one of the kinds that Slipway serves. It cannot be written.");

export type DefinitionContent = z.infer<typeof schema>;

/** Not in the table of kinds: a definition is a view of a row there, and is never stored. */
export const definitionKind: Kind<DefinitionContent> = {
  group: "apiextensions.k8s.io",
  versions: ["v1"],
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  shortNames: ["crd", "crds"],
  namespaced: false,
  schema,
  readOnly: "Slipway's kinds are built in, so leave CRDs out, as Helm's --skip-crds does",
  columns: [
    { name: "Kind", description: "The kind's name.", value: ({ spec }) => spec.names.kind },
    {
      name: "Versions",
      description: "The versions that are served, the preferred one first.",
      value: ({ spec }) => spec.versions.map(({ name }) => name).join(),
    },
    { name: "Scope", description: "Namespaced or Cluster.", value: ({ spec }) => spec.scope },
  ],
};
