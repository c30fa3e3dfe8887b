import { z } from "zod";
import { optionalText, textOrNumber, listOf } from "../../../model/fields.ts";

/** `T` with the fields of `Filled` in place of its own. */
export type With<T, Filled> = Omit<T, keyof Filled> & Filled;

export const resolvedId = optionalText.describe(
  "The ARM id, which names the resource. If absent, Slipway fills it in.",
);

export const zones = z
  .array(textOrNumber(z.string().regex(/^[1-9]$/, "must be a zone number, such as 1")))
  .max(9);

export const publicIP = z.strictObject({
  name: optionalText.describe("The public IP's name."),
  dnsName: optionalText.describe("Its full DNS name. Azure takes the first label."),
  ipTags: listOf("Azure IP tags, which choose the pool that the address comes from.", 16, {
    type: z.string().min(1).describe("The tag's type, such as RoutingPreference."),
    tag: z.string().min(1).describe("The tag's value, such as Internet."),
  }),
});

export type PublicIP = z.infer<typeof publicIP>;
export type DefaultedPublicIP = With<PublicIP, { name: string }>;
