import { z } from "zod";
import { objectName, zeroAsAbsent } from "../../../model/fields.ts";
import { isEmptySelector, querySelector } from "../../../model/label-selector.ts";

export const SET = "ClusterResourceSet";

export const sourceSchema = z.strictObject({
  kind: z.enum(["ConfigMap", "Secret"]),
  name: objectName,
});

/** The same in v1beta1 and v1beta2. */
export const setSchema = z.object({
  spec: z.strictObject({
    clusterSelector: querySelector.refine(
      (selector) => !isEmptySelector(selector),
      "must not be empty; name a label that the Clusters have",
    ),
    resources: z.array(sourceSchema).max(100).default([]),
    strategy: zeroAsAbsent(z.enum(["ApplyOnce", "Reconcile"])),
  }),
});

export type SourceReference = z.infer<typeof sourceSchema>;
