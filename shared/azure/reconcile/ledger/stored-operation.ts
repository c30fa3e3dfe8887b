import { z } from "zod";

const operationShape = z.object({
  method: z.string(),
  url: z.string(),
  header: z.string(),
  pollAt: z.number(),
  looksAt: z.array(z.number()).optional(),
});

/** A damaged operation must be dropped, or its resource would wait for it for ever. */
export function isReadable(operation: unknown): boolean {
  return operationShape.safeParse(operation).success;
}
