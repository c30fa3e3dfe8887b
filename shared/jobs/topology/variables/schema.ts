import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";

const TYPES = ["string", "integer", "number", "boolean", "object", "array"] as const;
const COUNT = "must be a whole number, 0 or more";

const count = z.int(COUNT).min(0, COUNT);
const flag = z.boolean("must be true or false");
const number = z.number("must be a number");
const text = z.string("must be a string");
const map = z.custom<JsonObject>(isJsonObject, "must be a map");
const listOf = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item, "must be a list");

/** The keywords of one schema. The schemas within it are checked in their turn. */
export const keywords = z
  .object(
    {
      type: z.enum(TYPES, `must be one of ${TYPES.join(", ")}`),
      description: text,
      example: z.unknown(),
      default: z.unknown(),
      enum: listOf(z.unknown()),
      minimum: number,
      maximum: number,
      exclusiveMinimum: flag,
      exclusiveMaximum: flag,
      multipleOf: number.positive("must be more than 0"),
      minLength: count,
      maxLength: count,
      pattern: text,
      format: text,
      items: map,
      minItems: count,
      maxItems: count,
      uniqueItems: flag,
      properties: map,
      additionalProperties: map,
      required: listOf(text),
      minProperties: count,
      maxProperties: count,
      allOf: listOf(map),
      anyOf: listOf(map),
      oneOf: listOf(map),
      not: map,
      "x-kubernetes-preserve-unknown-fields": flag,
      "x-kubernetes-int-or-string": flag,
      "x-kubernetes-validations": listOf(z.looseObject({ rule: text }, "must be a map")),
      "x-metadata": map,
    },
    "must be a map",
  )
  .partial();

interface InnerSchemas {
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
}

/** An `openAPIV3Schema` whose keywords have been checked at every level. */
export type Schema = Omit<z.infer<typeof keywords>, keyof InnerSchemas> & InnerSchemas;

/** The schema of a map's field. The name is users' text, so none is inherited. */
export function schemaOfField(schema: Schema, name: string): Schema | undefined {
  const { properties = {}, additionalProperties } = schema;
  return Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
}
