import ipaddr from "ipaddr.js";
import { z } from "zod";
import { commaList } from "./auth-settings.ts";

/** Which of the addresses that users supply Slipway may connect to. */
export interface OutboundSettings {
  allowLoopback: boolean;
  /** Addresses, ranges, and lowercase names, which may start with `*.`. Absent allows any. */
  allowed: string[] | undefined;
  /** The URL of a service that says which addresses are to be reached somewhere else. */
  addressMap?: string | undefined;
}

const HOST_PATTERN = /^(\*\.)?([a-z\d-]+\.)*[a-z][a-z\d-]*$/;

const allowedEntry = z
  .string()
  .toLowerCase()
  .refine(
    (entry) => ipaddr.isValidCIDR(entry) || ipaddr.isValid(entry) || HOST_PATTERN.test(entry),
    "must be an address, a range such as 10.0.0.0/8, or a name such as *.azmk8s.io, with no port",
  );

export const outboundVariables = {
  SLIPWAY_ALLOW_LOOPBACK: z.stringbool({ error: "must be true or false" }).default(false),
  SLIPWAY_ALLOWED_ADDRESSES: commaList.pipe(z.array(allowedEntry)).optional(),
  SLIPWAY_ADDRESS_MAP: z.url({ protocol: /^https$/, error: "must be an https:// URL" }).optional(),
};
