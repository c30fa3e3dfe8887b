import { z } from "zod";
import { schemaIn, versionOf, type Kind } from "../kind.ts";
import { METADATA_MERGE_TYPES, treeOf, type MergeTypeTree } from "./merge-types.ts";

type Schema = z.core.$ZodType;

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
    schema: unwrap(schemaOfField(schema, name)),
    declared: declared?.children.get(name) ?? declared?.children.get("*"),
  };
}

export function typeOfItem({ schema, declared }: FieldType): FieldType {
  return {
    schema: schema instanceof z.ZodArray ? unwrap(schema.element) : undefined,
    declared: declared?.children.get("*"),
  };
}

/**
 * Whether users choose this map's keys. As in Kubernetes, applying such a key owns it, while a field
 * that a schema names is only the way to the fields below it. Without a schema fields count as named,
 * as they are in the provider's own CRD.
 */
export function hasFreeKeys({ schema }: FieldType): boolean {
  return isAnything(schema) || (schema instanceof z.ZodRecord && !isAnything(schema.valueType));
}

function schemaOfField(schema: Schema | undefined, name: string): Schema | undefined {
  if (schema instanceof z.ZodObject) {
    const fields: z.ZodRawShape = schema.shape;
    return Object.hasOwn(fields, name) ? fields[name] : undefined;
  }
  if (schema instanceof z.ZodRecord && !isAnything(schema.valueType)) return schema.valueType;
  return isAnything(schema) ? schema : undefined;
}

function isAnything(schema: Schema | undefined): boolean {
  return schema instanceof z.ZodUnknown;
}

function unwrap(schema: Schema | undefined): Schema | undefined {
  if (schema instanceof z.ZodLazy) return unwrap(schema._zod.innerType);
  if (schema instanceof z.ZodPipe) {
    return unwrap(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  }
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodNullable ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault;
  return isWrapper ? unwrap(schema.def.innerType) : schema;
}
