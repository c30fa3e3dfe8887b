import { z } from "zod";
import { parseAddress } from "../../model/cidr.ts";
import { canonicalLocation } from "./names.ts";

export const ipAddress = z.string().refine((text) => parseAddress(text) !== undefined, {
  error: ({ input }) => `${JSON.stringify(input)} is not an IP address, such as 10.0.0.100`,
});

export const location = z
  .string()
  .overwrite(canonicalLocation)
  .refine((text) => /^[a-z][a-z\d]{1,63}$/.test(text), {
    error: "must be an Azure region, such as westeurope",
  });
