import { z } from "zod";
import { quotedText, spelledAs, textMap } from "./fields.ts";

const requirement = z
  .strictObject({
    key: z.string().min(1).describe("The label to look at."),
    operator: spelledAs(["In", "NotIn", "Exists", "DoesNotExist"]).describe("The test to make."),
    values: z.array(quotedText).optional().describe("The values for In and NotIn."),
  })
  .superRefine(({ operator, values = [] }, context) => {
    const takesValues = operator === "In" || operator === "NotIn";
    const hasValues = values.length > 0;
    if (takesValues === hasValues) return;
    const message = takesValues
      ? `${operator} needs at least one value`
      : `${operator} takes no values; remove them`;
    context.addIssue({ code: "custom", path: ["values"], message });
  });

export const labelSelector = z.strictObject({
  matchLabels: textMap.optional().describe("Labels that must all have these values."),
  matchExpressions: z.array(requirement).optional().describe("Tests that must all pass."),
});

export type LabelSelector = z.infer<typeof labelSelector>;

const LABEL_KEY = /^([a-z\d][a-z\d.-]{0,252}\/)?[A-Za-z\d][\w.-]{0,62}$/;
const LABEL_VALUE = /^[\w.-]{0,63}$/;

/** A selector that goes into a query, where a comma or a bracket in its text would change its meaning. */
export const querySelector = labelSelector.superRefine((selector, context) => {
  for (const { key, values = [] } of requirementsOf(selector)) {
    const wrong = LABEL_KEY.test(key) ? values.find((value) => !LABEL_VALUE.test(value)) : key;
    if (wrong === undefined) continue;
    context.addIssue({ code: "custom", message: `${JSON.stringify(wrong)} cannot be in a label` });
  }
});

/** As `labelSelector` in a query takes it. */
export function formatSelector(selector: LabelSelector): string {
  const terms = requirementsOf(selector).map(({ key, operator, values = [] }) => {
    if (operator === "Exists") return key;
    if (operator === "DoesNotExist") return `!${key}`;
    if (operator === "In" && values.length === 1) return `${key}=${values.join()}`;
    return `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return terms.join();
}

function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Requirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]): Requirement => {
    return { key, operator: "In", values: [value] };
  });
  return [...equalities, ...matchExpressions];
}

/** One test of a label. Only a selector in a query can compare numbers. */
export interface Requirement {
  key: string;
  operator: z.infer<typeof requirement>["operator"] | "Gt" | "Lt";
  values?: string[] | undefined;
}

type Labels = Readonly<Record<string, string>>;

export function isEmptySelector({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): boolean {
  return Object.keys(matchLabels).length === 0 && matchExpressions.length === 0;
}

/** As in Kubernetes, an empty selector matches everything, and NotIn matches a missing label. */
export function matchesSelector(selector: LabelSelector, labels: Labels): boolean {
  return requirementsOf(selector).every((each) => meets(each, labels));
}

export function meets({ key, operator, values = [] }: Requirement, labels: Labels): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return isBelow(values[0], value);
    case "Lt":
      return isBelow(value, values[0]);
  }
}

function isBelow(low = "", high = ""): boolean {
  return /^\d+$/.test(low) && /^\d+$/.test(high) && BigInt(low) < BigInt(high);
}
