import { z } from "zod";
import { networkStatus } from "../../azure/network/status-schema.ts";
import { commonStatus } from "../../model/reported-status.ts";

const failureDomain = z.strictObject({
  controlPlane: z.boolean().optional().describe("Whether it suits control plane machines."),
  attributes: z.record(z.string(), z.string()).optional().describe("Free-form settings."),
});

const operation = z.strictObject({
  type: z.string().describe("The HTTP method that started it."),
  serviceName: z.string().describe("CAPZ's name for the type of resource."),
  name: z.string().describe("The resource's name."),
  resourceGroup: z.string().describe("The resource's group."),
  data: z.string().describe("Where it is polled, encoded."),
});

export const azureClusterStatusSchema = z.strictObject({
  ready: z.boolean().optional().describe("True once the network has been ready. It stays true."),
  ...commonStatus,
  failureDomains: z.record(z.string(), failureDomain).optional().describe("The region's zones."),
  longRunningOperationStates: z.array(operation).optional().describe("What Azure is working on."),
  network: networkStatus,
});

export type OperationState = z.infer<typeof operation>;
