import { z } from "zod";
import { ArmError, badRequest } from "../errors.ts";
import { parseResourceId, same } from "../state/resource-id.ts";
import type { Link } from "./resource-type.ts";

/** One of these words, in any case. It is stored as it is spelt here. */
export function word<const Word extends string>(...words: Word[]): z.ZodType<Word> {
  const respell = (value: unknown): unknown =>
    words.find((known) => typeof value === "string" && same(known, value)) ?? value;
  return z.preprocess(respell, z.enum(words));
}

/** A link to a network resource of this type. A whole embedded resource shrinks to its id. */
export function link(type: string): z.ZodType<Link> {
  const fullType = `Microsoft.Network/${type}`;
  const id = z.string().refine((value) => same(parseResourceId(value)?.type, fullType), {
    message: `expected the full id of a ${fullType}`,
    params: { link: true },
  });
  return z.object({ id });
}

export function parseProperties<Output>(
  schema: z.ZodType<Output>,
  draft: { id: string; properties: unknown },
): Output {
  const result = schema.safeParse(draft.properties ?? {});
  if (result.success) return result.data;
  const details = result.error.issues.map((issue) => ({
    code: issue.code === "custom" && issue.params?.link ? "LinkedInvalidPropertyId" : "InvalidJson",
    message: `${["properties", ...issue.path].join(".")} of ${draft.id}: ${issue.message}.`,
  }));
  const badLink = details.find(({ code }) => code === "LinkedInvalidPropertyId");
  if (badLink) throw new ArmError(400, badLink);
  const message = `The request cannot be read: ${details[0]?.message}`;
  throw new ArmError(400, { code: "InvalidRequestFormat", message, details });
}

export function requireRange(
  code: string,
  what: string,
  value: number,
  [lowest, highest]: [number, number],
): void {
  if (value >= lowest && value <= highest) return;
  throw badRequest(code, `${what} is ${value}, but must be from ${lowest} to ${highest}.`);
}

export function requireName(name: string): void {
  if (/^[a-z0-9]([\w.-]{0,78}\w)?$/i.test(name)) return;
  const rule = "up to 80 letters, digits and _.-, from a letter or digit to a letter, digit or _";
  throw badRequest("InvalidResourceName", `The name '${name}' must be ${rule}.`);
}
