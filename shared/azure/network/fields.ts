import { z } from "zod";
import { parseAddress, parseCidr } from "./cidr.ts";
import { canonicalLocation } from "./names.ts";

export const cidrBlock = z.string().refine((text) => parseCidr(text) !== undefined, {
  error: ({ input }) =>
    `${JSON.stringify(input)} is not a CIDR block; write an address and a prefix length, such as 10.0.0.0/16`,
});

export const ipAddress = z.string().refine((text) => parseAddress(text) !== undefined, {
  error: ({ input }) => `${JSON.stringify(input)} is not an IP address, such as 10.0.0.100`,
});

export const location = z
  .string()
  .overwrite(canonicalLocation)
  .refine((text) => /^[a-z][a-z\d]{1,63}$/.test(text), {
    error: "must be an Azure region, such as westeurope",
  });
