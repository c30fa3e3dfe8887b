import { z } from "zod";
import { isDuration, millisecondsOf } from "../duration.ts";
import { objectName, objectReference, quotedText, textMap, listOf } from "../fields.ts";

const MAX_SECONDS = 2 ** 31 - 1;

/** A Go duration such as `1h30m`, if it is a number of seconds that v1beta2 can hold. */
export function secondsIn(value: string): number | undefined {
  if (!isDuration(value)) return undefined;
  const seconds = millisecondsOf(value) / 1000;
  return Number.isInteger(seconds) && seconds <= MAX_SECONDS ? seconds : undefined;
}

export const count = z.int32().min(0);
export const shortText = z.string().min(1).max(256);
export const timestamp = z.iso.datetime({ offset: true });

export const duration = z
  .string({
    error: ({ input }) => (input === undefined ? undefined : "must have a unit, as in 300s"),
  })
  .refine((value) => secondsIn(value) !== undefined, {
    error: "must be a duration in whole seconds, such as 300s, 5m or 1h30m",
  });

const COUNT_OR_PERCENTAGE = "must be a count, such as 1, or a percentage, such as 25%";
export const countOrPercentage = z.union(
  [count, z.string().regex(/^\d{1,9}%$/, COUNT_OR_PERCENTAGE)],
  { error: COUNT_OR_PERCENTAGE },
);

export function text(description: string): z.ZodOptional<z.ZodString> {
  return quotedText.optional().describe(description);
}

export function texts(description: string): z.ZodOptional<z.ZodArray<z.ZodString>> {
  return z.array(quotedText).optional().describe(description);
}

export function textsByName(description: string): z.ZodOptional<typeof textMap> {
  return textMap.optional().describe(description);
}

export function integer(description: string): z.ZodOptional<z.ZodInt32> {
  return z.int32().optional().describe(description);
}

export function choice<const Values extends readonly string[]>(
  description: string,
  values: Values,
): z.ZodOptional<z.ZodEnum<z.core.util.ToEnum<Values[number]>>> {
  return z.enum(values).optional().describe(description);
}

export function objectMeta(description: string): z.ZodOptional<typeof labelsAndAnnotations> {
  return labelsAndAnnotations.optional().describe(description);
}

const labelsAndAnnotations = z.strictObject({
  labels: textMap.optional().describe("Labels to set."),
  annotations: textMap.optional().describe("Annotations to set."),
});

export const groupAndVersion = z
  .string()
  .max(317)
  .regex(/^[a-z\d.-]+\/[a-z\d]+$/, "must be a group and a version, as in example.com/v1beta1");

export const templateReference = objectReference.extend({
  apiVersion: groupAndVersion.describe("The template's group and version."),
  kind: z
    .string()
    .max(63)
    .regex(
      /^[A-Za-z][A-Za-z\d]*Template$/,
      'must be the kind of a template, which ends in "Template"',
    )
    .describe("The template's kind."),
});

/** A reference to another object, as v1beta2 spells it. v1beta1 has `objectReference`. */
export const referenceV2 = z.strictObject({
  apiGroup: z.string().describe("The target's group."),
  kind: z.string().describe("The target's kind."),
  name: objectName.describe("The target's name."),
});

export const gate = {
  conditionType: z.string().describe("The condition to consider."),
  polarity: z.enum(["Positive", "Negative"]).optional().describe("Whether True is good."),
};

export const availabilityGates = listOf("Stored only.", 32, gate);

export const failureDomains = z.array(quotedText).max(100).optional().describe("Stored only.");
