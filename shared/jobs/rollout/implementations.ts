import { z } from "zod";

/** What strategies, traffic routers and metric providers have in common. */
export interface Implementation<Config = unknown> {
  /** The manifest field that selects it and holds its config, as Argo spells it. */
  name: string;
  schema: z.ZodType<Config>;
}

/** A field of Argo's that Slipway cannot act on. Listing it gives a better error than "unknown". */
export function refused(message: string): z.ZodOptional<z.ZodType> {
  return z
    .unknown()
    .refine((value) => value === undefined, message)
    .optional()
    .describe("Not supported.");
}

export function unsupported(advice: string): z.ZodOptional<z.ZodType> {
  return refused(`is not supported; ${advice}`);
}

/** A block that selects exactly one implementation. Its name overrides the same one in `refusals`. */
export function oneOf(
  implementations: Implementation[],
  refusals: Record<string, z.ZodType>,
): z.ZodType<Record<string, unknown>> {
  const names = implementations.map(({ name }) => name);
  const fields = implementations.map(
    ({ name, schema }) => [name, names.length > 1 ? schema.optional() : schema] as const,
  );
  return z
    .strictObject({ ...refusals, ...Object.fromEntries(fields) })
    .refine(
      (block) => names.filter((name) => name in block).length === 1,
      `needs exactly one of ${names.join(", ")}`,
    );
}

/** The implementation that a block admitted by `oneOf` selects, and its config. */
export function selected<T extends Implementation>(
  implementations: T[],
  block: Record<string, unknown>,
): [implementation: T, config: unknown] {
  const found = implementations.find(({ name }) => name in block);
  if (!found) throw new Error(`none of ${Object.keys(block).join(", ")} is implemented`);
  return [found, block[found.name]];
}
