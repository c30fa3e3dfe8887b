import { z } from "zod";
import { CLASS_REVISION } from "../../../model/cluster-api/class-revision.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { Kind } from "../../../model/kind.ts";

const document = z.record(z.string(), z.unknown());

export const revisionKind: Kind = {
  ...CLASS_REVISION,
  versions: ["v1alpha1"],
  plural: "clusterclassrevisions",
  namespaced: true,
  readOnly: "Slipway keeps it for the clusters that render from it; edit the ClusterClass instead",
  schema: z.strictObject({
    spec: z
      .strictObject({
        revision: z.string().describe("A hash of the class and the templates."),
        clusterClass: document.describe("The ClusterClass as it was."),
        templates: z.array(document).describe("Its templates as they were."),
      })
      .describe("A class with waves, and its templates, at one moment."),
  }),
  columns: [
    {
      name: "Class",
      description: "The ClusterClass that it is a revision of.",
      jsonPath: ".spec.clusterClass.metadata.name",
      value: (revision) => textAt(revision, "spec.clusterClass.metadata.name"),
    },
    {
      name: "Revision",
      description: "As the class's status names it.",
      jsonPath: ".spec.revision",
      value: (revision) => textAt(revision, "spec.revision"),
    },
  ],
};
