import { z } from "zod";

/** An enum that takes any casing, and yields the listed spelling. */
export function spelledAs<const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number]> {
  const spellings = new Map(values.map((value) => [value.toLowerCase(), value]));
  return z.preprocess(
    (input) => (typeof input === "string" ? (spellings.get(input.toLowerCase()) ?? input) : input),
    z.enum(values),
  );
}

/** Text that may be written without quotes, such as a port or a zone. */
export function textOrNumber(text: z.ZodType<string> = z.string()): z.ZodType<string> {
  return z.preprocess((input) => (typeof input === "number" ? String(input) : input), text);
}

/** Go controllers write "" or 0 for a field that is not set, so exported objects are full of them. */
export function zeroAsAbsent<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z
    .preprocess((input) => (input === "" || input === 0 ? undefined : input), schema.optional())
    .optional();
}

export const optionalText = zeroAsAbsent(z.string());

/** Not converted like {@link textOrNumber}: YAML has already turned 1.10 into 1.1. */
export const quotedText = z.string({
  error: ({ input }) =>
    typeof input === "number" || typeof input === "boolean"
      ? `must be text, but YAML read it as a ${typeof input}; put the value in quotes`
      : "must be text",
});

export const textMap = z.record(z.string(), quotedText);

export const guid = z.guid({
  error: ({ input }) =>
    input === undefined
      ? "is required; set it to a GUID, such as 00000000-0000-0000-0000-000000000000"
      : "must be a GUID, such as 00000000-0000-0000-0000-000000000000",
});

const PORT_RANGE = "must be a port from 1 to 65535";
export const port = z.int().min(1, PORT_RANGE).max(65_535, PORT_RANGE);

export const objectName = z
  .string()
  .regex(
    /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/,
    'must be the name of an object: up to 253 lowercase letters, digits, "-" or "."',
  );

export const namespaceName = z
  .string()
  .regex(
    /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/,
    'must be the name of a namespace: up to 63 lowercase letters, digits or "-"',
  );

/** Kubernetes' ObjectReference. The last three fields appear in exported objects. */
export const objectReference = z.strictObject({
  apiVersion: optionalText.describe("The target's group and version."),
  kind: z.string().min(1).describe("The target's kind."),
  name: objectName.describe("The target's name."),
  namespace: zeroAsAbsent(namespaceName).describe("Defaults to this object's namespace."),
  uid: optionalText.describe("Stored only: the target is found by name."),
  resourceVersion: optionalText.describe("Stored only."),
  fieldPath: optionalText.describe("Stored only."),
});

export const apiEndpoint = z.strictObject({
  host: zeroAsAbsent(z.string().max(253)).describe("The API server's DNS name or address."),
  port: zeroAsAbsent(port).describe("The port that clients connect to."),
});

export function flag(description: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().optional().describe(description);
}

/** An optional map of fields. */
export function group<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
): z.ZodOptional<z.ZodObject<Shape, z.core.$strict>> {
  return z.strictObject(shape).optional().describe(description);
}

export function list<Item extends z.ZodType>(
  description: string,
  limit: number,
  item: Item,
): z.ZodOptional<z.ZodArray<Item>> {
  return z.array(item).max(limit).optional().describe(description);
}

/** An optional list of maps. */
export function listOf<Shape extends z.ZodRawShape>(
  description: string,
  limit: number,
  shape: Shape,
): z.ZodOptional<z.ZodArray<z.ZodObject<Shape, z.core.$strict>>> {
  return list(description, limit, z.strictObject(shape));
}
