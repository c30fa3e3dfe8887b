import { z } from "zod";
import { metadataSchemaOf, publishedSchema } from "../shared/api/discovery/schemas.ts";
import { SERVER_SET_METADATA } from "../shared/model/admission/metadata.ts";
import { apiVersionOf, type Kind } from "../shared/model/kind.ts";
import { isJsonObject, type JsonObject } from "../shared/model/json/merge-patch.ts";

/** The draft that every editor reads. */
const DRAFT = "http://json-schema.org/draft-07/schema#";
/** An editor sees `${NAME}` before the CLI has replaced it. */
const VARIABLE = String.raw`\$\{`;

interface Served {
  kind: Kind;
  version: string;
}

/** The text of each file under schemas/, by its path there. */
export function editorSchemas(kinds: readonly Kind[]): Map<string, string> {
  const served = kinds.flatMap((kind) => kind.versions.map((version) => ({ kind, version })));
  return new Map([
    ["slipway.json", `${JSON.stringify(anyKind(served))}\n`],
    ...served.map((each) => [pathOf(each), `${JSON.stringify(oneKind(each))}\n`] as const),
  ]);
}

function pathOf({ kind, version }: Served): string {
  return `${kind.group || "core"}/${kind.kind.toLowerCase()}_${version}.json`;
}

/** Other kinds pass, since a file may also hold other providers' objects, or a workload's. */
function anyKind(served: Served[]): JsonObject {
  const required = ["apiVersion", "kind"];
  return {
    $schema: DRAFT,
    title: "A Slipway manifest",
    type: "object",
    required,
    properties: {
      apiVersion: withSuggestions(served.map(({ kind, version }) => apiVersionOf(kind, version))),
      kind: withSuggestions(served.map(({ kind }) => kind.kind)),
    },
    allOf: served.map((each) => ({
      if: { required, properties: selecting(each) },
      // oxlint-disable-next-line unicorn/no-thenable -- JSON Schema's keyword
      then: { $ref: pathOf(each) },
    })),
  };
}

function withSuggestions(values: string[]): JsonObject {
  return { type: "string", examples: [...new Set(values)] };
}

function typeFields({ kind, version }: Served): JsonObject {
  return { apiVersion: { const: apiVersionOf(kind, version) }, kind: { const: kind.kind } };
}

/** In completions, yaml-language-server would let Cluster match a `const` of ClusterClass. */
function selecting(served: Served): JsonObject {
  return { ...typeFields(served), kind: { type: "string", pattern: `^${served.kind.kind}$` } };
}

function oneKind(served: Served): JsonObject {
  const { kind, version } = served;
  const content = z.toJSONSchema(publishedSchema(kind, version), {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => allowSourceForms(jsonSchema, zodSchema),
  });
  return {
    ...content,
    title: `${kind.kind} (${apiVersionOf(kind, version)})`,
    required: ["apiVersion", "kind", "metadata", ...(content.required ?? [])],
    properties: {
      ...typeFields(served),
      metadata: metadataOf(kind),
      ...content.properties,
      // Nobody writes this by hand, and it would double the schema's size.
      status: { type: "object", description: "What was last observed." },
    },
    definitions: {
      ...fieldOf(content, "definitions"),
      variable: { type: "string", pattern: VARIABLE },
    },
  };
}

/** Lets through what a file may hold beyond the parsed value: a variable, or a port unquoted. */
function allowSourceForms(schema: JsonObject, source: z.core.$ZodType): void {
  const { type, pattern } = schema;
  if (type === "string" && !schema["enum"] && !("const" in schema)) {
    // The pattern checks the same thing, and a format would reject a `${NAME}` variable.
    delete schema["format"];
    // JSON Schema has no flags, so such a pattern would refuse capitals.
    if (ignoresCase(source)) delete schema["pattern"];
    else if (typeof pattern === "string" && !pattern.endsWith(VARIABLE)) {
      schema["pattern"] = `${pattern}|${VARIABLE}`;
    }
    if (z.safeParse(source, 1).success) schema["type"] = ["string", "number"];
  } else if (["string", "integer", "number", "boolean"].includes(String(type))) {
    const { description, default: fallback, ...rules } = schema;
    for (const keyword of Object.keys(rules)) delete schema[keyword];
    const anyOf = [rules, { $ref: "#/definitions/variable" }];
    Object.assign(schema, { description, default: fallback, anyOf });
  }
}

function ignoresCase(source: z.core.$ZodType): boolean {
  const checks = source instanceof z.ZodString ? (source.def.checks ?? []) : [];
  return checks.some((check) => {
    const { def } = check["_zod"];
    return "pattern" in def && def.pattern instanceof RegExp && def.pattern.ignoreCase;
  });
}

/** The API's schema of metadata, with unknown fields refused as admission refuses them. */
function metadataOf(kind: Kind): JsonObject {
  const metadata = metadataSchemaOf(kind);
  const ignored = Object.fromEntries(
    ["namespace", ...SERVER_SET_METADATA].map((name) => [name, {}]),
  );
  const properties = { ...ignored, ...fieldOf(metadata, "properties") };
  return { ...metadata, properties, additionalProperties: false };
}

function fieldOf(schema: JsonObject, name: string): JsonObject {
  const value = schema[name];
  return isJsonObject(value) ? value : {};
}
