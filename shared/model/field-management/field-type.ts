import type { z } from "zod";
import { schemaIn, versionOf, type Kind } from "../kind.ts";
import { METADATA_MERGE_TYPES, treeOf, type MergeTypeTree } from "./merge-types.ts";

/** A schema is read through its definition, because zod's `instanceof` is slow. */
type Schema = z.core.$ZodTypes["_zod"]["def"];

/** What is known of one place in an object. */
export interface FieldType {
  /** Absent where the kind's schema does not reach. */
  schema: Schema | undefined;
  declared: MergeTypeTree | undefined;
}

export const ATOMIC: FieldType = {
  schema: undefined,
  declared: { type: "atomic", children: new Map() },
};

export function typeOfKind(kind: Kind, apiVersion: string): FieldType {
  const version = versionOf(apiVersion);
  const isServed = kind.versions.includes(version);
  return {
    schema: unwrap((isServed && kind.fields?.[version]) || schemaIn(kind, version)),
    declared: treeOf({ ...(isServed && kind.mergeTypes?.[version]), ...METADATA_MERGE_TYPES }),
  };
}

export function typeOfField({ schema, declared }: FieldType, name: string): FieldType {
  return {
    schema: schemaOfField(schema, name),
    declared: declared?.children.get(name) ?? declared?.children.get("*"),
  };
}

export function typeOfItem({ schema, declared }: FieldType): FieldType {
  return {
    schema: schema?.type === "array" ? unwrap(schema.element) : undefined,
    declared: declared?.children.get("*"),
  };
}

/**
 * Whether users choose this map's keys. As in Kubernetes, applying such a key owns it, while a field
 * that a schema names is only the way to the fields below it. Without a schema fields count as named,
 * as they are in the provider's own CRD.
 */
export function hasFreeKeys({ schema }: FieldType): boolean {
  return schema?.type === "unknown" || valuesOf(schema) !== undefined;
}

function schemaOfField(schema: Schema | undefined, name: string): Schema | undefined {
  if (schema?.type === "unknown") return schema;
  if (schema?.type !== "object") return valuesOf(schema);
  return Object.hasOwn(schema.shape, name) ? unwrap(schema.shape[name]) : undefined;
}

/** A map of anything is how a kind says that it has no schema. */
function valuesOf(schema: Schema | undefined): Schema | undefined {
  const values = schema?.type === "record" ? unwrap(schema.valueType) : undefined;
  return values?.type === "unknown" ? undefined : values;
}

function unwrap(wrapped: z.core.$ZodType | undefined): Schema | undefined {
  const schema = wrapped?._zod.def as Schema | undefined;
  if (schema?.type === "lazy") return unwrap((wrapped as z.core.$ZodLazy)._zod.innerType);
  if (schema?.type === "pipe") {
    return unwrap(schema.in._zod.def.type === "transform" ? schema.out : schema.in);
  }
  return schema && "innerType" in schema ? unwrap(schema.innerType) : schema;
}
