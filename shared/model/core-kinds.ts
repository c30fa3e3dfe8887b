import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { optionalText, quotedText } from "./fields.ts";
import type { Kind } from "./kind.ts";
import type { Problem } from "./problem.ts";

const DATA_KEY = /^[\w.-]{1,253}$/;

// Every check on a value has its own fixed message, so that no error can repeat a secret.
const NOT_BASE64 = "must be base64; encode the value, or put it under stringData as it is";
const base64 = z
  .string(NOT_BASE64)
  // The base64 command wraps its output, and Kubernetes accepts that.
  .overwrite((text) => text.replaceAll(/[\r\n]/g, ""))
  .refine((text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text), NOT_BASE64);

function dataMap(value: z.ZodType<string>): z.ZodType<Record<string, string>> {
  return z
    .record(z.string(), value, "must be a map of keys to values")
    .superRefine((data, context) => {
      for (const key of Object.keys(data).filter((candidate) => !DATA_KEY.test(candidate))) {
        const message = 'is not a valid key; use up to 253 letters, digits, "-", "_" or "."';
        context.addIssue({ code: "custom", path: [key], message });
      }
    });
}

const immutable = z.boolean().optional().describe("Once true, the data can no longer change.");

const secretSchema = z.strictObject({
  type: optionalText.describe("What the data is for. Defaults to Opaque."),
  data: dataMap(base64).optional().describe("Values in base64."),
  stringData: dataMap(quotedText).optional().describe("Plain values, which are moved into data."),
  immutable,
});

export type SecretContent = z.infer<typeof secretSchema>;

export const secretKind: Kind<SecretContent> = {
  group: "",
  versions: ["v1"],
  kind: "Secret",
  plural: "secrets",
  namespaced: true,
  secret: true,
  schema: secretSchema,
  columns: [
    { name: "Type", description: "What the data is for.", value: ({ type }) => type },
    {
      name: "Data",
      description: "The number of keys, for those who may see them.",
      value: ({ data }) => data && Object.keys(data).length,
    },
  ],

  defaults({ stringData = {}, ...secret }) {
    const encoded = Object.entries(stringData).map(
      ([key, value]) => [key, Buffer.from(value).toString("base64")] as const,
    );
    const data = { ...secret.data, ...Object.fromEntries(encoded) };
    return { ...secret, type: secret.type ?? "Opaque", data };
  },

  validate(secret, previous) {
    const problems = frozenFields(["data"], secret, previous);
    if (previous && secret.type !== previous.type) {
      problems.push({
        path: ["type"],
        message: "cannot change; delete the Secret and create it again",
      });
    }
    return { problems, warnings: [] };
  },
};

const configMapSchema = z.strictObject({
  data: dataMap(quotedText).optional().describe("Plain values."),
  binaryData: dataMap(base64).optional().describe("Values in base64."),
  immutable,
});

export const configMapKind: Kind<z.infer<typeof configMapSchema>> = {
  group: "",
  versions: ["v1"],
  kind: "ConfigMap",
  plural: "configmaps",
  shortNames: ["cm"],
  namespaced: true,
  schema: configMapSchema,
  validate: (configMap, previous) => ({
    problems: frozenFields(["data", "binaryData"], configMap, previous),
    warnings: [
      {
        path: [],
        message:
          "ConfigMap is stored only: Slipway reads it only for a ClusterResourceSet that names it",
      },
    ],
  }),
};

const namespaceSchema = z.strictObject({
  spec: z
    .strictObject({ finalizers: z.array(z.string()).optional().describe("Stored only.") })
    .optional()
    .describe("Accepted so that an exported Namespace applies."),
});

/** A namespace can be used without this object, which only gives it labels for selectors. */
export const namespaceKind: Kind<z.infer<typeof namespaceSchema>> = {
  group: "",
  versions: ["v1"],
  kind: "Namespace",
  plural: "namespaces",
  shortNames: ["ns"],
  namespaced: false,
  schema: namespaceSchema,
};

function frozenFields(
  fields: readonly string[],
  object: Record<string, unknown>,
  previous: Record<string, unknown> | undefined,
): Problem[] {
  if (previous?.["immutable"] !== true) return [];
  return [...fields, "immutable"]
    .filter((field) => !isDeepStrictEqual(object[field], previous[field]))
    .map((field) => ({
      path: [field],
      message: "cannot change once immutable is true; delete the object and create it again",
    }));
}
