import { z } from "zod";
import { templateFields } from "../../model/cluster-api/kind-fields.ts";
import type { Kind } from "../../model/kind.ts";
import { opaqueKind } from "../../model/provider-kinds.ts";
import { azureClusterSchema } from "./schema.ts";

/**
 * A class's patches fill in what a template leaves out, or holds a placeholder for. So only names
 * and types are checked here. The AzureCluster that is made from it has to pass every rule.
 */
export const azureClusterTemplateKind: Kind = {
  ...opaqueKind(
    {
      group: "infrastructure.cluster.x-k8s.io",
      versions: ["v1beta1"],
      kind: "AzureClusterTemplate",
    },
    "makes nothing for it",
  ),
  fields: templateFields({ v1beta1: z.lazy(() => typesOnly(azureClusterSchema.shape.spec)) }),
};

function typesOnly(schema: z.core.$ZodType): z.ZodType {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    return typesOnly(schema.unwrap());
  }
  if (schema instanceof z.ZodPipe) {
    const inner = typesOnly(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
    // A port or a zone may be written without quotes.
    const takesNumbers = inner instanceof z.ZodString && schema.safeParse(1).success;
    return takesNumbers ? z.union([inner, z.number()]) : inner;
  }
  if (schema instanceof z.ZodArray) return z.array(typesOnly(schema.element));
  if (schema instanceof z.ZodRecord) return z.record(z.string(), typesOnly(schema.valueType));
  if (schema instanceof z.ZodObject) {
    const fields = Object.entries<z.ZodType>(schema.shape).map(([name, field]) => {
      const relaxed = typesOnly(field).optional();
      return [name, field.description ? relaxed.describe(field.description) : relaxed] as const;
    });
    return z.strictObject(Object.fromEntries(fields));
  }
  if (schema instanceof z.ZodNumber) return z.number();
  if (schema instanceof z.ZodBoolean) return z.boolean();
  const isText = [z.ZodString, z.ZodStringFormat, z.ZodEnum].some((type) => schema instanceof type);
  return isText ? z.string() : z.unknown();
}
