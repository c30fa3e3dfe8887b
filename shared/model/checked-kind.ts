import type { z } from "zod";
import type { Kind } from "./kind.ts";

/** A row of the table of kinds whose `schema` takes any spec, but whose fields may be known. */
export type CheckedKind = Kind & {
  /** By version. An object that strays from them is stored as written, with a warning for each. */
  fields?: Readonly<Record<string, z.ZodType>>;
};
