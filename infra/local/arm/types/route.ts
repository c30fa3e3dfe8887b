import { isIP } from "node:net";
import { z } from "zod";
import { badRequest } from "../errors.ts";
import { isServiceTag, requirePrefix } from "./addresses.ts";
import type { ResourceType } from "./resource-type.ts";
import { parseProperties, word } from "./schema.ts";

const schema = z.object({
  addressPrefix: z.string(),
  nextHopType: word("VirtualNetworkGateway", "VnetLocal", "Internet", "VirtualAppliance", "None"),
  nextHopIpAddress: z.string().optional(),
});

export const route: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/routeTables/routes",
  noun: "Route",
  timing: () => ({ seconds: 1, retryAfter: 2 }),

  accept(draft) {
    const properties = parseProperties(schema, draft);
    const { addressPrefix, nextHopType, nextHopIpAddress = "" } = properties;
    if (!isServiceTag(addressPrefix)) requirePrefix(addressPrefix, draft.id);
    if (nextHopType === "VirtualAppliance" && isIP(nextHopIpAddress) === 0) {
      const message = `${draft.id} goes to an appliance, so it needs a nextHopIpAddress.`;
      throw badRequest("MissingNextHopIpAddress", message);
    }
    if (nextHopType !== "VirtualAppliance" && nextHopIpAddress) {
      const message = `${draft.id} may have a nextHopIpAddress only if it goes to an appliance.`;
      throw badRequest("NextHopIpAddressNotAllowed", message);
    }
    return properties;
  },

  readOnlyProperties: () => ({ hasBgpOverride: false }),
};
