import { z } from "zod";
import { badRequest } from "../errors.ts";
import { backReferences, childrenOf, findClash, type ResourceType } from "./resource-type.ts";
import { route } from "./route.ts";
import { parseProperties, word } from "./schema.ts";

const schema = z.object({
  disableBgpRoutePropagation: z.boolean().default(false),
  disablePeeringRoute: word("None", "All").default("None"),
});

export const routeTable: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/routeTables",
  noun: "RouteTable",
  children: [route],
  timing: () => ({ seconds: 3, retryAfter: 2 }),
  accept: (draft) => parseProperties(schema, draft),

  resolve(_, { root }) {
    const clash = findClash(childrenOf(root, route), ({ properties }) => properties.addressPrefix);
    if (!clash) return;
    const message = `Routes ${clash[0].name} and ${clash[1].name} have the same address prefix.`;
    throw badRequest("RouteConflict", message);
  },

  readOnlyProperties: ({ id, properties }, context) => ({
    disablePeeringRoute:
      context.apiVersion >= "2025-03-01" ? properties.disablePeeringRoute : undefined,
    subnets: backReferences(context, id, "/subnets"),
  }),

  whenInUse: ({ id }, user) =>
    badRequest("InUseRouteTableCannotBeDeleted", `${id} is still used by ${user.id}.`),
};
