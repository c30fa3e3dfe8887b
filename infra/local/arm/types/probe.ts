import { z } from "zod";
import { badRequest } from "../errors.ts";
import { backReferences, type ResourceType } from "./resource-type.ts";
import { parseProperties, requireRange, word } from "./schema.ts";

const schema = z.object({
  protocol: word("Tcp", "Http", "Https"),
  port: z.int(),
  requestPath: z.string().optional(),
  intervalInSeconds: z.int().min(5).default(15),
  numberOfProbes: z.int().default(2),
  probeThreshold: z.int().default(1),
});

export const probe: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/loadBalancers/probes",
  noun: "Probe",

  accept(draft) {
    const properties = parseProperties(schema, draft);
    const { protocol, port, requestPath } = properties;
    requireRange("PortValueIsOutOfRange", `The port of ${draft.id}`, port, [1, 65535]);
    if (protocol === "Tcp" && requestPath) {
      const message = `${draft.id} is a Tcp probe, so it cannot have a request path.`;
      throw badRequest("ProbeRequestPathIsNotNull", message);
    }
    if (protocol !== "Tcp" && !requestPath) {
      const message = `${draft.id} is an ${protocol} probe, so it needs a request path.`;
      throw badRequest("ProbeRequestPathIsRequired", message);
    }
    return properties;
  },

  readOnlyProperties: ({ id, properties }, context) => ({
    probeThreshold: context.apiVersion >= "2022-05-01" ? properties.probeThreshold : undefined,
    loadBalancingRules: backReferences(context, id, "/loadBalancingRules"),
  }),
};
