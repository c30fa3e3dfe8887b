import { z } from "zod";
import { groupAndVersion, shortText } from "../../../model/cluster-api/fields.ts";
import { group, listOf } from "../../../model/fields.ts";

const classNames = {
  names: z.array(shortText).max(100).optional().describe("Each may begin or end with *."),
};

const selector = z.strictObject({
  apiVersion: groupAndVersion.describe("The template's exact group and version."),
  kind: shortText.describe("The template's kind."),
  matchResources: z
    .strictObject({
      infrastructureCluster: z.boolean().optional().describe("The infrastructure cluster's."),
      controlPlane: z.boolean().optional().describe("The control plane's, or its machines'."),
      machineDeploymentClass: group("Those of these deployment classes.", classNames),
      machinePoolClass: group("Those of these machine pool classes.", classNames),
    })
    .describe("Whose templates are meant."),
});

const operation = z.strictObject({
  op: z.enum(["add", "replace", "remove"]).describe("What to do."),
  path: z.string().min(1).max(512).describe("A JSON pointer under /spec/."),
  value: z.unknown().optional().describe("The value itself."),
  valueFrom: group("Where the value comes from.", {
    variable: shortText.optional().describe("A variable or builtin, or a dotted path into one."),
    template: z.string().min(1).max(10_240).optional().describe("A Go template that yields YAML."),
  }),
});

/** The same in both versions. */
export const patches = listOf("Changes to the templates, made in order for each cluster.", 1000, {
  name: shortText.describe("Names the patch in errors."),
  description: z.string().max(1024).optional().describe("What it is for."),
  enabledIf: z.string().max(1024).optional().describe("A Go template that must yield true."),
  definitions: listOf("What to change, and where.", 100, {
    selector: selector.describe("Which templates to change."),
    jsonPatches: z.array(operation).max(100).describe("The changes, in order."),
  }),
  external: z.record(z.string(), z.unknown()).optional().describe("Refused: calls a webhook."),
});

export type PatchSpec = NonNullable<z.infer<typeof patches>>[number];
export type SelectorSpec = z.infer<typeof selector>;
export type OperationSpec = z.infer<typeof operation>;
