import { z } from "zod";
import { schemaIn, type Kind } from "../../model/kind.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { withListTypes } from "./list-types.ts";

/** All of an object of this kind, as OpenAPI describes it and `kubectl explain` prints it. */
export function schemaOf(kind: Kind, version: string): JsonObject {
  const { properties, ...content } = toOpenApi(publishedSchema(kind, version));
  const schema = {
    ...content,
    description: content["description"] ?? `${kind.kind}, as Slipway serves it.`,
    properties: {
      apiVersion: { type: "string", description: "The object's group and version." },
      kind: { type: "string", description: "The object's kind." },
      metadata: metadataSchemaOf(kind),
      ...(isJsonObject(properties) ? properties : {}),
      ...(kind.status || kind.finalizer ? { status: toOpenApi(kind.status ?? status()) } : {}),
    },
  };
  return withListTypes(schema, kind, version);
}

/** Without Kubernetes' markers of list types, which a strict reader of JSON Schema refuses. */
export function metadataSchemaOf(kind: Kind): JsonObject {
  return toOpenApi(metadataOf(kind));
}

/** The schema that editors and `kubectl explain` are given. */
export function publishedSchema(kind: Kind, version: string): z.ZodType {
  return kind.fields?.[version] ?? schemaIn(kind, version);
}

/** Converting every kind takes a second, and both versions of OpenAPI and the CRDs need them all. */
const converted = new WeakMap<z.ZodType, JsonObject>();

export function toOpenApi(schema: z.ZodType): JsonObject {
  // What a user may write, so a field with a default is not required.
  const options = { target: "openapi-3.0", io: "input", unrepresentable: "any" } as const;
  const known = converted.get(schema) ?? z.toJSONSchema(schema, options);
  converted.set(schema, known);
  return structuredClone(known);
}

function text(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(description);
}

const metadataByScope = new Map<boolean, z.ZodType>();

function metadataOf({ namespaced }: Kind): z.ZodType {
  const schema = metadataByScope.get(namespaced) ?? metadata(namespaced);
  metadataByScope.set(namespaced, schema);
  return schema;
}

function metadata(namespaced: boolean): z.ZodType {
  const texts = z.record(z.string(), z.string()).optional();
  const owner = z.object({
    apiVersion: z.string().describe("The owner's group and version."),
    kind: z.string().describe("The owner's kind."),
    name: z.string().describe("The owner's name."),
    uid: z.string().describe("The owner's uid."),
    controller: z.boolean().optional().describe("Whether the owner manages this object."),
    blockOwnerDeletion: z.boolean().optional().describe("Whether the owner waits for this object."),
  });
  return z
    .object({
      name: z.string().describe("Unique among the objects of this kind in a namespace."),
      ...(namespaced ? { namespace: text("The namespace that the object is in.") } : {}),
      labels: texts.describe("Keys and values that selectors match."),
      annotations: texts.describe(
        "Keys and values for tools. Those under slipway.dev/ are checked.",
      ),
      finalizers: z.array(z.string()).optional().describe("What a deletion waits for."),
      ownerReferences: z.array(owner).optional().describe("The objects that this one belongs to."),
      uid: text("Tells this object from an earlier one of its name. Read-only."),
      resourceVersion: text("Changes with every write. A write with an old one is refused."),
      generation: z.int().optional().describe("Rises when the desired state changes. Read-only."),
      creationTimestamp: text("When the object was created. Read-only."),
      deletionTimestamp: text("When its deletion began. Read-only."),
    })
    .describe("The object's identity, and what is attached to it.");
}

function status(): z.ZodType {
  const observedGeneration = z.int().optional().describe("The generation that this describes.");
  const condition = z.object({
    type: z.string().describe("What the condition is about, such as Ready."),
    status: z.enum(["True", "False", "Unknown"]).describe("Whether it holds."),
    severity: text("Info, Warning or Error, while False. Retrying soon will not mend an Error."),
    reason: text("Why, in one word."),
    message: text("Why, for people."),
    observedGeneration,
    lastTransitionTime: text("When the status last changed."),
  });
  return z
    .looseObject({
      observedGeneration,
      conditions: z.array(condition).optional().describe("How each aspect of the object stands."),
    })
    .describe("What was last observed. A kind may report more fields than those listed here.");
}
