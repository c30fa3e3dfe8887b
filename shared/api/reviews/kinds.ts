import { z } from "zod";
import type { Kind } from "../../model/kind.ts";

const text = (description: string): z.ZodDefault<z.ZodString> =>
  z.string().default("").describe(description);

const resourceAttributes = z.object({
  namespace: text("Empty for all namespaces."),
  verb: text("Such as get or create. * is all that are served."),
  group: text("Empty for the core group. * is all."),
  version: text("Empty or * for any."),
  resource: text("A kind's plural. * is all."),
  subresource: text("Such as status or scale."),
  name: text("Roles do not depend on it."),
});

const nonResourceAttributes = z.object({
  path: text("Such as /export."),
  verb: text("The HTTP method, in lower case."),
});

export type ResourceAttributes = z.infer<typeof resourceAttributes>;
export type NonResourceAttributes = z.infer<typeof nonResourceAttributes>;

const accessReview = z.object({
  spec: z
    .object({
      resourceAttributes: resourceAttributes.optional().describe("A request about objects."),
      nonResourceAttributes: nonResourceAttributes.optional().describe("Any other request."),
    })
    .describe("The request to ask about."),
});

const rulesReview = z.object({
  spec: z.object({ namespace: text("Empty for all namespaces.") }).describe("Where to ask about."),
});

function reviewKind<Content>(
  group: string,
  kind: string,
  schema: z.ZodType<Content>,
): Kind<Content> {
  const plural = `${kind.toLowerCase()}s`;
  return { group, versions: ["v1"], kind, plural, namespaced: false, schema };
}

export const accessReviewKind = reviewKind(
  "authorization.k8s.io",
  "SelfSubjectAccessReview",
  accessReview.describe("Asks whether you may make a request."),
);

export const rulesReviewKind = reviewKind(
  "authorization.k8s.io",
  "SelfSubjectRulesReview",
  rulesReview.describe("Asks for all that you may do in a namespace."),
);

export const selfReviewKind = reviewKind(
  "authentication.k8s.io",
  "SelfSubjectReview",
  z.object({}).describe("Asks who you are, and with which roles."),
);

/** Not in the table of kinds, since none is ever stored. */
export const REVIEW_KINDS: readonly Kind[] = [accessReviewKind, rulesReviewKind, selfReviewKind];
